"""The `lrcore` command: open the dashboard, passing any flags on to `streamlit run`."""

import runpy
import sys
from pathlib import Path


def main() -> None:
    package = Path(__file__).parent
    installed = package / "dashboard" / "app.py"
    app = installed if installed.exists() else package.parent / "app.py"  # an editable install runs the checkout's
    sys.argv = ["streamlit", "run", str(app), *sys.argv[1:]]
    runpy.run_module("streamlit", run_name="__main__")
