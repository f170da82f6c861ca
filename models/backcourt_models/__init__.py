"""What things are, and the maths: sports, records, messages, moves, models and networks."""
