"""Parquet files. Their columns are typed already; only text still needs reading."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lrcore import limits
from lrcore.errors import DataError
from lrcore.reading.notes import InfiniteValues, NestedColumn, Note
from lrcore.reading.numbers import whole_if_possible


def parquet_columns(data: bytes, notes: list[Note]) -> tuple[list[str], list[pd.Series | pa.ChunkedArray]]:
    try:
        meta = pq.read_metadata(pa.BufferReader(data))
        limits.require(meta.num_columns, limits.COLUMNS, "columns")
        groups = [meta.row_group(i) for i in range(meta.num_row_groups)]
        limits.require(sum(group.num_rows for group in groups) * meta.num_columns, limits.CELLS, "cells")
        _require_room(sum(group.total_byte_size for group in groups))
        fields = [f for f in meta.schema.to_arrow_schema() if not f.name.startswith("__index_level_")]
        notes.extend(NestedColumn(f.name) for f in fields if pa.types.is_nested(f.type))
        flat = [f.name for f in fields if not pa.types.is_nested(f.type)]
        # As dictionaries, a long text that repeats is measured before it is written out.
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=flat).read(columns=flat, use_threads=False)
        _require_room(sum(map(_text_bytes, table.columns)))
        if not table.num_rows or not flat:
            raise DataError("The file has no rows of data.")
        table.validate(full=True)
        return table.column_names, [
            _converted(name, column, notes) for name, column in zip(table.column_names, table.columns, strict=True)
        ]
    except DataError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise DataError("This Parquet file cannot be opened: it is cut off or damaged.") from error


def _require_room(size: int) -> None:
    limits.require(limits.megabytes(size), limits.UNPACKED_MB, "MB once unpacked")


def _text_bytes(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return 0
    lengths = (pc.binary_length(c.dictionary.cast(pa.string())).take(c.indices) for c in column.chunks)
    return sum(pc.sum(length).as_py() or 0 for length in lengths)


def _converted(name: str, column: pa.ChunkedArray, notes: list[Note]) -> pd.Series | pa.ChunkedArray:
    if pa.types.is_timestamp(column.type) or pa.types.is_date(column.type):
        return column.cast(pa.timestamp("us"), safe=False).to_pandas()
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        values = column.cast(pa.float64(), safe=False).to_numpy()
        if (infinite := np.isinf(values)).any():
            notes.append(InfiniteValues(name, first_row=int(infinite.argmax()) + 1))
        return whole_if_possible(np.where(infinite, np.nan, values))
    return column.cast(pa.string())
