"""CSV that Excel opens rightly, and in which no text becomes a formula."""

import pandas as pd

_FORMULA = r"^(\s*[=+\-@＝＋－＠]|[\t\r])"
_SIGNED_NUMBER = r" *[-+][\d.,]+([eE][-+]?\d+)? ?%?$"  # no formula, and it must stay as it came


def to_csv(frame: pd.DataFrame) -> bytes:
    """The byte order mark tells Excel that the text is UTF-8, and a leading apostrophe that a cell is text."""
    safe = pd.DataFrame({place: _as_text(frame.iloc[:, place]) for place in range(frame.shape[1])})
    header = _as_text(pd.Series(list(map(str, frame.columns)))).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def _as_text(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "iufbM":
        return column
    texts = column.astype("str")
    return texts.where(texts.str.match(_SIGNED_NUMBER), texts.str.replace(_FORMULA, r"'\1", regex=True))
