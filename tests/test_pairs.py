"""What nbval does not check: it passes a notebook that is stale, or was never executed."""

from pathlib import Path

import jupytext
import pytest

BOOK = Path(__file__).parents[1] / "book"
TEXTS = {path.stem for path in BOOK.glob("*.md") if "{code-cell}" in path.read_text()}
CHAPTERS = sorted(TEXTS | {path.stem for path in BOOK.glob("*.ipynb")})


def cells(name):
    return jupytext.read(BOOK / name).cells


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_pair_is_in_step(chapter):
    text, notebook = (
        [(c.cell_type, c.source, c.metadata.get("tags"), c.metadata.get("mystnb")) for c in pair]
        for pair in (cells(f"{chapter}.md"), cells(f"{chapter}.ipynb"))
    )
    assert text == notebook, "run `make outputs`"


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_the_notebook_was_executed(chapter):
    counts = [c.execution_count for c in cells(f"{chapter}.ipynb") if c.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1)), "run `make outputs`"
