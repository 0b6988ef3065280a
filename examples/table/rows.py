"""Diabetes progression after a year (Efron, Hastie, Johnstone and Tibshirani, 2004)."""

from sklearn.datasets import load_diabetes


def load():
    frame = load_diabetes(as_frame=True, scaled=False).frame
    return frame.rename(columns={"target": "progression"})
