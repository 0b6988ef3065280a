"""Audits the data: who is in it, how they are labelled, and which features give a group away."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from fullcycle.analysis.fairness.audit import LISTED_GROUPS, LISTED_OUTPUTS
from fullcycle.analysis.fairness.groups import Partition
from fullcycle.reports.audit import Presence, Proxy
from fullcycle.schema.grouping import Grouping

LEAST_PROXY_STRENGTH, MOST_PROXIES = 0.3, 5
_SENSITIVE_WORDS = re.compile(
    r"\b(sex|gender|(fe)?male|race|racial|ethnic\w*|age|birth\w*|dob|religio\w*|disab\w*|marital"
    r"|married|pregnan\w*|nationality|native|citizen\w*|immigra\w*|caste|veteran|sexual\w*)\b"
)
_WORD_BREAK = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")


def likely_sensitive(columns: Iterable[str]) -> list[str]:
    return [name for name in columns if _SENSITIVE_WORDS.search(_WORD_BREAK.sub(" ", name).lower())]


def presence(partition: Partition, outputs: list[str], truth: np.ndarray) -> list[Presence]:
    sizes = partition.totals()
    rates = {
        name: partition.totals(labels) / sizes
        for name, labels in zip(outputs[:LISTED_OUTPUTS], truth.T, strict=False)
    }
    return [
        Presence(
            group=partition.names[group],
            rows=sizes[group],
            share=sizes[group] / sizes.sum(),
            label_rates={name: each[group] for name, each in rates.items()},
        )
        for group in np.sort(np.argsort(-sizes, kind="stable")[:LISTED_GROUPS])
    ]


def proxies(partition: Partition, features: pl.DataFrame) -> list[Proxy]:
    """The features that say the most about the group."""
    found = [
        Proxy(
            feature=column.name,
            strength=_association(partition, Partition.of(Grouping.fit(column), features)),
        )
        for column in features
        if column.name not in partition.columns
    ]
    strong = [proxy for proxy in found if proxy.strength >= LEAST_PROXY_STRENGTH]
    return sorted(strong, key=lambda proxy: -proxy.strength)[:MOST_PROXIES]


def _association(one: Partition, other: Partition) -> float:
    """Cramér's V, with Bergsma's correction for what many small cells show by chance."""
    rows, width = len(one.codes), len(other.names)
    cells, counts = np.unique(one.codes * width + other.codes, return_counts=True)
    margins = one.totals()[cells // width] * other.totals()[cells % width]
    freedom = np.array([len(one.names), width]) - 1
    explained = (counts**2 / margins).sum() - 1 - freedom.prod() / max(rows - 1, 1)
    most = (freedom - freedom**2 / max(rows - 1, 1)).min()
    return float(np.sqrt(np.clip(explained / most, 0, 1))) if most > 0 else 0.0
