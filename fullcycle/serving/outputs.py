"""Writes frames one after another to a file, in the format that its name gives."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain, groupby
from os.path import expandvars
from pathlib import Path, PurePath

import fsspec
import polars as pl
from pyarrow import parquet

from fullcycle.data.address import expand, is_url, local_files
from fullcycle.data.fetch import hiding_secrets
from fullcycle.data.frames import stack
from fullcycle.data.inert_text import inert
from fullcycle.errors import FullcycleError, listing
from fullcycle.storage import replacing, scratch_beside
from fullcycle.workspace import Workspace

Frames = Iterable[pl.DataFrame]


@contextmanager
def staged(out: str, folder: Path) -> Iterator[Path]:
    """The file to write. For a URL it lies in `folder`, and is uploaded if all goes well."""
    if not is_url(out):
        yield Path(out)
        return
    url, secrets = expand(out)
    _require_format(PurePath(url).suffix, out)
    with hiding_secrets(out, secrets, "written"):
        store, path = fsspec.url_to_fs(url)
        # Before any row is logged, find out whether the store takes a file there.
        store.pipe_file(probe := f"{posixpath.dirname(path)}/.fullcycle-probe", b"")
        with suppress(OSError):
            store.rm_file(probe)
    with scratch_beside(folder / "upload") as scratch:
        yield (file := scratch / posixpath.basename(path))
        with hiding_secrets(out, secrets, "written"):
            store.put_file(str(file), path)


def writer_for(out: Path) -> Callable[[Frames], None]:
    _require_format("" if out.is_dir() else out.suffix, str(out))

    def write(frames: Frames) -> None:
        with replacing(out) as scratch:
            _WRITERS[out.suffix.lower()](frames, scratch)

    return write


def refuse_overwriting(out: str, workspace: Workspace, source: str | None = None) -> None:
    """Neither the project's data nor the source that is being read."""
    data = workspace.params.data
    sources = [(source, Path()), (data.source, workspace.home), (data.test_source, workspace.home)]
    for address, home in sources:
        if address and _holds(address, home, out):
            raise FullcycleError(f"{out} is part of {address}. Write to another file.")


def _holds(source: str, home: Path, out: str) -> bool:
    source, out = (expandvars(each) if is_url(each) else each for each in (source, out))
    source, out = source.removeprefix("file://"), out.removeprefix("file://")
    if is_url(out):
        return fnmatchcase(out, source) or f"{out}/".startswith(f"{source.rstrip('/')}/")
    files = local_files(source, home) or [] if Path(out).exists() else []
    return any(file.exists() and file.samefile(out) for file in files)


def _require_format(suffix: str, out: str) -> None:
    if suffix.lower() not in _WRITERS:
        raise FullcycleError(f"{out} must be a file whose name ends in {listing(_WRITERS)}.")


def _delimited(frames: Frames, path: Path, separator: str) -> None:
    with path.open("wb") as stream:
        for number, frame in enumerate(frames):
            safe = pl.DataFrame([inert(each) for each in frame]).with_columns(
                pl.col(pl.Binary).bin.encode("base64"), pl.col(pl.Duration).dt.to_string("iso")
            )
            safe.write_csv(stream, separator=separator, include_header=number == 0)


def _lines(frames: Frames, path: Path) -> None:
    with path.open("wb") as stream:
        for frame in frames:
            frame.with_columns(pl.col(pl.Binary).bin.encode("base64")).write_ndjson(stream)


def _parquet(frames: Frames, path: Path) -> None:
    """A column's type may differ among a source's files. The output is then written twice."""
    with scratch_beside(path) as folder:
        folder.mkdir()
        runs: list[Path] = []
        shapes = []
        for schema, alike in groupby(frames, lambda frame: frame.schema):
            shapes.append(pl.DataFrame(schema=schema))
            runs.append(folder / str(len(runs)))
            _uniform_parquet(alike, runs[-1])
        if len(runs) == 1:
            runs[0].replace(path)
            return
        shape = stack(shapes)
        batches = (batch for run in runs for batch in parquet.ParquetFile(run).iter_batches())
        _uniform_parquet((stack([shape, pl.DataFrame(batch)]) for batch in batches), path)


def _uniform_parquet(frames: Frames, path: Path) -> None:
    tables = (frame.to_arrow() for frame in frames)
    first = next(tables)
    with parquet.ParquetWriter(path, first.schema, compression="zstd") as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(first.schema))


_WRITERS: dict[str, Callable[[Frames, Path], None]] = {
    ".csv": partial(_delimited, separator=","),
    ".tsv": partial(_delimited, separator="\t"),
    ".parquet": _parquet,
    ".jsonl": _lines,
}
