"""Numbers the report's tables and figures, and makes the files of each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from camstudy.analysis.report.drawing import DrawingPool
from camstudy.analysis.report.latex import latex_table
from camstudy.analysis.results import Figure, Result
from camstudy.analysis.tables import Table, TableText, left_out_text
from camstudy.core.tables import csv_text
from camstudy.participants.storage.sessions import Kind

EXPLORATORY = "exploratory"
WITH_EXCLUDED = "with-excluded"
_MARKS = {
    EXPLORATORY: "exploratory",
    WITH_EXCLUDED: "with the excluded participants",
    "simulated": "simulated data",
    "pilot": "pilot data",
}


@dataclass(frozen=True)
class TableExhibit:
    """A table as the page shows it. ``file`` has no suffix."""

    number: int
    file: str
    caption: str
    shown: TableText
    note: str


@dataclass(frozen=True)
class FigureExhibit:
    """A figure as the page shows it. ``file`` has no suffix."""

    number: int
    file: str
    caption: str
    svg: bytes


@dataclass
class ResultSection:
    """One result on the page."""

    title: str
    anchor: str = ""
    plan: str = ""
    statements: list[str] = field(default_factory=list)
    sentences: list[str] = field(default_factory=list)
    tables: list[TableExhibit] = field(default_factory=list)
    figures: list[FigureExhibit] = field(default_factory=list)


class Exhibits:
    """Gathers the files of one report, by their names in its folder."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        self.files: dict[str, str | bytes] = {}
        self._tables = 0
        self._figures = 0
        self.pool = DrawingPool()

    def block(self, result: Result, stem: str = "", marks: tuple[str, ...] = ()) -> ResultSection:
        """Build a result's section of the page, and add its table and figure files."""
        stem = "-".join(filter(None, [*marks, stem]))
        marks = (*marks, self.kind) if self.kind in _MARKS else marks
        drawn = [(figure, self._draw(figure)) for figure in result.figures]
        # A statement may give a warning's words, and go on to the remedy.
        warnings = [x for x in result.warnings if not any(x in y for y in result.statements)]
        return ResultSection(
            result.title,
            anchor=_file_name(stem),
            statements=[*(f"Warning: {text}" for text in warnings), *result.statements],
            sentences=list(result.sentences),
            tables=[self._table(table, result.title, stem, marks) for table in result.tables],
            figures=[self._figure(figure, files, stem, marks) for figure, files in drawn],
        )

    def draw_ahead(self, results: Iterable[Result]) -> None:
        """Begin to draw these results' figures, for the next calls of ``block``."""
        figures = [figure for result in results for figure in result.figures]
        for figure in figures:
            figure.simulated = self.kind == "simulated"
        self.pool.start(figures)

    def _draw(self, figure: Figure) -> dict[str, bytes]:
        figure.simulated = self.kind == "simulated"
        return self.pool.files_of(figure)

    def _table(self, table: Table, title: str, stem: str, marks: tuple[str, ...]) -> TableExhibit:
        table.simulated = self.kind == "simulated"
        file = self._free_name("tables", stem, table.name, "csv")
        caption = _marked(table.title or title or table.name, marks)
        about = {k: v for k, v in _about(table, marks) if k not in table.columns}
        rows = ([*row.values(), *about.values()] for row in table.rows)
        self.files[f"{file}.csv"] = csv_text([*table.columns, *about], rows)
        # In a paper the table stands without the heading that it has on the page.
        alone = caption if caption.startswith(title) else f"{title.rstrip('.')}. {caption}"
        self.files[f"{file}.tex"] = latex_table(table, alone, file.removeprefix("tables/"))
        self._tables += 1
        return TableExhibit(self._tables, file, caption, table.shown(), " ".join(table.footnote()))

    def _figure(
        self, figure: Figure, drawn: dict[str, bytes], stem: str, marks: tuple[str, ...]
    ) -> FigureExhibit:
        file = self._free_name("figures", stem, figure.name, "svg")
        self.files |= {f"{file}.{suffix}": content for suffix, content in drawn.items()}
        self._figures += 1
        return FigureExhibit(self._figures, file, _marked(figure.caption, marks), drawn["svg"])

    def _free_name(self, folder: str, stem: str, name: str, suffix: str) -> str:
        stem, name = _file_name(stem), _file_name(name)
        # The analysis 01-accuracy calls its table `accuracy`: once is enough.
        kind = re.split(r"\d+-", stem, maxsplit=1)[-1]
        rest = name.removeprefix(kind) if f"{name}-".startswith(f"{kind}-") else f"-{name}"
        base = f"{folder}/{(stem + rest).strip('-')[:80] or 'unnamed'}"
        file, count = base, 1
        while f"{file}.{suffix}" in self.files:
            count += 1
            file = f"{base}-{count}"
        return file


def _file_name(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")


def _marked(caption: str, marks: tuple[str, ...]) -> str:
    if not marks:
        return caption
    said = "; ".join(_MARKS[mark] for mark in marks)
    return f"{caption} {said.capitalize()}." if caption.endswith(".") else f"{caption} ({said})"


def _about(table: Table, marks: tuple[str, ...]) -> Iterator[tuple[str, object]]:
    """Build extra CSV columns that carry the table's footnote, since a CSV file has none."""
    for name in ("test", "tail", "correction"):
        if value := getattr(table, name):
            yield name, value
    yield "left_out", left_out_text(table.left_out) if table.left_out else None
    for mark in marks:
        yield mark.replace("-", "_"), True
