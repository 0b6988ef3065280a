"""Closes gaps between groups, by learning a correction to a trained model's raw outputs.

Both methods learn one shift for each group, under the fairness constraint. `thresholds` is told
each row's group. `constrained` spreads the shifts over the features that the model already has.
"""
