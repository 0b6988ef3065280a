# /// script
# requires-python = "==3.14.*"
# dependencies = ["cleanlab==2.9.*"]
# ///
"""cleanlab's default filter. Argument: an .npz of labels and held-out scores."""

import json
import sys

import numpy as np
from cleanlab.filter import find_label_issues

with np.load(sys.argv[1]) as run:
    print(json.dumps(find_label_issues(run["labels"], run["scores"], n_jobs=1).tolist()))
