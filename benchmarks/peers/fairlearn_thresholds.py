# /// script
# requires-python = "==3.14.*"
# dependencies = ["fairlearn==0.15.*"]
# ///
"""ThresholdOptimizer for equalized odds. Each argument is a file of held-out and test scores."""

import json
import sys

import numpy as np
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.base import BaseEstimator


class GivenScores(BaseEstimator):
    def fit(self, scores, labels):
        self.fitted_ = True
        return self

    def predict(self, scores):
        return np.asarray(scores)[:, 0]


decisions = []
for path in sys.argv[1:]:
    split = np.load(path)
    optimizer = ThresholdOptimizer(
        estimator=GivenScores(), constraints="equalized_odds", predict_method="predict"
    ).fit(split["held_scores"], split["held_labels"], sensitive_features=split["held_groups"])
    said = optimizer.predict(split["scores"], sensitive_features=split["groups"], random_state=0)
    decisions.append(said.tolist())
print(json.dumps(decisions))
