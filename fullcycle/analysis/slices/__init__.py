"""Finds readable groups of rows on which a model does badly."""
