"""The pages that a visitor can be on."""

from pathlib import Path

NAME = "Logistic regression lab"
HOME = "playground"
PAGES = {
    HOME: ("Playground", "play_circle"),
    "compare": ("Compare", "compare_arrows"),
    "steps": ("Step by step", "function"),
    "data": ("Data", "table"),
    "evaluate": ("Evaluate", "fact_check"),
    "lessons": ("Lessons", "school"),
}


def script(page: str) -> Path:
    return Path(__file__).parents[2] / f"{page}.py"


def url_path(page: str) -> str:
    return "" if page == HOME else page


def page_at(path: str) -> str:
    return path if path in PAGES else HOME
