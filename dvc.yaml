# The stage graph. `dvc repro` and `fullcycle run` both follow it, and stages that you add.
# A fingerprint stands for the code that a stage runs, which DVC cannot see by itself.
stages:
  collect:
    cmd: fullcycle stage collect
    always_changed: true
    params: [data]
    outs:
      - artifacts/fingerprints: {persist: true}
      - artifacts/snapshot.parquet: {persist: true}
      - artifacts/schema.json: {persist: true}
      - reports/collect.json: {persist: true}

  validate:
    cmd: fullcycle stage validate
    params: [validate]
    deps:
      - artifacts/fingerprints/validate
      - artifacts/snapshot.parquet
      - artifacts/schema.json
      - contract.json
    outs:
      - artifacts/valid.parquet
      - artifacts/quarantine.parquet
      - reports/validate.json

  split:
    cmd: fullcycle stage split
    params: [split]
    deps:
      - artifacts/fingerprints/split
      - artifacts/valid.parquet
      - artifacts/schema.json
    outs:
      - artifacts/train.parquet
      - artifacts/dev.parquet
      - artifacts/test.parquet
      - reports/split.json

  augment:
    cmd: fullcycle stage augment
    params: [augment, train]
    deps:
      - artifacts/fingerprints/augment
      - artifacts/train.parquet
      - artifacts/schema.json
    outs:
      - artifacts/recipes
      - reports/augment.json

  train:
    cmd: fullcycle stage train
    params: [train, augment, scope.metric]
    deps:
      - artifacts/fingerprints/train
      - artifacts/train.parquet
      - artifacts/dev.parquet
      - artifacts/schema.json
      - artifacts/recipes
    outs:
      - artifacts/candidate
      - artifacts/held_out.npz
      - artifacts/served_scores.npy
      - reports/train.json

  evaluate:
    cmd: fullcycle stage evaluate
    params: [evaluate]
    deps:
      - artifacts/fingerprints/evaluate
      - artifacts/candidate
      - artifacts/test.parquet
    outs:
      - artifacts/test_scores.npy
      - reports/evaluate.json
      - reports/plots
    metrics:
      - reports/metrics.json

  analyze:
    cmd: fullcycle stage analyze
    params: [analyze, train, scope.baseline, scope.goal]
    deps:
      - artifacts/fingerprints/analyze
      - artifacts/candidate
      - artifacts/held_out.npz
      - artifacts/train.parquet
      - artifacts/dev.parquet
      - artifacts/recipes
      - reports/train.json
    outs:
      - artifacts/diagnosis
      - reports/analyze.json

  audit:
    cmd: fullcycle stage audit
    params: [audit]
    deps:
      - artifacts/fingerprints/audit
      - artifacts/candidate
      - artifacts/held_out.npz
      - artifacts/train.parquet
      - artifacts/dev.parquet
      - artifacts/test.parquet
      - artifacts/test_scores.npy
    outs:
      - reports/audit.json

  deploy:
    cmd: fullcycle stage deploy
    always_changed: true
    params: [deploy, scope]
    deps:
      - artifacts/fingerprints/deploy
      - artifacts/candidate
      - artifacts/held_out.npz
      - artifacts/served_scores.npy
      - artifacts/train.parquet
      - artifacts/dev.parquet
      - artifacts/test.parquet
      - artifacts/test_scores.npy
      - reports/validate.json
      - reports/evaluate.json
      - reports/analyze.json
      - reports/audit.json
    outs:
      - reports/deploy.json: {persist: true}

  monitor:
    cmd: fullcycle stage monitor
    always_changed: true
    params: [monitor]
    deps:
      - artifacts/fingerprints/monitor
      - reports/deploy.json
    outs:
      - reports/monitor.json: {persist: true}

  report:
    cmd: fullcycle stage report
    params: [scope, report]
    deps:
      - artifacts/fingerprints/report
      - reports/collect.json
      - reports/validate.json
      - reports/split.json
      - reports/augment.json
      - reports/train.json
      - reports/evaluate.json
      - reports/analyze.json
      - reports/audit.json
      - reports/deploy.json
      - reports/monitor.json
    outs:
      - reports/report.html
      - reports/model_card.md

plots:
  - reports/plots/predicted_against_actual.json:
      x: predicted
      y: actual
      title: Predicted against actual, on test rows
  - reports/plots/loss_concentration.json:
      x: share_of_rows
      y: share_of_loss
      title: How much of the loss comes from the worst test rows
