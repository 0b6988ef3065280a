import bz2
import gzip
import lzma
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import threading
import zipfile
from contextlib import closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal
from xlsxwriter import Workbook

from fullcycle.data import limits
from fullcycle.data.address import is_path, local_files
from fullcycle.data.sources import read
from fullcycle.errors import FullcycleError
from tests.data.tables import collected, orders

CLEAN = orders().with_columns(orders()["amount"] / 7e9)
TEXT = CLEAN.write_csv().encode()


def write_parts(folder):
    folder.mkdir()
    for number, part in enumerate(CLEAN.iter_slices(17)):
        part.select(part.columns[:: -1 if number == 3 else 1]).write_csv(folder / f"p-{number}.csv")
    (folder / "README.md").write_text("Not data")
    (folder / ".DS_Store").write_bytes(b"\0")


def write_archive(path, form):
    write_parts(path.parent / "parts")
    shutil.make_archive(path.parent / "a", form, path.parent / "parts")


def write_database(path):
    with closing(sqlite3.connect(path.parent / "shop.db")) as database:
        CLEAN.cast({"day": str}).to_pandas().to_sql("orders", database, index=False)


def write_loader(path):
    CLEAN.write_parquet(path.parent / "a.parquet")
    code = (
        f"import pandas\ndef load(): return pandas.read_parquet({str(path.parent / 'a.parquet')!r})"
    )
    (path.parent / "shop_loader.py").write_text(code)


SOURCES = {
    "a.parquet": CLEAN.write_parquet,
    "a.feather": CLEAN.write_ipc,
    "a.jsonl": CLEAN.write_ndjson,
    "a.json": CLEAN.write_json,
    "a.xlsx": lambda path: CLEAN.write_excel(path, position="B3"),
    "a [1].CSV": CLEAN.write_csv,
    "a.csv.gz": lambda path: path.write_bytes(gzip.compress(TEXT)),
    "a.csv.zst": lambda path: path.write_bytes(pa.compress(TEXT, "zstd", asbytes=True)),
    "a.csv.bz2": lambda path: path.write_bytes(bz2.compress(TEXT)),
    "a.csv.xz": lambda path: path.write_bytes(lzma.compress(TEXT)),
    "a.zip": partial(write_archive, form="zip"),
    "a.tar.gz": partial(write_archive, form="gztar"),
    "parts": write_parts,
    "parts/p-*.csv": lambda path: write_parts(path.parent),
    "shop_loader:load": write_loader,
    "shop_loader.py:load": write_loader,
}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return collected(tmp_path_factory.mktemp("clean"), CLEAN).rows


@pytest.mark.parametrize("source", SOURCES)
def test_every_source_gives_the_same_rows(source, clean, tmp_path):
    SOURCES[source](tmp_path / source)
    rows = collected(tmp_path, None, source=source).rows
    assert_frame_equal(rows, clean, abs_tol=0, rel_tol=1e-12)


def test_json_lines_as_python_writes_them(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"a": NaN, "b": {"c": 1}}\n{"a": 2.5, "b": {"c": 2}}\n')
    assert read("a.jsonl", tmp_path).to_dict(as_series=False) == {"a": [None, 2.5], "b.c": [1, 2]}
    (tmp_path / "a.jsonl").write_text('{"a": 1}\n{"a": 2,}\n')
    with pytest.raises(FullcycleError, match="line 2: this is not valid JSON"):
        read("a.jsonl", tmp_path)


def test_the_sheet_with_the_data_is_found(clean, tmp_path):
    with Workbook(tmp_path / "a.xlsx") as book:
        CLEAN.head(3).select("city").write_excel(book, "About")
        CLEAN.write_excel(book, "Orders")
    assert_frame_equal(collected(tmp_path, None, source="a.xlsx").rows, clean)
    with pytest.raises(FullcycleError, match="Did you mean 'Orders'"):
        collected(tmp_path, None, source="a.xlsx", sheet="Order")


def test_sql(clean, tmp_path, monkeypatch):
    write_database(tmp_path / "shop.db")
    monkeypatch.setenv("SHOP", "sqlite:///shop.db")
    query = "SELECT * FROM orders WHERE id LIKE 'o%'"
    assert_frame_equal(collected(tmp_path, None, source="$SHOP", query=query).rows, clean)
    assert_frame_equal(collected(tmp_path, None, source="sqlite:///shop.db#orders").rows, clean)
    with pytest.raises(FullcycleError, match=r"data\.query"):
        collected(tmp_path, None, source="$SHOP")
    with pytest.raises(FullcycleError, match="readonly"):
        collected(tmp_path, None, source="$SHOP", query="DROP TABLE orders")


