"""The dashboard under AppTest, which is quick but sees only the server's side."""

import orjson
from streamlit.testing.v1 import AppTest

from tests.browser.harness import ROOT


def opened(page="playground", **query):
    app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
    app.query_params.update(query)
    return app.switch_page(f"pages/{page}.py").run()


def visit(app):
    return app.session_state["visit"]


def key(app, name):
    return visit(app).keys[name]


def scenes(app):
    return [orjson.loads(element.proto.bytes) for element in app.get("bidi_component") if element.proto.bytes]


def words(app):
    kinds = "markdown", "caption", "info", "warning", "success", "error"
    texts = [element.value for kind in kinds for element in app.get(kind)]
    return " ".join(texts + [element.proto.body for element in app.get("html")])
