"""What Keras networks share. Importing this package prepares TensorFlow, so it comes first."""

import os
import platform
from importlib import import_module


def _import_tensorflow_quietly() -> None:
    """It announces its kernels on the standard error, before it reads its log level."""
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        errors = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            # Each fold builds a new network, which TensorFlow takes for wasteful retracing.
            import_module("tensorflow").get_logger().setLevel("ERROR")
        finally:
            os.dup2(errors, 2)
            os.close(errors)


os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow turns these kernels on only for Intel processors, but AMD's gain as much.
if platform.machine().lower() in ("x86_64", "amd64"):
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ["KERAS_BACKEND"] = "tensorflow"
_import_tensorflow_quietly()
