import re
from pathlib import Path

from lrcore import limits
from lrcore.experiment import SETTINGS
from pages.ui.lessons.catalogue import LESSONS
from pages.ui.session.view import CHOICES

DOCS = Path(__file__).parents[1] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def test_the_python_examples_run():
    examples, names = re.findall(r"```python\n(.*?)```", page("python.md"), re.DOTALL), {}
    for example in examples:
        exec(example, names)
    assert len(examples) == 11


def test_every_setting_limit_and_lesson_is_documented():
    assert [name for name in SETTINGS if f"`{name}`" not in page("python.md")] == []
    assert [name for name in CHOICES if not re.search(f"`{name}[`=]", page("pages.md"))] == []
    assert [slug for slug in LESSONS if f"`{slug}`" not in page("workshop.md")] == []
    fixed = "POINTS", "CASES", "NAMED_TERMS"  # no host can change these
    assert all(f" {getattr(limits, name):,}" in page("data.md") + page("pages.md") for name in fixed)
    bounds = {name: value for name, value in vars(limits).items() if name.isupper() and name not in fixed}
    assert [name for name, value in bounds.items() if f"| `{name}` | {value:,} |" not in page("data.md")] == []
