"""Render figures in one shared style, to files whose bytes are the same on every run."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from camstudy.analysis.glyphs import supply_fonts

NO_FONT = "Boxes are letters that no installed font has.\nInstall one, such as Noto Sans CJK."
WIDTH_IN = 6.5
LIMIT_PANELS = 24
INK = "#222222"
FAINT = "#8a8a8a"
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""
MARKERS = "osD^vPX"

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.edgecolor": INK,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e6e6e6",
    "grid.linewidth": 0.6,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "figure.titlesize": 10,
    "figure.labelsize": 9,
    "pdf.fonttype": 42,
    "svg.hashsalt": "camstudy",
    "savefig.dpi": 150,
}
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def render(
    draw: Callable[[Any], object], formats: Sequence[str], simulated: bool
) -> dict[str, bytes]:
    """Draw on a new figure and save it in each format. Text is never read as mathematics."""
    from matplotlib import style
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    look = _STYLE | {"axes.prop_cycle": cycler(color=COLOURS)}
    with style.context(["default", look]), warnings.catch_warnings(), _lean_fonts():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(WIDTH_IN, 3.2), layout="constrained")
        draw(figure)
        remarks = ["Simulated data"] * simulated
        if supply_fonts(figure):
            remarks.insert(0, NO_FONT)
        if remarks:
            _stamp(figure, "\n".join(remarks))
        _lay_out(figure)
        files = {}
        for suffix in formats:
            file = io.BytesIO()
            figure.savefig(file, format=suffix, metadata=_UNDATED.get(suffix))
            files[suffix] = file.getvalue()
        return files


@contextmanager
def _lean_fonts() -> Iterator[None]:
    """Embed fonts without their rules for placing glyphs, which a PDF reader never uses.

    Trimming those tables is half the cost of a PDF file, and matplotlib has no setting for it.
    """
    from fontTools.subset import Options

    usual = Options().drop_tables
    Options._drop_tables_default = [*usual, "GDEF", "GPOS", "GSUB", "MATH", "kern"]
    try:
        yield
    finally:
        Options._drop_tables_default = usual


def _lay_out(figure: Any) -> None:
    """Place the axes once for all formats. With an engine set, every save draws twice."""
    from matplotlib.backends.backend_svg import FigureCanvasSVG

    if figure.axes and (engine := figure.get_layout_engine()):
        FigureCanvasSVG(figure)
        figure.set_dpi(72)  # The unit in which that canvas measures text.
        engine.execute(figure)
        figure.set_layout_engine(None)


def _stamp(figure: Any, text: str) -> None:
    width_in, height_in = figure.get_size_inches()
    room_in = 0.16 * len(text.splitlines())
    figure.set_size_inches(width_in, height_in + room_in)
    margin = room_in / (height_in + room_in)
    if (engine := figure.get_layout_engine()) and "rect" in engine.get():
        engine.set(rect=(0, margin, 1, 1 - margin))
    figure.text(0.995, 0.04 / (height_in + room_in), text, ha="right", size=8, color=COLOURS[1])


def wrapped(text: str, width: int, lines: int = 3) -> str:
    """A label broken into lines, and cut short if it is very long."""
    return "\n".join(textwrap.wrap(text, width, max_lines=lines, placeholder=" …"))


def panels(figure: Any, count: int, size_in: tuple[float, float], **shared: Any) -> list[Any]:
    """Resize the figure and return a grid of ``count`` axes, each about ``size_in`` inches."""
    most = max(1, int((WIDTH_IN + 0.8) // size_in[0]))
    down = -(-count // most)
    across = -(-count // down)
    figure.set_size_inches(across * size_in[0] + 0.6, down * size_in[1] + 0.2)
    axes = list(figure.subplots(down, across, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


def name_ticks(ax: Any, names: Sequence[str], width_in: float) -> None:
    """Label the places 0, 1, ... along an axis: wrapped where that fits, or else slanted."""
    letters = max(3, int(13 * width_in / len(names)))
    if max((len(word) for name in names for word in name.split()), default=0) <= letters:
        ax.set_xticks(range(len(names)), [wrapped(name, letters, 4) for name in names])
    else:
        slanted = [wrapped(name, 26, 1) for name in names]
        ax.set_xticks(range(len(names)), slanted, rotation=35, ha="right", rotation_mode="anchor")
