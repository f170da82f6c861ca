"""Run analyzers on live records: the wire format, the router and the embedded server."""
