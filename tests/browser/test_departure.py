"""An upload is freed soon after its visitor has gone, though nobody else comes or goes."""

import os
import sys
import time

from playwright.sync_api import expect

from tests.browser.harness import server, upload, visit

# The real server, with a thread that writes down how many uploads are alive.
WATCHED = """
import sys, threading, time, pathlib
from streamlit.web.cli import main

def watch(note):
    while True:
        # The module is there before it has finished loading. Without the budget, no count is ever written.
        if budget := getattr(sys.modules.get("pages.ui.server.scheduler"), "upload_bytes", None):
            note.with_suffix(".new").write_text(str(len(budget.holders())))
            note.with_suffix(".new").replace(note)
        time.sleep(0.1)

threading.Thread(target=watch, args=[pathlib.Path(sys.argv.pop(1))], daemon=True).start()
main()
"""


def test_the_first_visitors_upload_is_freed_on_a_quiet_server(browser, tmp_path):
    note, env = tmp_path / "alive", os.environ | {"STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1"}
    with server([sys.executable, "-c", WATCHED, note, "run", "app.py"], env=env) as (address, _):
        page = browser.new_page()
        page.goto(f"{address}/data")
        upload(page, b"x,y\n" + b"".join(b"%d,%d\n" % (i, i % 3 == 0) for i in range(60)))
        expect(page.get_by_text("60 rows read")).to_be_visible()
        for title in "Playground", "Compare", "Step by step", "Evaluate":
            visit(page, title)
        assert int(note.read_text()) > 0
        page.close()

        deadline = time.monotonic() + 40
        while note.read_text() != "0":
            assert time.monotonic() < deadline, "the upload is still in memory"
            time.sleep(0.2)
