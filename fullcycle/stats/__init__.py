"""Intervals, paired comparisons and multiple testing."""
