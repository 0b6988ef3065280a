"""Writes a new project."""
