"""Gives predictions, over HTTP and for whole files, and takes their labels."""
