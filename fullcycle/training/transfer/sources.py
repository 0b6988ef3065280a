"""Finds a pretrained model, and wraps an input with it."""

import json
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import onnx
import polars as pl
from huggingface_hub import hf_hub_download, try_to_load_from_cache

from fullcycle.bundle import MANIFEST, Bundle, Manifest
from fullcycle.errors import FullcycleError
from fullcycle.inputs import Input
from fullcycle.inputs.cache import by_content
from fullcycle.inputs.image import Pictures
from fullcycle.inputs.table import Table
from fullcycle.inputs.tokens import TOKENIZER, Tokens
from fullcycle.inputs.transfer import Transfer
from fullcycle.params.train import Train
from fullcycle.schema.columns import UNIT, Schema
from fullcycle.storage import digest
from fullcycle.training.transfer.pooling import pooled
from fullcycle.workspace import FOOTPRINT, Workspace

TEXT_MODEL = "Xenova/all-MiniLM-L6-v2"
IMAGE_MODELS = {"fast": "timm/resnet18.a1_in1k"}
IMAGE_MODEL = "timm/resnet50.a1_in1k"
_SETTING = "train.pretrained.model"


def with_encoder(
    base: Input, schema: Schema, settings: Train, home: Path, cache: Path | None
) -> Transfer:
    name = settings.pretrained.model
    if name and (folder := _own_bundle(name, home)):
        return _from_bundle(base, schema, name, Bundle.load(folder))
    if isinstance(base, Pictures):
        return _for_images(
            base, name or IMAGE_MODELS.get(settings.effort, IMAGE_MODEL), home, cache
        )
    if isinstance(base, Table) and base.texts:
        return _for_text(base, name or TEXT_MODEL, home)
    raise FullcycleError(
        f"train.models: no public pretrained model fits this {base.name} input. "
        f"Set {_SETTING} to one of your own versions, such as v1, "
        "or take `pretrained` off the list."
    )


def model_file(name: str, home: Path, file: str) -> Path:
    """A file of a model in a local folder, or else of that name on Hugging Face."""
    if (folder := home / Path(name).expanduser()).is_dir():
        for path in (folder / file, folder / Path(file).name):
            if path.is_file():
                return path
        raise FullcycleError(f"{_SETTING}: {folder} has no {file}. Add it, or name another model.")
    try:
        # A model that was fetched once is used as it is, with no further request.
        cached = try_to_load_from_cache(name, file)
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, file))
    except (OSError, ValueError) as error:
        raise FullcycleError(
            f"{_SETTING}: {name} is not a folder here, and {file} could not be fetched from "
            f"Hugging Face ({type(error).__name__}). "
            "Check the name and the connection, or give a folder."
        ) from None


def memorised(rows: pl.DataFrame, schema: Schema, name: str | None, home: Path) -> np.ndarray:
    """Which rows' labels the user's own version has learnt, by the record kept beside it."""
    folder = _own_bundle(name, home) if name else None
    if folder and (record := folder.parent / FOOTPRINT).exists():
        same_labels = Manifest.read(folder / MANIFEST).data.task.targets == schema.task.targets
        with np.load(record) as past:
            return same_labels & np.isin(rows[UNIT].to_numpy(), past["units"][past["learnt"]])
    return np.zeros(rows.height, dtype=bool)


def _own_bundle(name: str, home: Path) -> Path | None:
    if re.fullmatch(r"v\d+", name):
        return Workspace(home).registry / name / "bundle"
    folders = (home / name, home / name / "bundle")
    return next((folder for folder in folders if (folder / MANIFEST).is_file()), None)


def _from_bundle(base: Input, schema: Schema, name: str, bundle: Bundle) -> Transfer:
    ours = {(column.name, column.kind) for column in schema.features}
    for column in bundle.schema.features:
        if (column.name, column.kind) not in ours:
            raise FullcycleError(
                f"{_SETTING}: {name} reads the {column.kind} column {column.name!r}, which is not "
                "a feature here. Start from a model of the same input."
            )
    if not (graphs := [bundle.files[file] for file in bundle.manifest.weights]):
        raise FullcycleError(f"{_SETTING}: {name} is the trivial baseline. Name another model.")
    return Transfer.of(base, name, bundle.input, [c.name for c in bundle.schema.features], graphs)


def _for_images(base: Pictures, name: str, home: Path, cache: Path | None) -> Transfer:
    config = json.loads(model_file(name, home, "config.json").read_bytes())
    weights = model_file(name, home, "model.safetensors")

    def export(_: list[int]) -> list[bytes]:
        # Only here is TensorFlow needed, and only the first time.
        resnet = import_module("fullcycle.training.networks.resnet")
        return [resnet.export_encoder(name, home)]

    graphs = by_content(
        cache, "image encoder, rooted", [f"{config} {digest(weights)}".encode()], export
    )
    side = config.get("pretrained_cfg", {}).get("input_size", [224])[-1]
    source = Pictures(column=base.column, width=side, height=side, channels=3, crop=True)
    return Transfer.of(base, name, source, [base.column], graphs)


def _for_text(base: Table, name: str, home: Path) -> Transfer:
    source = Tokens(columns=base.texts)
    source.attach({TOKENIZER: model_file(name, home, TOKENIZER).read_bytes()})
    graph = pooled(onnx.load(model_file(name, home, "onnx/model.onnx")))
    return Transfer.of(base, name, source, base.texts, [graph.SerializeToString()])
