"""The feed: what each match has said so far, and the clients that hear it."""
