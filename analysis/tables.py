"""A table of results, and its rounded form with headings and a footnote."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from markupsafe import Markup

from camstudy.analysis.display import (
    _HEADINGS,
    BLANK,
    NAMES_SHOWN,
    PUBLISHED_PREFIX,
    TAILS,
    counted,
    decimals_for,
    degrees,
    factor_text,
    heading,
    interval,
    joined,
    number,
    p_text,
)

Row = dict[str, Any]


@dataclass(frozen=True)
class LeftOut:
    """A participant whom a table leaves out: entirely, or only that many of their ``rows``."""

    participant: str
    reason: str
    rows: int | None = None


def keyed(keys: Mapping[str, str], values: Mapping[str, Any]) -> Row:
    """Join levels and statistics into a row. A clashing factor ``n`` becomes ``n_level``."""
    return {f"{k}_level" if k in values else k: level for k, level in keys.items()} | dict(values)


class TableText(NamedTuple):
    """A table as people read it: rounded, labelled, and all plain text."""

    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    """Which columns to align on the right."""


@dataclass
class Table:
    """A table of results, with unrounded numbers. It shows itself in a notebook.

    A table of tests has the columns ``p``, ``p_corrected``, ``family`` and ``family_size``, and a
    ``note`` that says why a row has no test.

    Parameters
    ----------
    name
        Unique within its result, and usable as a file name.
    rows
        One dict for each row, of text, numbers and None. The leading text columns identify a row.
    title, notes
        The caption, and extra sentences for the footnote.
    test, tail, correction, alpha
        For the footnote: the test's name; ``two-sided``, ``greater`` or ``less``; ``bonferroni``,
        ``holm`` or ``none``; and the level below which a corrected p-value gets a star.
    left_out
        The participants whom the table does not count, each with the reason.
    across
        Show a grid of "mean (SD)" with this column's levels across the top.
    hidden
        Columns that go into CSV and JSON files but are not shown.
    headings, labels
        By column: the heading to show, and the text to show for each level.
    simulated
        Whether the data were simulated. ``Analysis.apply`` sets it.

    Examples
    --------
    >>> table = Table("means", [{"camera": "orbit", "mean": 0.8125}])
    >>> table.shown().rows
    [['orbit', '0.81']]
    >>> table.to_frame()
      camera    mean
    0  orbit  0.8125
    """

    name: str
    rows: list[Row]
    title: str = ""
    test: str = ""
    tail: str = ""
    correction: str = ""
    alpha: float = 0.05
    notes: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    across: str | None = None
    hidden: tuple[str, ...] = ()
    headings: dict[str, str] = field(default_factory=dict)
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    simulated: bool = False

    def __post_init__(self) -> None:
        columns = self.columns
        self.rows = [{name: _plain(row.get(name)) for name in columns} for row in self.rows]

    @property
    def columns(self) -> list[str]:
        """The names of the columns, in order."""
        return list(dict.fromkeys(name for row in self.rows for name in row))

    @property
    def keys(self) -> list[str]:
        """The leading columns of text."""
        found = []
        for name in self.columns:
            if not all(isinstance(row[name], str) for row in self.rows):
                break
            found.append(name)
        return found

    def family_sizes(self) -> dict[str, int]:
        """The number of tests that each family was corrected for."""
        return {
            row["family"]: row["family_size"]
            for row in self.rows
            if row.get("family_size") is not None
        }

    @property
    def starred(self) -> str:
        """The column that gets stars: ``p_corrected``, or ``p`` where no correction was due.

        A table that only lists estimates, such as a model's coefficients, gets none.
        """
        if not self.test and "p_corrected" not in self.columns:
            return ""
        plain = self.correction == "none" or set(self.family_sizes().values()) <= {0, 1}
        same = all(row.get("p") == row.get("p_corrected", row.get("p")) for row in self.rows)
        return "p" if same and (plain or "p_corrected" not in self.columns) else "p_corrected"

    def shown(self) -> TableText:
        """Round and label the table. Each ``x_low`` and ``x_high`` become one interval."""
        if self.across in self.keys:
            return _grid(self)
        columns, keys = self.columns, self.keys
        names = [
            name
            for name in columns
            if name in keys
            or not (
                name in (*_NOT_SHOWN, *self.hidden)
                or (name.endswith("_high") and f"{name[:-5]}_low" in columns)
                or name.removesuffix("_ci_low") in self.hidden
                or (name == "p_corrected" and self.starred == "p")
            )
        ]
        names = [name for name in names if name not in keys or name not in self.hidden]
        writers = [_writer(self, name) for name in names]
        return TableText(
            [_heading(self, name) for name in names],
            [[write(row) for write in writers] for row in self.rows],
            [name not in keys for name in names],
        )

    def footnote(self) -> list[str]:
        """Sentences for under the table: test, tail, families, conventions and who was left out."""
        lines = ["Simulated data."] if self.simulated else []
        if self.test:
            lines.append(f"{self.test}, {TAILS[self.tail]}." if self.tail else f"{self.test}.")
        if sizes := self.family_sizes():
            lines.append(_families(self, sizes))
        starred = self.starred
        if any(row.get(starred) is not None and row[starred] < self.alpha for row in self.rows):
            which = "p" if starred == "p" else "corrected p"
            lines.append(f"* {which} < {f'{self.alpha:g}'.lstrip('0')}.")
        if self.across in self.keys:
            sizes_seen = sorted({row["n"] for row in self.rows if row.get("n")})
            span = " to ".join(map(str, dict.fromkeys(sizes_seen[:1] + sizes_seen[-1:])))
            lines.append(f"Cells are M (SD), n = {span}." if span else "Cells are M (SD).")
        return [*lines, *self.notes, left_out_text(self.left_out)]

    def as_data(self) -> dict[str, Any]:
        """Return the unrounded rows and the notes as plain data, ready for JSON."""
        return {
            "title": self.title,
            "test": self.test or None,
            "tail": self.tail or None,
            "correction": self.correction or None,
            "families": self.family_sizes(),
            "notes": self.footnote(),
            "left_out": [asdict(one) for one in self.left_out],
            "rows": self.rows,
        }

    def to_frame(self) -> Any:
        """Return every column, unrounded, as a pandas DataFrame.

        A table of simulated data gains a column ``simulated``, so that saved copies stay marked.
        """
        import pandas as pd

        frame = pd.DataFrame(self.rows)
        if self.simulated and "simulated" not in frame:
            frame["simulated"] = True
        return frame

    def _repr_html_(self) -> str:
        import pandas as pd

        text = self.shown()
        grid = Markup(pd.DataFrame(text.rows, columns=text.header).to_html(index=False, border=0))
        return in_notebook(self.title or self.name, grid, " ".join(self.footnote()))


def in_notebook(title: str, *parts: str) -> Markup:
    """Lay out a title and parts as HTML. All but ``Markup`` is escaped, and never read as LaTeX."""
    body = Markup().join(Markup('<div style="margin: 0.6em 0">{}</div>').format(x) for x in parts)
    return Markup('<div class="tex2jax_ignore mathjax_ignore"><b>{}</b>{}</div>').format(
        title, body
    )


def _plain(value: Any) -> Any:
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


_DECIMALS = {"partial_eta_squared": 3} | dict.fromkeys(
    ("t", "f", "z", "chi2", "statistic", "dz", "g", "r", "alpha", "kendall_w"), 2
)


_NOT_SHOWN = ("family", "family_size", "significant", "note")


def _heading(table: Table, name: str) -> str:
    if name in table.headings:
        return table.headings[name]
    if name.startswith(PUBLISHED_PREFIX):
        return f"Published {_heading(table, name.removeprefix(PUBLISHED_PREFIX))}"
    if name.endswith("_ci_low"):
        return _HEADINGS["ci_low"]
    return _HEADINGS.get(name) or heading(name)


def _writer(table: Table, name: str) -> Callable[[Row], str]:
    high = f"{name[:-4]}_high" if name.endswith("_low") else ""
    decimals = decimals_for(row[name] for row in table.rows if isinstance(row[name], float))
    bare = name.removeprefix(PUBLISHED_PREFIX)
    starred = name in ("p", "p_corrected") and name == table.starred

    def write(row: Row) -> str:
        value: Any = row[name]
        if high in row and (value is None) != (row[high] is None):
            sign, bound = ("≤", row[high]) if value is None else ("≥", value)
            return f"{sign} {number(bound)}"
        if value is None:
            return BLANK
        if isinstance(value, str):
            return table.labels.get(name, {}).get(value, value)
        if isinstance(value, bool):
            return "yes" if value else "no"
        if bare == "p" or bare.startswith("p_") or bare.endswith("_p"):
            return p_text(value, table.alpha) + ("*" if starred and value < table.alpha else "")
        if isinstance(value, int) or bare in ("df", "df1", "df2", "n"):
            return degrees(value).replace("-", "−")
        if bare == "bf10":
            return factor_text(value)
        if bare in _DECIMALS:
            return number(value, _DECIMALS[bare])
        if high in row and (effect := bare.removesuffix("_ci_low")) in _DECIMALS:
            return interval(value, row[high], _DECIMALS[effect])
        # A table of several measures holds several units, so each number finds its own digits.
        own = max(2, decimals_for([value])) if "value" in table.keys and abs(value) < 0.01 else None
        if high in row:
            return interval(value, row[high], None if own else decimals)
        return number(value, own or decimals)

    return write


def _grid(table: Table) -> TableText:
    across = str(table.across)
    down = [key for key in table.keys if key != across and key not in table.hidden]
    seen = dict.fromkeys(row[across] for row in table.rows)
    tops = [*(level for level in table.labels.get(across, {}) if level in seen), *seen]
    tops = list(dict.fromkeys(tops))
    sources = {"This study": ""}
    if f"{PUBLISHED_PREFIX}mean" in table.columns:
        sources["Published"] = PUBLISHED_PREFIX
    label = {key: _writer(table, key) for key in (*down, across)}
    lines: dict[tuple[str, ...], dict[str, Row]] = {}
    for row in table.rows:
        lines.setdefault(tuple(row[key] for key in down), {})[row[across]] = row
    decimals = decimals_for(row["mean"] for row in table.rows if row["mean"] is not None)
    rows = [
        [
            *(label[key](next(iter(cells.values()))) for key in down),
            *([source] if len(sources) > 1 else []),
            *(_grid_cell(cells.get(top, {}), prefix, decimals) for top in tops),
        ]
        for cells in lines.values()
        for source, prefix in sources.items()
        if not prefix or any(row[f"{prefix}mean"] is not None for row in cells.values())
    ]
    left = [_heading(table, key) for key in down] + (["Source"] if len(sources) > 1 else [])
    top = [label[across]({across: level}) for level in tops]
    if across != "value":
        top = [f"{_heading(table, across)}: {text}" for text in top]
    return TableText([*left, *top], rows, [False] * len(left) + [True] * len(top))


def _grid_cell(row: Row, prefix: str, decimals: int) -> str:
    mean, sd = (
        value if value is None or isinstance(value, str) else number(value, decimals)
        for value in (row.get(f"{prefix}mean"), row.get(f"{prefix}sd"))
    )
    return BLANK if mean is None else mean if sd is None else f"{mean} ({sd})"


def _families(table: Table, sizes: dict[str, int]) -> str:
    if table.correction in ("", "none"):
        return "No correction for multiple tests: each test is a family of one."
    if not any(sizes.values()):
        return "No test could be made."
    if max(sizes.values()) == 1:
        return "Each test is a family of one, so none is corrected."
    method = f"{table.correction.capitalize()} correction"
    each = [f"{name} ({counted(size, 'test')})" for name, size in sizes.items()]
    if len(each) > NAMES_SHOWN:
        each[NAMES_SHOWN:] = ["and so on"]
    within = "one family" if len(each) == 1 else f"each of {len(sizes)} families"
    held = sum(sizes.values()) - sum(row.get("p") is not None for row in table.rows)
    gone = len(table.rows) - sum(sizes.values())
    note = ""
    if held > 0:
        note += " A row with no test still counts if everybody shows the same effect."
    if gone > 0:
        note += (
            f" {'Other rows' if held > 0 else 'Rows'} with no test do not count towards a family."
        )
    return f"{method} within {within}: {'; '.join(each)}.{note}"


def left_out_text(left_out: Sequence[LeftOut]) -> str:
    """Write a sentence that names who was left out, grouped by reason."""
    reasons: dict[str, list[str]] = {}
    for one in left_out:
        name = (
            one.participant
            if one.rows is None
            else f"{one.participant} ({counted(one.rows, 'row')})"
        )
        reasons.setdefault(one.reason, []).append(name)
    parts = [f"{joined(names)}, {reason.rstrip('.')}" for reason, names in reasons.items()]
    if len(parts) > NAMES_SHOWN:
        parts[NAMES_SHOWN:] = [f"and {len(parts) - NAMES_SHOWN} more such cases"]
    return f"Left out: {'; '.join(parts)}." if parts else "Nobody was left out."
