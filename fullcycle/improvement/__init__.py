"""Turns the diagnosis into experiments, and keeps those that gain."""
