"""What Keras networks share. Importing this package prepares TensorFlow, so it comes first."""

import os
import platform

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow turns these kernels on only for Intel processors, but AMD's gain as much.
if platform.machine().lower() in ("x86_64", "amd64"):
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ["KERAS_BACKEND"] = "tensorflow"
