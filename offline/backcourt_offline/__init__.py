"""Work on recordings: reading, simulating, training and evaluating."""
