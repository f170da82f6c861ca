"""What goes with a team's results, and its best line-up. docs/topics/teamwork.md has the method."""
