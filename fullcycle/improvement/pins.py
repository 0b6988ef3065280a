"""Keeps `improve` away from the settings that the user has pinned."""

from functools import reduce
from itertools import accumulate

from fullcycle.errors import require_known
from fullcycle.params import Params
from fullcycle.params.reference import all_settings
from fullcycle.reports.improve import Remedy


def check_pins(params: Params) -> None:
    """A misspelt pin would protect nothing."""
    known = [name for setting in all_settings() for name in _with_sections(setting.key)]
    for pin in params.improve.pin:
        require_known(pin, list(dict.fromkeys(known)), "setting or section", "improve.pin")


def allowed(remedy: Remedy, params: Params) -> Remedy:
    """Without what is pinned, and what is so already. Half a recipe would mean something else."""
    current, pins = params.model_dump(by_alias=True), set(params.improve.pin)
    changes = {
        key: value
        for key, value in remedy.settings.items()
        if reduce(dict.__getitem__, key.split("."), current) != value
    }
    pinned = {key for key in changes if pins.intersection(_with_sections(key))}
    if any(key.startswith("augment.") for key in pinned):
        pinned = set(changes)
    free = {key: value for key, value in changes.items() if key not in pinned}
    return Remedy(finding=remedy.finding, settings=free)


def _with_sections(key: str) -> list[str]:
    return list(accumulate(key.split("."), "{}.{}".format))
