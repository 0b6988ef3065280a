"""Prepares recipes from the training rows. The train stage chooses among them."""

import shutil
from pkgutil import resolve_name

from fullcycle.augmentation.catalogue import WITHOUT_SUSPECTS
from fullcycle.augmentation.recipes import Augmenter
from fullcycle.data.artifacts import read_rows, write_rows
from fullcycle.reports.augment import AugmentReport
from fullcycle.schema.columns import Schema
from fullcycle.workspace import Workspace


def run(workspace: Workspace) -> AugmentReport:
    schema = Schema.read(workspace.schema)
    rows = read_rows(workspace.split("train"))
    augmenter = Augmenter(rows, schema, workspace.params, workspace.home)
    report = AugmentReport(recipes=[])
    shutil.rmtree(workspace.recipes, ignore_errors=True)
    workspace.recipes.mkdir()
    for name in augmenter.names():
        if name == WITHOUT_SUSPECTS:
            made = resolve_name("fullcycle.training.suspects:suspects")(rows, schema, workspace)
        else:
            made = augmenter.make(name)
        if made.height:
            report.recipes.append(augmenter.describe(name, made))
            write_rows(made, workspace.recipes / f"{report.recipes[-1].name}.parquet")
    report.write(workspace.recipes / "index.json")  # DVC warns of an empty folder
    return report
