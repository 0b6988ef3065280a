"""Diagnosis and fairness, as functions on arrays."""
