"""The book's one figure style. Every figure carries a description of what it shows.

Figures are drawn on white in both of the site's themes, so that "the black line" and "darker is
larger" mean the same to every reader. Nothing here touches pyplot or ``matplotlib.rcParams``.
"""

from __future__ import annotations

import base64
import html
import io
from typing import Any

try:
    import matplotlib
    import matplotlib.axes
    import matplotlib.figure
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.legend import Legend
    from matplotlib.text import Text
    from matplotlib.ticker import NullLocator
    from PIL import Image
except ImportError as error:
    raise ImportError(
        'lsvi.plots needs Matplotlib: run `pip install matplotlib`, or `pip install ".[plots]"` '
        "in a clone of the repository"
    ) from error

__all__ = ["COLORS", "DIVERGING", "GREY", "INK", "SEQUENTIAL", "Figure", "subplots"]

#: Blue, vermilion, green, purple, orange and sky blue, from the Okabe–Ito palette.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
#: For reference lines and whatever should recede.
GREY = "#7A7F87"
#: For text, and for the truth against which estimates are drawn.
INK = "#1F2328"
#: The colour map for magnitudes: dark purple is low, yellow is high.
SEQUENTIAL = "viridis"
#: The colour map for signed values: red is negative, blue is positive. Centre it on zero.
DIVERGING = "RdBu"

_WIDTH = 6.0  # inches: narrow, so that 10-point labels can still be read on a phone
_DPI = 200
_SCREEN_DPI = 108


class _Axes(matplotlib.axes.Axes):
    """Axes whose titles and legends, which are made after `subplots` returns, keep the style."""

    def set_title(self, label: str, *args: Any, **kwargs: Any) -> Text:
        if not args and not {"fontsize", "size", "fontdict"} & kwargs.keys():
            kwargs["fontsize"] = 10.5
        return super().set_title(label, *args, **kwargs)

    def legend(self, *args: Any, **kwargs: Any) -> Legend:
        style = {"fontsize": 9, "edgecolor": "none", "framealpha": 0.85, "handlelength": 1.6}
        return super().legend(*args, **style | kwargs)


class Figure(matplotlib.figure.Figure):
    """A Matplotlib figure that displays itself in a notebook, with `alt` as its alt text."""

    alt: str = ""

    def draw(self, renderer: Any) -> None:
        """Draw, less the minor ticks of long logarithmic axes: they crowd, and draw slowly."""
        for axis in (axis for ax in self.axes for axis in (ax.xaxis, ax.yaxis)):
            low, high = sorted(axis.get_view_interval())
            if axis.get_scale() == "log" and axis.isDefault_minloc and high > 1000 * low:
                axis.set_minor_locator(NullLocator())
        super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """Save as Matplotlib does, but with TrueType fonts: many publishers refuse Type 3."""
        with matplotlib.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42}):
            super().savefig(*args, **kwargs)

    def __repr__(self) -> str:
        return f"[Figure: run this cell to draw it. {self.alt}]"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        png = _png(self)
        return {"text/html": _img(self, png), "image/png": png, "text/plain": repr(self)}


def subplots(
    nrows: int = 1, ncols: int = 1, *, alt: str, height: float = 3.0, **kw: Any
) -> tuple[Figure, Any]:
    """Return a figure six inches wide and its axes, as ``matplotlib.pyplot.subplots`` does.

    End a cell with the figure to display it.

    Args:
        nrows: Rows of panels.
        ncols: Columns of panels. More than two are hard to read on a phone.
        alt: What the figure shows, for a reader who cannot see it. ``fig.alt`` may be set again
            once the numbers are known.
        height: The height of the whole figure, in inches.
        **kw: Passed to ``Figure.subplots``: ``sharex``, ``width_ratios`` and so on.

    >>> fig, ax = subplots(alt="The squares of 0, 1 and 2 rise.")
    >>> lines = ax.plot([0, 1, 4])
    >>> fig.alt
    'The squares of 0, 1 and 2 rise.'
    """
    if not isinstance(alt, str) or not alt.strip():
        raise ValueError(f"alt must be a sentence that says what the figure shows, not {alt!r}")
    if not 0 < height <= 20:
        raise ValueError(f"height is in inches and must lie in (0, 20], not {height!r}")
    figure = Figure(figsize=(_WIDTH, height), layout="constrained", facecolor="white")
    figure.alt = " ".join(alt.split())
    subplot_kw = dict(kw.pop("subplot_kw", None) or {})
    if not {"projection", "polar", "axes_class"} & subplot_kw.keys():
        subplot_kw["axes_class"] = _Axes
    axes = figure.subplots(nrows, ncols, subplot_kw=subplot_kw, **kw)
    for ax in figure.axes:
        ax.set_facecolor("white")
        ax.set_prop_cycle(color=COLORS)
        ax.set_axisbelow(True)
        ax.tick_params(which="both", color=GREY, labelcolor=INK, labelsize=9, grid_color="#E3E5E8")
        ax.xaxis.label.set_color(INK)
        ax.yaxis.label.set_color(INK)
        for side, spine in ax.spines.items():
            spine.set(color=GREY, visible=side not in ("top", "right"))
    return figure, axes


def _pixels(figure: Figure) -> Image.Image:
    """Draw the figure once. ``savefig`` would draw it twice, and encode it too."""
    canvas, dpi = figure.canvas, figure.get_dpi()
    try:
        figure.set_dpi(_DPI)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    finally:
        figure.set_dpi(dpi)
        figure.set_canvas(canvas)
    return Image.frombuffer("RGBA", size, pixels).convert("RGB")


def _png(figure: Figure) -> str:
    """Return the figure as a base-64 PNG. A palette makes it a third of the size."""
    image, packed = _pixels(figure), io.BytesIO()
    # Octree is fast, and good for lines. It bands a colour map, which median cut does not.
    smooth = any(ax.images or ax.get_label() == "<colorbar>" for ax in figure.axes)
    image = image.quantize(256, Image.Quantize.MEDIANCUT if smooth else Image.Quantize.FASTOCTREE)
    palette = image.getpalette() or []
    for i in range(0, len(palette), 3):  # quantising greys the paper slightly
        if min(palette[i : i + 3]) >= 252:
            palette[i : i + 3] = [255, 255, 255]
    image.putpalette(palette)
    image.save(packed, format="png", dpi=(_DPI, _DPI))
    return base64.b64encode(packed.getvalue()).decode("ascii")


def _img(figure: Figure, png: str) -> str:
    """Return the HTML element that shows `png`, a rendering of `figure`."""
    width, height = (round(inches * _SCREEN_DPI) for inches in figure.get_size_inches())
    return (
        f'<img class="lsvi-figure" alt="{html.escape(figure.alt)}" width="{width}" '
        f'height="{height}" style="max-width:100%;height:auto" src="data:image/png;base64,{png}">'
    )
