"""The prediction log, and what it says about the live model."""
