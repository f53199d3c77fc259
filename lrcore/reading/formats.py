"""Tell a file's format by its first bytes, and refuse by name those that are not read."""

import re

from lrcore.errors import DataError

SEARCHED_BYTES = 100_000  # an ARFF file can open with pages of comments

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive (xlsx, ods), and xls
_OTHER_FORMATS = {
    "an ARFF file": re.compile(rb"(?i)(\xef\xbb\xbf)?(\s|%[^\n]*\n)*@relation\s"),
    "an SPSS file": re.compile(rb"\$FL[23]@\(#\)"),
    "a Stata file": re.compile(rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00"),
    "a SAS file": re.compile(rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB"),
    "an R data file": re.compile(rb"(RD[XA][23]\n)?X\n\x00\x00\x00[\x02\x03]"),
    "an Arrow or Feather file": re.compile(rb"ARROW1\x00"),
    "an SQLite database": re.compile(rb"SQLite format 3\x00"),
    "a compressed file, such as .gz or R's .rds": re.compile(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ"),
}


def is_parquet(data: bytes) -> bool:
    # PAR1 could also be the name of a first column, but then no control character follows it.
    return data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"\x00PAR1"))


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOK_STARTS)


def refuse_other_formats(data: bytes) -> None:
    for name, start in _OTHER_FORMATS.items():
        if start.match(data, 0, SEARCHED_BYTES):
            raise DataError(f"This is {name}, which cannot be read here. Save the table as CSV, xlsx or Parquet.")
