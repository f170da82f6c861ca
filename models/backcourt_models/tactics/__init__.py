"""How plays are described, compared and recognised. docs/topics/method.md explains the method."""
