"""Follow each attack, and tell of the plays in it: `attacks` sees them and `plays` says so."""
