"""Follow the players and the ball from frame to frame."""
