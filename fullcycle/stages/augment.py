"""Prepares recipes from the training rows. The train stage chooses among them."""

import polars as pl

from fullcycle.augmentation.oversampling import oversample
from fullcycle.reports.augment import AugmentReport, Recipe
from fullcycle.schema.columns import Schema
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> AugmentReport:
    task = Schema.read(workspace.schema).task
    rows = pl.read_parquet(workspace.split("train"))
    copies = oversample(task.strata(task.encode(rows)), workspace.params.augment.rare_share)
    recipes = {"oversampling": rows[copies]} if len(copies) else {}
    workspace.recipes.mkdir(exist_ok=True)
    for name, made in recipes.items():
        made.write_parquet(workspace.recipes / f"{name}.parquet")
    report = AugmentReport(
        recipes=[Recipe(name=n, rows=made.height) for n, made in recipes.items()]
    )
    report.write(workspace.recipes / "index.json")  # DVC warns of an empty folder
    return report
