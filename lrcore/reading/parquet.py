"""Parquet files. Their columns are typed already, and they have no lines to set aside."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lrcore import limits
from lrcore.errors import DataError
from lrcore.reading.layout_notes import BinaryColumn, NestedColumn
from lrcore.reading.notes import Note


def parquet_columns(data: bytes, notes: list[Note]) -> tuple[list[str], list[pd.Series | pa.ChunkedArray]]:
    try:
        meta = pq.read_metadata(pa.BufferReader(data))
        limits.require(meta.num_columns, limits.COLUMNS, "columns")
        groups = [meta.row_group(i) for i in range(meta.num_row_groups)]
        limits.require(sum(group.num_rows for group in groups) * meta.num_columns, limits.CELLS, "cells")
        _require_room(sum(group.total_byte_size for group in groups))
        fields = [f for f in meta.schema.to_arrow_schema() if not f.name.startswith("__index_level_")]
        flat = []
        for field in fields:
            if pa.types.is_nested(field.type):
                notes.append(NestedColumn(field.name))
            elif _is_binary(field.type):
                notes.append(BinaryColumn(field.name))
            else:
                flat.append(field.name)
        # As dictionaries, a long text that repeats is measured before it is written out.
        table = pq.ParquetFile(pa.BufferReader(data), read_dictionary=flat).read(columns=flat, use_threads=False)
        _require_room(sum(map(_text_bytes, table.columns)))
        if not table.num_rows or not flat:
            raise DataError("The file has no rows of data.")
        table.validate(full=True)
        return table.column_names, [_cells(column) for column in table.columns]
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


def _is_binary(kind: pa.DataType) -> bool:
    if isinstance(kind, pa.BaseExtensionType):  # such as a UUID
        return pa.types.is_nested(kind.storage_type) or _is_binary(kind.storage_type)
    if pa.types.is_dictionary(kind):
        return _is_binary(kind.value_type)
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(kind)


def _cells(column: pa.ChunkedArray) -> pd.Series | pa.ChunkedArray:
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(pa.timestamp("us"), safe=False).to_pandas()
    if pa.types.is_integer(kind):
        return pd.Series(column.to_numpy())  # floats, if some are missing
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return pd.Series(column.cast(pa.float64(), safe=False).to_numpy())
    if pa.types.is_boolean(kind):
        return pc.if_else(column, "True", "False").fill_null("")
    return column.cast(pa.string()).fill_null("")
