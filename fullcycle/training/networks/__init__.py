"""What Keras networks share. Importing this package prepares TensorFlow, so it comes first."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"
