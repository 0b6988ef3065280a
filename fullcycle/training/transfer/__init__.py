"""Transfer learning: encoders from a model hub, a local folder or the project's registry."""
