"""The feed: each match's messages so far, and the websocket clients that receive them."""
