"""Plays labelled history through monitoring and retraining, on a copy of the project."""
