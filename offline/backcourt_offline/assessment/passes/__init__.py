"""Pass networks, after ICM 2020 team 2008495. docs/topics/passes.md has the method."""
