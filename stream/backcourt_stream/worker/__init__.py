"""The Faust worker. `fetching` reads the input, `app` deals it out, and a `lane` analyzes it."""

from backcourt_stream.worker.app import working

__all__ = ["working"]
