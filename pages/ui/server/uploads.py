"""A visitor's file, and how it is read.

Everything made from an upload hangs on its Upload, which only its visitor's sessions hold.
"""

import hashlib
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import pyarrow as pa

from lrcore import DataError, model_to_json
from lrcore.data.prepare import Dataset, prepare
from lrcore.data.selection import feature_names
from lrcore.experiment import Preparation
from lrcore.predictor import Predictor
from lrcore.reading.grid import Grid, read_grid
from lrcore.reading.read import table_of
from lrcore.reading.table import Table
from pages.ui.server import scheduler
from pages.ui.server.cache import RESULTS, Cache, size_of
from pages.ui.server.reading import Reading

BYTES_PER_CELL = 9  # while a table is being prepared
BYTES_PER_TEXT_BYTE = 10  # while its words are being counted


@dataclass(eq=False)
class Upload:
    name: str
    data: bytes
    reading: Reading = field(default_factory=Reading)
    words: dict[str, str] = field(default_factory=dict)  # the texts behind the digests in `reading`
    sheets: tuple[str, ...] = ()  # kept from an earlier reading, in case this one fails
    grid: Grid | None = None
    table: Table | None = None
    cache: Cache = field(default_factory=lambda: Cache(RESULTS))
    _prepared: tuple[Preparation, Dataset] | None = None
    _scored: tuple[str, pd.DataFrame] | None = None  # with the model that did it
    _table_size: int = 0
    _prepared_size: int = 0

    @property
    def size(self) -> float:
        return len(self.data) + self._table_size + self._prepared_size + self.cache.used

    def __post_init__(self) -> None:
        scheduler.upload_bytes.count_in(self)  # its bytes count from now on, also while it waits for its turn

    def identity(self) -> Hashable:
        """Equal for the same table of the same file, however often it is added."""
        table = self.table or self.read()
        return hashlib.sha256(self.data).digest(), table.reading.get("sheet"), *table.cells.columns

    def read_as(self, reading: Reading) -> "Upload":
        return Upload(self.name, self.data, reading, self.words, self.sheets)

    def answered(self, options: Mapping[str, Any]) -> "Upload":
        """The same file, to be read with these options of `read_table` too."""
        names = list(self.grid.cells.columns) if self.grid else []
        other = self.read_as(self.reading.answered(options, names, self.words))
        if other.reading.grid_options() == self.reading.grid_options():
            other.grid = self.grid
        return other

    def read(self) -> Table:
        with scheduler.loading_uploads.turn():
            grid = self.grid or self._read_grid(read_grid)
            corrections = self.reading.corrections(grid.cells, self.words)
            self.table = table_of(grid, columns=corrections, **self.reading.options("decimal", "day_first"))
            self._table_size = size_of(grid.cells) + size_of(self.table.frame)
            pa.default_memory_pool().release_unused()
        return self.table

    def scored(self, model: Predictor) -> tuple[Grid, pd.DataFrame]:
        """Its cells, and the model's predictions for them."""
        identity = model_to_json(model)
        if self.grid and self._scored and self._scored[0] == identity:
            return self.grid, self._scored[1]
        with scheduler.loading_uploads.turn():
            grid = self._read_grid(model.grid)
            self._scored = identity, model.predict(grid.cells)
            self._table_size += size_of(self._scored[1])
        return grid, self._scored[1]

    def _read_grid(self, read: Callable[..., Grid]) -> Grid:
        try:
            scheduler.upload_bytes.admit(_needed_to_read(self.data))
        except DataError:
            self.data = b""
            raise
        self.grid = read(self.data, **self.reading.grid_options())
        self.sheets, self._table_size = self.grid.sheets, size_of(self.grid.cells)
        return self.grid

    def dataset(self, preparation: Preparation) -> Dataset:
        """Only the latest is kept: one may be as large as the limits allow."""
        if (prepared := self._prepared) and prepared[0] == preparation:
            return prepared[1]
        table = self.table or self.read()
        with scheduler.loading_uploads.turn():
            self._prepared = prepared = None
            self._prepared_size = 0
            if text := feature_names(table, preparation)[1]:
                scheduler.upload_bytes.admit(_capped(BYTES_PER_TEXT_BYTE * size_of(table.frame[text])))
            dataset = prepare(table, preparation, admit=_admit_cells)
            self._prepared, self._prepared_size = (preparation, dataset), size_of(dataset)
        return dataset


def _needed_to_read(data: bytes) -> float:
    """A forecast of the peak, in bytes."""
    is_compressed = data.startswith((b"PK", b"PAR1"))
    growth = 25 if is_compressed else 6
    return _capped(growth * len(data))


def _capped(forecast: float) -> float:
    """So that an idle server tries any file that it has accepted."""
    return min(forecast, 0.7 * scheduler.upload_bytes.limit)


def _admit_cells(cells: int) -> None:
    scheduler.upload_bytes.admit(BYTES_PER_CELL * cells)
