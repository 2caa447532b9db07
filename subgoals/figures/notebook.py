"""Notebook outputs that nbval can check.

nbval skips images, and sees only the ends of a long DataFrame. So a figure is shown with a digest
of its data as its text form, and a table is shown whole.
"""

import hashlib
import io
from collections.abc import Iterator
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

_MACHINE_DEPENDENT = "machine-dependent"


def about(value: float, spec: str = ".3g") -> str:
    """Write a number that depends on the machine, such as a time. nbval ignores what follows ≈."""
    return f"≈{value:{spec}}"


def machine_dependent(axes: Axes) -> None:
    """Keep the data of these axes, but not their labels, out of the figure's digest."""
    axes.set_gid(_MACHINE_DEPENDENT)


def _contents(axes: Axes) -> Iterator[Any]:
    yield from (axes.get_title("left"), axes.get_title(), axes.get_xlabel(), axes.get_ylabel())
    if legend := axes.get_legend():
        yield from (text.get_text() for text in legend.get_texts())
    if axes.get_gid() == _MACHINE_DEPENDENT:
        return
    for axis in axes.xaxis, axes.yaxis:
        if isinstance(axis.get_major_locator(), FixedLocator):
            yield from (label.get_text() for label in axis.get_ticklabels())
    yield from (line.get_xydata() for line in axes.lines)
    yield from (image.get_array() for image in axes.images)
    for text in axes.texts:
        yield from (text.get_text(), text.get_position(), getattr(text, "xy", ()))
    for patch in axes.patches:
        # An arrow's outline is laid out in pixels, so only shapes in data space count.
        if patch.get_data_transform() == axes.transData:
            yield patch.get_patch_transform().transform(patch.get_path().vertices)
    for collection in axes.collections:
        yield from (collection.get_offsets(), getattr(collection, "U", ()))
        yield from (getattr(collection, "V", ()), collection.get_array())
        yield from (path.vertices for path in collection.get_paths())


def digest(figure: Figure) -> str:
    """A hash of a figure's labels and of its data, rounded to four decimals."""
    sha = hashlib.sha256("".join(text.get_text() for text in figure.texts).encode())
    for axes in figure.axes:
        for item in _contents(axes):
            if isinstance(item, str):
                sha.update(item.encode())
            elif item is not None:
                values: np.ndarray = np.ma.filled(np.ma.asarray(item, dtype=float), np.nan)
                # Rounding twice settles ties alike everywhere; adding zero turns -0.0 into 0.0.
                sha.update(str((values.round(9).round(4) + 0.0).tolist()).encode())
    return sha.hexdigest()[:16]


def show(figure: Figure) -> None:
    """Display a figure, with its digest as its text form."""
    text = f"<Figure {digest(figure)}>"
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110, bbox_inches="tight", metadata={"Software": None})
    plt.close(figure)
    display({"image/png": png.getvalue(), "text/plain": text}, raw=True)


def table(frame: pd.DataFrame, decimals: int = 2) -> None:
    """Display every row of a table, without its index."""
    html = frame.to_html(index=False, border=0, na_rep="", float_format=f"{{:.{decimals}f}}".format)
    compact = "".join(line.strip() for line in html.splitlines()).replace("</tr>", "</tr>\n")
    display({"text/html": compact, "text/plain": f"<Table of {len(frame)} rows>"}, raw=True)


def quote(**values: object) -> None:
    """Store values for the ``{glue:text}`` role, which puts a computed number in a sentence."""
    prefix = "application/papermill.record/"
    for name, value in values.items():
        display(
            # The role evaluates what it is given, and would turn a bare +0.10 into 0.1.
            {f"{prefix}text/plain": repr(str(value))},
            metadata={"scrapbook": {"name": name, "mime_prefix": prefix}},
            raw=True,
        )
