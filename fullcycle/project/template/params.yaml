# Edit, then run `dvc repro` or `fullcycle run`: only the stages that a change affects run again.
# `fullcycle settings` lists every setting. Those left out keep their defaults.
scope:
  metric: null                # the one number that models are judged by
  goal: null                  # the value of it that would be good enough
  baseline: null              # what people or a rival system reach, if you know
  intended_use: ''            # these three are printed on the model card
  foreseen_harms: ''
  fallback_plan: ''
data:
  source: null                # a file, folder, glob, URL, or module:function
  target: []
  sensitive: []               # audited for fairness, and kept from the model
  time: null                  # split in the order of this column
  group: null                 # rows that share a value stay on one side of the split
  ignore: []                  # columns that the model must not see
validate:
  max_bad_share: 0.05         # bad rows are quarantined; past this share the run stops
split:
  dev: 0.2                    # makes every choice
  test: 0.2                   # gives the final estimate, the audit and the gate
augment:
  rare_share: 0.2             # try oversampling classes below this share of the largest
train:
  effort: balanced            # fast, balanced or best
  models: []                  # linear, boosting, forest, kernel, mlp, cnn, pretrained; [] chooses
  seed: 0
evaluate:
  confidence: 0.95
analyze:
  max_slices: 5
audit:
  criterion: equalized_odds   # equal_opportunity, demographic_parity, four_fifths, predictive_parity
  tolerance: 0.1              # the largest gap between groups that counts as fair
deploy:
  margin: 0.02                # how much worse a model with newer data may be than the live one
monitor:
  window: 1000                # predictions in each check
report:
  rows: false                 # whether report.html shows rows of the data
