"""Headline numbers, and short tables of them, as HTML."""

import html

import pandas as pd


def tiles(tiles: list[tuple[str, str, str]]) -> str:
    cells = (
        "<div><span>{}</span><strong>{}</strong><span>{}</span></div>".format(*map(html.escape, tile)) for tile in tiles
    )
    return f'<div class="tiles">{"".join(cells)}</div>'


def table(frame: pd.DataFrame) -> str:
    """Each cell carries its column's name, for a screen so narrow that a row becomes a card."""
    names = [html.escape(str(name)) for name in frame]
    head = "".join(f"<th>{name}</th>" for name in names)
    rows = (
        "".join(f'<td data-name="{name}">{html.escape(str(cell))}</td>' for name, cell in zip(names, row, strict=True))
        for row in frame.itertuples(index=False)
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<div class="table"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def sums(lines: list[tuple[str, str]]) -> str:
    """Each is what it is about, and its arithmetic."""
    rows = (f"<dt>{html.escape(about)}</dt><dd>{html.escape(working)}</dd>" for about, working in lines)
    return f'<dl class="sums">{"".join(rows)}</dl>'
