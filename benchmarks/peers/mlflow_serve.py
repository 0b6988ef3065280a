# /// script
# requires-python = "==3.14.*"
# dependencies = ["mlflow==3.19.*", "lightgbm", "pandas", "scikit-learn"]
# ///
"""Saves the pipeline of pipeline.py as the MLflow model `model`. Arguments: train, target."""

import json
import sys

import mlflow.sklearn
from pipeline import fitted

options = {"pyfunc_predict_fn": "predict_proba", "serialization_format": "cloudpickle"}
mlflow.sklearn.save_model(fitted(*sys.argv[1:]), "model", pip_requirements=[], **options)
print(json.dumps({"python": sys.executable}))
