"""Recipes that add to the training rows."""
