"""The typed result of each stage."""
