"""Corrections for making many tests at once."""

import numpy as np


def holm(p_values: np.ndarray) -> np.ndarray:
    """Adjusted p-values that bound the chance of any false finding."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def benjamini_hochberg(p_values: np.ndarray) -> np.ndarray:
    """Adjusted p-values that bound the expected share of findings that are false."""
    order = np.argsort(p_values)
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    return np.minimum.accumulate(scaled[::-1])[::-1][np.argsort(order)]
