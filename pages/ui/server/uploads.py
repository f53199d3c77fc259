"""A visitor's file, and the memory that all visitors' files share.

Everything made from an upload hangs on its Upload, which only its visitor's sessions hold.
"""

import gc
import hashlib
import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

import pyarrow as pa

from lrcore import DataError, limits, read_table
from lrcore.data.prepare import Dataset, prepare
from lrcore.experiment import Preparation
from lrcore.reading.delimited import SEPARATORS
from lrcore.reading.table import Table
from lrcore.settings import setting
from pages.ui.server.cache import Cache, size_of

_alive: WeakValueDictionary[int, "Upload"] = WeakValueDictionary()
_one_at_a_time = threading.RLock()  # reading and preparing briefly take several times the memory that stays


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
        return (
            len(self.data) + self._table_size + self.cache.used + (size_of(self._prepared[1]) if self._prepared else 0)
        )

    def __post_init__(self) -> None:
        _alive[id(self)] = self  # its bytes count from now on, also while it waits for its turn

    def identity(self) -> Hashable:
        """Equal for the same table of the same file, however often it is added."""
        table = self.table or self.read()
        return hashlib.sha256(self.data).digest(), table.reading.get("sheet"), *table.frame.columns

    def read(self) -> Table:
        packed = self.data.startswith((b"PK", b"PAR1"))
        with _one_at_a_time:
            try:
                admit(min(len(self.data) * (25 if packed else 6), 0.7 * limits.UPLOADS_MB * 2**20))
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
        with _one_at_a_time:
            self._prepared = prepared = None
            dataset = prepare(self.table or self.read(), preparation, admit=lambda cells: admit(9 * cells))
            self._prepared = preparation, dataset
        return dataset


def admit(size: float) -> None:
    def fits() -> bool:
        uploads = filter(None, (reference() for reference in _alive.valuerefs()))  # a snapshot: others may be adding
        return sum(upload.size for upload in uploads) + size <= limits.UPLOADS_MB * 2**20

    if not fits():
        gc.collect()  # departed visitors' uploads may be waiting for it
        if not fits():
            raise DataError(
                "The server has no room for this much data just now. Try again in a few minutes, or use a smaller file."
            )
