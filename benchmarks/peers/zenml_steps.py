# /// script
# requires-python = "==3.14.*"
# dependencies = ["zenml[local]==0.98.*"]
# ///
"""Nine trivial ZenML steps in a chain. Argument: the folder for its store."""

import os
import sys

os.environ["ZENML_CONFIG_PATH"] = sys.argv[1]

from zenml import pipeline, step


@step
def add_one(value: int) -> int:
    return value + 1


@pipeline
def chain():
    value = 0
    for _ in range(9):
        value = add_one(value)


if __name__ == "__main__":
    chain()
