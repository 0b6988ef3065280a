"""Turns the chosen candidate into a bundle that has learnt from train and dev rows together."""

from dataclasses import dataclass, field

import numpy as np

from fullcycle.bundle import Bundle, Manifest
from fullcycle.schema.columns import Schema
from fullcycle.tasks import Task
from fullcycle.training import fitting
from fullcycle.training.blend import fit_blend
from fullcycle.training.entries import Candidate, Entry
from fullcycle.training.export import Export, export
from fullcycle.training.families.baseline import Constant, prior
from fullcycle.training.fitting import Job
from fullcycle.training.problem import Model
from fullcycle.training.search import Search

PROBE_ROWS = 256


@dataclass
class Shipper:
    search: Search
    _exports: dict[int, Export] = field(default_factory=dict)
    _models: dict[Entry, list[Model]] = field(default_factory=dict)

    def exported(self, entry: Entry, model: Model) -> Export:
        if id(model) not in self._exports:
            probe = self.search.pool.sample(PROBE_ROWS)
            self._exports[id(model)] = export(entry.name, model, probe)
        return self._exports[id(model)]

    def exports(self, entry: Entry) -> list[Export]:
        """What was shipped of an entry, or else its model of the dev fold."""
        models = self._models.get(entry, entry.models[:1])
        return [self.exported(entry, each) for each in models if not isinstance(each, Constant)]

    def bundle(self, chosen: Candidate, schema: Schema, task: Task) -> Bundle:
        problem, pool = self.search.problem, self.search.pool
        self._models = self._final_models(chosen.entries)
        shift, scale = problem.scaling
        trivial = prior(problem.aim, pool.goal)
        files: dict[str, bytes] = {}
        weights, views = {}, set()
        for entry, weight in zip(chosen.entries, chosen.blend.weights, strict=True):
            for each in (exports := self.exports(entry)):
                name = f"model-{len(files) + 1}.onnx"
                files[name], weights[name] = each.graph, scale * weight / len(exports)
                views.update(each.runner.views)
        bias = self._bias(chosen, in_time_order=schema.time is not None) if files else trivial
        kept = problem.input.keeping(views)
        manifest = Manifest(
            name=chosen.name,
            data=schema.model_copy(update={"task": task}),
            input=kept,
            metric=problem.metric,
            weights=weights,
            bias=(bias * scale + shift).tolist(),
            baseline=problem.scores(trivial[None])[0].tolist(),
        )
        return Bundle(manifest, files | kept.assets)

    def _final_models(self, entries: list[Entry]) -> dict[Entry, list[Model]]:
        pool = self.search.pool
        again = [each for each in entries if not (each.learner.averages_folds and each.models[1:])]
        refits = fitting.run([Job(entry, pool, pool.index, None) for entry in again])
        return {entry: entry.models for entry in entries} | {
            entry: [model] for entry, model in zip(again, refits, strict=True)
        }

    def _bias(self, chosen: Candidate, in_time_order: bool) -> np.ndarray:
        if not in_time_order:
            return chosen.blend.bias
        # The bias made up for a shift between train and dev, which the refit has partly learnt.
        dev = self.search.pool.take(self.search.folds[0].held)
        raws = [self._models[entry][0].raw(dev) for entry in chosen.entries]
        return fit_blend(self.search.problem.aim, raws, dev.goal, chosen.blend.weights).bias
