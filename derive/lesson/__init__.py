"""Results to steps that a lecturer would write."""
