"""The `lrcore` command, installed outside the checkout."""

import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.harness import ROOT, server


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_command_opens_the_same_dashboard(open_page, tmp_path, source):
    pip, site = [sys.executable, "-m", "pip", "--quiet"], tmp_path / "site"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
    elif not (ROOT / ".git").exists():
        pytest.skip("This copy is not a git checkout")
    wanted = next(tmp_path.glob("*.whl"), f"git+{ROOT.as_uri()}")
    subprocess.run([*pip, "install", "--no-deps", "--target", site, wanted], check=True)
    assert not {"app.py", "pages"} & {path.name for path in site.iterdir()}

    with server([site / "bin" / "lrcore"], tmp_path, os.environ | {"PYTHONPATH": str(site)}) as (address, _):
        page = open_page(f"{address}/compare?dataset=moons")
        expect(page.locator(".lr-play")).to_have_css(
            "background-color", "rgb(0, 105, 168)"
        )  # from the bundled settings
        page.close()
