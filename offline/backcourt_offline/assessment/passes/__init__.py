"""Pass networks, after ICM 2020 team 2008495. docs/passes.md has the method."""
