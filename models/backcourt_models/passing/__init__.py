"""Passes: what each is worth, the network that they form, and its strongest groups."""
