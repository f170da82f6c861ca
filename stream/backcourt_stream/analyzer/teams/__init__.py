"""Suspensions, time-outs, keepers and defences, from the scout and from the tracking."""
