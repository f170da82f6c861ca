"""The data folder: one SQLite database with every match's input and what was derived from it."""
