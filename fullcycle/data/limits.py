"""How much input is taken. Each limit is far above real use."""

from fullcycle.errors import FullcycleError

MAX_COLUMNS = 20_000
MAX_BYTES = 100 * 2**30
"""Of one file that is downloaded or unpacked."""
MAX_EXPANSION = 500
"""How many times its own size a compressed file may unpack to."""
MAX_CELL_BYTES = 2**24
MAX_CLASSES = 2_000
_ALWAYS_UNPACKED = 2**27


def check_columns(count: int, where: str) -> None:
    if count > MAX_COLUMNS:
        raise FullcycleError(
            f"{where} has {count:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep each example in a row, not a column."
        )


def check_size(size: int, packed_size: int | None, where: str) -> None:
    if size > MAX_BYTES:
        raise FullcycleError(f"{where} is over {MAX_BYTES >> 30} GB. Divide it into several files.")
    if packed_size is not None and size > max(_ALWAYS_UNPACKED, MAX_EXPANSION * packed_size):
        raise FullcycleError(
            f"{where} unpacks to over {MAX_EXPANSION} times its size. "
            "If you trust it, unpack it yourself and give the result as the source."
        )
