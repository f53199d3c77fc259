"""The player and one run in a single HTML page, for a file or a notebook. It needs no server and no network."""

import base64
import gzip
import json
import re
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import Path

from lrcore import limits
from lrcore.display import description
from lrcore.display.figures.style import to_json
from lrcore.display.player import scenes
from lrcore.grammar import counted, listed
from lrcore.optim.train import Optimum, find_optimum
from lrcore.run import Run

_HERE = Path(__file__).parent
FRAME_HEIGHT = 640  # pixels, until the page has measured itself


def page(run: Run, picture: str = "boundary", optimum: Optimum | None = None) -> str:
    optimum = optimum or find_optimum(run.objective, limits.SECONDS / 4)
    scene = to_json(scenes.standalone(run, picture, optimum))
    title = escape(_title(run))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{_styles()}</style>
<header><h1>{title}</h1><p>{escape(_about(run, optimum))}</p></header>
<main><noscript>The player needs JavaScript.</noscript></main>
<script type="text/plain" id="scene">{_packed(scene)}</script>
<script type="text/plain" id="plotly">{_plotly()}</script>
<script type="importmap">{_import_map()}</script>
<script type="module">{_module(_HERE / "offline.js")}</script>
</html>
"""


def frame(run: Run) -> str:
    """The page in a frame, so that a notebook's styles, keys and other players do not reach it."""
    style = f"display: block; width: 100%; height: {FRAME_HEIGHT}px; border: 0"
    return f'<iframe title="{escape(_title(run))}" style="{style}" srcdoc="{escape(page(run))}"></iframe>'


def _title(run: Run) -> str:
    return f"Logistic regression for {run.dataset.target}"


def _about(run: Run, optimum: Optimum) -> str:
    dataset = run.dataset
    features, rows = listed(dataset.terms.sources), counted(dataset.train.cases.total, dataset.unit)
    return f"Learned from {features}, on {rows}. {description.training(run, optimum)}"


def _styles() -> str:
    sheets = [_HERE / "offline.css", *sorted(_HERE.glob("static/*.css"))]
    return "\n".join(sheet.read_text(encoding="utf-8") for sheet in sheets)


def _import_map() -> str:
    """Gives each of the player's modules an address that holds its source."""
    addresses = {
        f"player/{path.name}": f"data:text/javascript;base64,{base64.b64encode(_module(path).encode()).decode()}"
        for path in sorted(_HERE.glob("static/*.js"))
    }
    return json.dumps({"imports": addresses})


def _module(path: Path) -> str:
    """A module without a folder cannot import "./name.js", so it asks the import map for "player/name.js"."""
    return re.sub(r'"\./([\w.-]+\.js)"', r'"player/\1"', path.read_text(encoding="utf-8"))


@cache
def _plotly() -> str:
    return _packed((files("plotly") / "package_data" / "plotly.min.js").read_bytes())


def _packed(content: bytes) -> str:
    """Less than half the size, and in letters that cannot end a script element, whatever users' text it holds."""
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
