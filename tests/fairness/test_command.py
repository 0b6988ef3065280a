import json

import numpy as np
import polars as pl
import pytest

from tests.projects import command

OPTIONS = ("--label", "repaid", "--prediction", "score", "--sensitive", "sex", "--threshold", "5")


@pytest.fixture
def loans(tmp_path):
    row = np.arange(2000)
    repaid, woman = row % 2, row % 4 < 2
    score = pl.Series(np.where(repaid, np.where(woman & (row % 5 < 2), 3, 8), 2)).scatter(0, None)
    columns = {"repaid": repaid, "score": score, "Sex": np.where(woman, "[bold]f", "m")}
    pl.DataFrame(columns).write_csv(tmp_path / "loans.csv")
    return lambda *words, ok=True: command(
        "fullcycle", "check", "fairness", "loans.csv", *words, cwd=tmp_path, ok=ok
    )


def test_it_reports_on_a_file_and_counts_what_it_left_out(loans):
    report = json.loads(loans(*OPTIONS, "--json").stdout)
    assert (report["verdict"], report["rows"], report["rows_left_out"]) == ("fail", 1999, 1)
    assert report["attributes"][0]["gaps"][0]["extremes"] == {"m": 1, "[bold]f": 0.6}


def test_check_turns_a_failure_into_an_exit_code(loans):
    assert (
        "1.000 for 'm' against 0.600 for '[bold]f'" in loans(*OPTIONS, "--check", ok=False).stdout
    )


def test_a_misspelt_column_is_named(loans):
    assert "Did you mean 'repaid'?" in loans(*OPTIONS[2:], "--label", "repayd", ok=False).stderr
