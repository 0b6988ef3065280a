"""What each column is, and how its values are read."""
