"""How plays are described, compared and recognised. docs/method.md explains the method."""
