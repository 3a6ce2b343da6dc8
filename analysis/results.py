"""What an analysis gives back. Numbers stay unrounded until they are shown."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from camstudy.analysis.canvas import render
from camstudy.analysis.tables import Row, Table, in_notebook


@dataclass
class Figure:
    """A figure of a result, drawn only when it is rendered or shown in a notebook.

    Parameters
    ----------
    name
        Unique within its result, and usable as a file name.
    caption
        Plain text that says what the figure shows.
    draw
        A function that fills an empty ``matplotlib.figure.Figure``, and may resize it.
    simulated
        Whether to stamp the figure "Simulated data". ``Analysis.apply`` sets it.

    Examples
    --------
    >>> figure = Figure("trend", "Scores by block.", lambda fig: fig.subplots().plot([1, 3, 4]))
    >>> figure.render("pdf")["pdf"][:4]
    b'%PDF'
    """

    name: str
    caption: str
    draw: Callable[[Any], object]
    simulated: bool = False

    def render(self, *formats: str) -> dict[str, bytes]:
        """Return the file's bytes in each format given: ``svg``, ``pdf`` or ``png``."""
        return render(self.draw, formats, self.simulated)

    def _repr_html_(self) -> str:
        png = base64.b64encode(self.render("png")["png"]).decode()
        image = Markup('<img src="data:image/png;base64,{}" alt="{}" style="max-height: 36em">')
        return in_notebook("", image.format(png, self.caption), self.caption)


class TooLarge(Figure):
    """A placeholder for a figure too large to draw. ``Analysis.apply`` makes it a statement."""

    def __init__(self, name: str, limit: str) -> None:
        advice = "`where` can narrow the analysis."
        super().__init__(name, f"No figure, since it would have more than {limit}; {advice}", id)


@dataclass
class Result:
    """The tables, sentences and figures of one analysis. It shows itself in a notebook.

    Parameters
    ----------
    tables, figures
        In the order in which they are shown.
    sentences
        The findings in APA style, as plain text.
    statements
        What could not be computed and why, and anything else that the reader must know.
    title, kind, simulated
        The heading, the kind of analysis, and whether the data were simulated.
        ``Analysis.apply`` fills them in.
    warnings
        Reasons to doubt the result. ``Analysis.apply`` copies them into the first table's note.
        The report shows them above the tables, and commands print them on standard error.
    methods
        What the data called for beyond the plan, as sentences for the report's methods section.

    Examples
    --------
    >>> result = Result([Table("counts", [{"trials": 40}])], sentences=["There were 40 trials."])
    >>> result.table("counts").rows
    [{'trials': 40}]
    """

    tables: list[Table] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    title: str = ""
    kind: str = ""
    simulated: bool = False
    warnings: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)

    def table(self, name: str) -> Table:
        """The table with this name."""
        return {table.name: table for table in self.tables}[name]

    def families(self) -> dict[str, dict[str, float | None]]:
        """Corrected p-values by family and test; None where the data allow no test."""
        found: dict[str, dict[str, float | None]] = {}
        for table in self.tables:
            keys = [key for key in table.keys if key not in table.hidden]
            for row in table.rows:
                if "p_corrected" in row and (name := row.get("family", table.name)):
                    family = found.setdefault(name, {})
                    family[row_name(row, keys) or table.name] = row["p_corrected"]
        return found

    def as_data(self) -> dict[str, Any]:
        """Everything but the figures, unrounded, as plain data."""
        return {
            "kind": self.kind,
            "title": self.title,
            "simulated": self.simulated,
            "tables": {table.name: table.as_data() for table in self.tables},
            "sentences": self.sentences,
            "statements": self.statements,
            "warnings": self.warnings,
            "methods": self.methods,
        }

    def _repr_html_(self) -> str:
        title = f"{self.title} (simulated data)" if self.simulated else self.title
        tables = [table._repr_html_() for table in self.tables]
        figures = [figure._repr_html_() for figure in self.figures]
        return in_notebook(title, *self.sentences, *self.statements, *tables, *figures)


def row_name(row: Row, keys: list[str]) -> str:
    """A row's identity as text: ``sf = 1, walk vs run``."""
    paired = "a" in keys and "b" in keys
    parts = [f"{key} = {row[key]}" for key in keys if not (paired and key in ("a", "b"))]
    return ", ".join([*parts, f"{row['a']} vs {row['b']}"] if paired else parts)
