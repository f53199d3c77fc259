"""A visitor's file, and how it is read.

Everything made from an upload hangs on its Upload, which only its visitor's sessions hold.
"""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from lrcore import DataError, read_table
from lrcore.data.prepare import Dataset, prepare
from lrcore.experiment import Preparation
from lrcore.reading.delimited import SEPARATORS
from lrcore.reading.table import Table
from lrcore.settings import setting
from pages.ui.server import scheduler
from pages.ui.server.cache import Cache, size_of

BYTES_PER_CELL = 9  # while a table is being prepared

# For each option of `read_table`, its values by their names in a link.
OPTIONS: dict[str, dict[str, Any]] = {
    "header": {"true": True, "false": False},
    "separator": {name: mark for mark, name in SEPARATORS.items()},
    "decimal": {"point": ".", "comma": ","},
    "day_first": {"true": True, "false": False},
    "encoding": {
        name: name for name in ("utf-8", "utf-16", "gb18030", "cp1252", "cp1250", "cp1251", "big5", "cp932", "cp949")
    },
}


@dataclass(frozen=True)
class Reading:
    """What the visitor has chosen about how a file is read. The rest is worked out from the file."""

    sheet: int = setting(0, 1, 10_000)  # counted from 1, as its name is part of the file
    header: str = setting("", choices=tuple(OPTIONS["header"]))
    separator: str = setting("", choices=tuple(OPTIONS["separator"]))
    decimal: str = setting("", choices=tuple(OPTIONS["decimal"]))
    day_first: str = setting("", choices=tuple(OPTIONS["day_first"]))
    encoding: str = setting("", choices=tuple(OPTIONS["encoding"]))

    def options(self) -> dict[str, Any]:
        chosen = {option: values.get(getattr(self, option)) for option, values in OPTIONS.items()}
        return chosen | {"sheet": self.sheet - 1 if self.sheet else None}


@dataclass(eq=False)
class Upload:
    name: str
    data: bytes
    reading: Reading = field(default_factory=Reading)
    table: Table | None = None
    cache: Cache = field(default_factory=lambda: Cache(24 * 2**20))
    _prepared: tuple[Preparation, Dataset] | None = None
    _table_size: int = 0

    @property
    def size(self) -> float:
        size = len(self.data) + self._table_size + self.cache.used
        if prepared := self._prepared:
            size += size_of(prepared[1])
        return size

    def __post_init__(self) -> None:
        scheduler.upload_bytes.count_in(self)  # its bytes count from now on, also while it waits for its turn

    def identity(self) -> Hashable:
        """Equal for the same table of the same file, however often it is added."""
        table = self.table or self.read()
        return hashlib.sha256(self.data).digest(), table.reading.get("sheet"), *table.frame.columns

    def read(self) -> Table:
        with scheduler.loading_uploads.turn():
            try:
                scheduler.upload_bytes.admit(_needed_to_read(self.data))
            except DataError:
                self.data = b""
                raise
            self.table = read_table(self.data, **self.reading.options())
            self._table_size = size_of(self.table.frame)
            pa.default_memory_pool().release_unused()
        return self.table

    def dataset(self, preparation: Preparation) -> Dataset:
        """Only the latest is kept: one may be as large as the limits allow."""
        if (prepared := self._prepared) and prepared[0] == preparation:
            return prepared[1]
        table = self.table or self.read()
        with scheduler.loading_uploads.turn():
            self._prepared = prepared = None
            dataset = prepare(table, preparation, admit=_admit_cells)
            self._prepared = preparation, dataset
        return dataset


def _needed_to_read(data: bytes) -> float:
    """A forecast of the peak, in bytes. It is capped, so that an idle server tries any file that it has accepted."""
    is_compressed = data.startswith((b"PK", b"PAR1"))
    growth = 25 if is_compressed else 6
    return min(growth * len(data), 0.7 * scheduler.upload_bytes.limit)


def _admit_cells(cells: int) -> None:
    scheduler.upload_bytes.admit(BYTES_PER_CELL * cells)