@pytest.fixture
def site(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_url_and_its_secrets(site, clean, tmp_path, monkeypatch):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT))
    monkeypatch.setenv("TOKEN", "s3cr3t")
    collection = collected(tmp_path, None, source=f"http://{site}/a.csv.gz?token=$TOKEN")
    assert_frame_equal(collection.rows, clean)
    assert "s3cr3t" not in collection.report.model_dump_json()
    for source, cause in [
        (f"http://{site}/gone.csv?token=${{TOKEN}}", "could not be read"),
        (f"http://{site}/a.csv.gz?token=s3cr3t", "environment variable"),
        (f"http://me:s3cr3t@{site}/a.csv.gz", "environment variable"),
        (f"http://{site}/a.csv.gz?token=$UNSET_TOKEN", "UNSET_TOKEN"),
    ]:
        with pytest.raises(FullcycleError, match=cause) as refusal:
            collected(tmp_path, None, source=source)
        assert "s3cr3t" not in str(refusal.value)


def test_mistakes_are_named(tmp_path):
    with pytest.raises(FullcycleError, match="Did you mean 'returned'"):
        collected(tmp_path, CLEAN, target="retrned")
    with pytest.raises(FullcycleError, match=r"Did you mean 'data\.csv'"):
        collected(tmp_path, None, source="dta.csv")
    (tmp_path / "other.csv").write_text("a,b\n1,2\n")
    with pytest.raises(FullcycleError, match="different tables"):
        collected(tmp_path, None, source=".")
    (tmp_path / "mine.py").write_text("def load(): return 1 / 0\ndef nothing(): pass")
    for name, cause in {"load": "ZeroDivision", "lod": "mean 'load'", "nothing": "frame"}.items():
        with pytest.raises(FullcycleError, match=cause):
            collected(tmp_path, None, source=f"mine.py:{name}")


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(FullcycleError, match="the limit is 20,000"):
        collected(tmp_path, ("1," * limits.MAX_COLUMNS + "1\n") * 2)
    monkeypatch.setattr(limits, "_ALWAYS_UNPACKED", 1000)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"0" * 3_000_000))
    with pytest.raises(FullcycleError, match="500 times its size"):
        collected(tmp_path, None, source="a.csv.gz")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT)[:-99])
    with pytest.raises(FullcycleError, match="could not be unpacked"):
        collected(tmp_path, None, source="a.csv.gz")


def test_an_archive_is_read_as_the_folder_that_it_holds(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        for year in (2024, 2025):
            CLEAN.write_parquet(tmp_path / "part")
            zipped.write(tmp_path / "part", f"year={year}/part.parquet")
    assert set(read("a.zip", tmp_path)["year"]) == {"2024", "2025"}
    with zipfile.ZipFile(tmp_path / "b.zip", "w") as zipped:
        zipped.writestr("../exports/1.csv", TEXT)
        zipped.writestr("2.csv.gz", gzip.compress(TEXT))
    assert read("b.zip", tmp_path).height == 2 * CLEAN.height


def test_a_damaged_archive_is_never_read_in_part(tmp_path):
    write_archive(tmp_path / "a.tar", "tar")
    with tarfile.open(tmp_path / "a.tar") as tar:
        last = tar.getmembers()[-1].offset
    whole = (tmp_path / "a.tar").read_bytes()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        zipped.writestr("é.csv", TEXT)
    for name, content in (
        ("a.tar", whole[:last]),
        ("a.tar", whole[:last] + b"?" + whole[last + 1 :]),
        ("a.zip", (tmp_path / "a.zip").read_bytes().replace("é".encode(), b"\xff\xfe")),
    ):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(FullcycleError, match="could not be unpacked"):
            read(name, tmp_path)


def test_addresses_are_told_apart_without_heavy_imports():
    assert all(map(is_path, ["a.csv", "data/*.csv", r"C:\data\a.csv", "10:30.csv"]))
    for source in ["s3://b/a.csv", "pkg.mod:load", "src/my.py:load", "$URL", "sqlite:///a.db#t"]:
        assert local_files(source, Path()) is None
    code = (
        "import sys, fullcycle.data.address; sys.exit(bool({'polars', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
