"""The input of an analysis: a table of trials, its participants, and what its columns mean."""

import copy
import itertools
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from camstudy.analysis.display import column_text, level_text
from camstudy.analysis.scores import Floats, Indices, Keys, Scores, Trials
from camstudy.analysis.tables import LeftOut
from camstudy.core.errors import UserError, raise_all, suggest

LIMIT_CELLS = 2_000
LIMIT_MAGNITUDE = 1e100
_MEDIAN_GAIN = (np.pi / 2) ** 0.5
"""A median of normal values varies this many times as much as their mean, at most."""
_TRUTH = {"true": 1.0, "false": 0.0}


@dataclass(frozen=True)
class Item:
    """A question. A rating scale has ``points`` from ``lowest`` on; other questions have none."""

    prompt: str = ""
    points: int | None = None
    labels: tuple[str, ...] = ()
    """The two ends of the scale, or one label for each point."""
    lowest: int = 1
    ticks: tuple[tuple[str, str], ...] = ()
    """Where several options may be ticked: each option, with its column of 1 and 0."""


def _unrecorded(*_: object) -> Any:
    raise UserError(
        "this analysis needs each trial's record, and a table alone does not hold that",
        remedy="Put it in a protocol's `analysis` and run `camstudy analyze`.",
    )


class Data:
    """A long-format table. Subsets share its storage, so they are cheap to make.

    Parameters
    ----------
    frame
        A pandas DataFrame with a unique index. It must not change afterwards.
    subject
        The column that names the participant.
    levels, labels
        By column: the order of its levels, and what to call each. Other levels follow, sorted.
    items
        By column: the question that it answers.
    random
        The columns whose levels are a sample, such as scenes: the factors marked ``random``.
    participants
        In slot order, which is the order in which bootstraps draw them.
    left_out
        The participants whose rows were removed beforehand. Every table names them.
    details, frames
        ``details(label)`` gives the recorded presentations of the row with that index label;
        ``frames(label, presentation, columns)`` gives one presentation's frames as a DataFrame.
    simulated
        Whether the rows were simulated. Every table and figure made from them says so.
    quick
        Compute only the tests, and skip bootstraps and figures.

    Examples
    --------
    >>> import pandas as pd
    >>> data = Data(pd.DataFrame({"participant": ["p1", "p1", "p2"], "correct": [1, 0, 1]}))
    >>> data.participants
    ['p1', 'p2']
    >>> data.scores("correct").of(0).tolist()
    [0.5, 1.0]
    """

    def __init__(
        self,
        frame: Any,
        subject: str = "participant",
        *,
        levels: Mapping[str, Iterable[object]] | None = None,
        labels: Mapping[str, Mapping[Any, str]] | None = None,
        items: Mapping[str, Item] | None = None,
        random: Iterable[str] = (),
        participants: Iterable[str] = (),
        left_out: Iterable[LeftOut] = (),
        details: Callable[[Hashable], list[dict[str, Any]]] = _unrecorded,
        frames: Callable[[Hashable, int, Sequence[str] | None], Any] = _unrecorded,
        simulated: bool = False,
        quick: bool = False,
    ) -> None:
        self.subject = subject
        self.labels = {
            column: {level_text(level): text for level, text in named.items()}
            for column, named in (labels or {}).items()
        }
        self.items = dict(items or {})
        self.random = tuple(random)
        self.left_out = list(left_out)
        self.details = details
        self.simulated = simulated
        self.quick = quick
        self._frames = frames
        self._whole = frame
        self._rows: Indices = np.arange(len(frame))
        orders = {subject: participants, **(levels or {})}
        self._orders = {name: list(map(level_text, order)) for name, order in orders.items()}
        self._coded: dict[str, tuple[Indices, list[str]]] = {}
        self._numbers: dict[str, Floats] = {}

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def frame(self) -> Any:
        """These rows as a pandas DataFrame."""
        return self._whole.iloc[self._rows]

    @property
    def participants(self) -> list[str]:
        """The participants who have rows in this table, in slot order."""
        return self.levels(self.subject)

    @property
    def declared_levels(self) -> Mapping[str, Sequence[str]]:
        """By column: the levels that were declared, in their order."""
        return self._orders

    def in_brief(self) -> Self:
        """Return a copy for which analyses skip their bootstraps and figures."""
        other = copy.copy(self)
        other.quick = True
        return other

    def frames(
        self, label: Hashable, presentation: int = 0, columns: Sequence[str] | None = None
    ) -> Any:
        """Read from disk the frames of one presentation of the trial with this index label."""
        return self._frames(label, presentation, columns)

    def has(self, column: str) -> bool:
        """Whether the table has this column."""
        return column in self._coded or column in self._whole.columns

    def other_columns(self, used: set[str]) -> Iterator[tuple[str, Indices]]:
        """Each column that is not ``used``, with a code for each row's value; -1 where blank."""
        for column in self._whole.columns:
            if column not in used:
                yield str(column), self._whole[column].factorize()[0][self._rows]

    def requiring(self, columns: Iterable[str]) -> Self:
        """Match these columns whatever their case or spacing, or raise ``UserError``."""
        absent = [name for name in dict.fromkeys([self.subject, *columns]) if not self.has(name)]
        if not absent:
            return self
        known = list(self._whole.columns)
        like = {name: [c for c in known if _plain(c) == _plain(name)] for name in absent}
        raise_all(
            UserError(
                f"there is no column `{name}`",
                remedy=suggest(name, found or known),
                code="missing_column",
            )
            for name, found in like.items()
            if len(found) != 1
        )
        other = copy.copy(self)
        other._whole = self._whole.copy()
        for name, (found,) in like.items():
            other._whole[name] = self._whole[found]
        other._coded, other._numbers = dict(self._coded), dict(self._numbers)
        return other

    def ordered(self, levels: Mapping[str, Sequence[str]]) -> Self:
        """Return a copy in which the given levels come first in each column's order."""
        if not levels:
            return self
        other = copy.copy(self)
        other._orders = self._orders | {
            column: [
                *(level for level in first if level in self.order(column)),
                *self.order(column),
            ]
            for column, first in levels.items()
        }
        other._coded = {}
        return other

    def with_factor(self, column: str, codes: Indices, labels: Mapping[str, str]) -> Self:
        """Return a copy with a derived factor. ``codes`` index the keys of ``labels``."""
        whole = np.full(len(self._whole), -1, dtype=np.intp)
        whole[self._rows] = codes
        other = copy.copy(self)
        other._coded = self._coded | {column: (whole, list(labels))}
        other.labels = self.labels | {column: dict(labels)}
        return other

    def with_numbers(self, column: str, values: Floats) -> Self:
        """Return a copy in which these rows have other numbers in a column, which may be new."""
        whole = np.full(len(self._whole), np.nan)
        whole[self._rows] = values
        other = copy.copy(self)
        other._whole = self._whole.assign(**{column: whole})
        other._coded = {name: x for name, x in self._coded.items() if name != column}
        other._numbers = self._numbers | {column: whole}
        return other

    def with_random(self, columns: Iterable[str]) -> Self:
        """Return a copy whose random factors are these columns."""
        other = copy.copy(self)
        other.random = tuple(columns)
        return other

    def relevelled(self, column: str, labels: Mapping[str, str]) -> Self:
        """Return a copy whose column has the levels in ``labels``, which must include the old."""
        places = np.array([*map(list(labels).index, self.order(column)), -1])
        return self.with_factor(column, places[self.codes(column)], labels)

    def order(self, column: str) -> list[str]:
        """Every level of a column in the whole table, declared or seen, in order."""
        return self._code(column)[1]

    def codes(self, column: str) -> Indices:
        """Each row's place in ``order(column)``, or -1 where it is blank."""
        return self._code(column)[0][self._rows]

    def levels(self, column: str) -> list[str]:
        """The levels that these rows have, in order."""
        order = self.order(column)
        return [order[code] for code in np.unique(self.codes(column)) if code >= 0]

    def label(self, column: str, level: str) -> str:
        """Return the text to show for a level of a column."""
        return self.labels.get(column, {}).get(level, level)

    def name(self, keys: Mapping[str, str]) -> str:
        """Name a cell, as in ``sf 2, walk``. An ambiguous level is given with its column's name."""
        parts = []
        for column, level in keys.items():
            text = self.label(column, level)
            shared = any(c != column and self.has(c) and level in self.order(c) for c in keys)
            if shared or text in _TRUTH:
                text = f"{column_text(column)} = {text}"
            elif _number(text) is not None:
                text = f"{column_text(column)} {text}".strip()
            parts.append(text)
        return ", ".join(parts)

    def numbers(self, column: str) -> Floats:
        """A column as numbers: true is 1, false is 0 and a blank is NaN. Text is an error."""
        if column not in self._numbers:
            series = self._whole[column]
            if series.dtype.kind in "biuf":
                self._numbers[column] = series.to_numpy(dtype=float, na_value=np.nan)
            else:
                codes, order = self._code(column)
                read = [_TRUTH.get(text.casefold(), _number(text)) for text in order]
                known = [np.inf if number is None else number for number in read]
                self._numbers[column] = np.array([*known, np.nan])[codes]
        values = self._numbers[column][self._rows]
        self.refuse(np.abs(values) > LIMIT_MAGNITUDE, column, "a number that can be analysed")
        return values

    def counts(self, column: str, trials: str | None = None) -> tuple[Floats, Floats]:
        """Each row's successes and trials: 0 or 1 out of one, or a count out of ``trials``."""
        successes = self.numbers(column)
        if trials is None:
            hint = "If it holds counts, name the column of their totals as `trials`."
            self.refuse((successes * (successes - 1)) ** 2 > 0, column, "0 or 1", hint)
            total = np.ones(len(self))
        else:
            total = self.numbers(trials)
            self.refuse((total < 0) | (total % 1 > 0), trials, "a number of trials")
            wrong = (successes < 0) | (successes % 1 > 0) | (successes > total)
            self.refuse(wrong, column, f"a count between 0 and `{trials}`")
        blank = np.isnan(successes + total)
        return np.where(blank, 0.0, successes), np.where(blank, 0.0, total)

    def refuse(self, wrong: NDArray[np.bool_], column: str, wanted: str, hint: str = "") -> None:
        """Raise an error that shows the first wrong value of a column, if there is one."""
        if wrong.any():
            row = self._whole.iloc[self._rows[int(wrong.argmax())]]
            held = "nothing" if row.isna()[column] else f"`{level_text(row[column])[:60]}`"
            raise UserError(
                f"column `{column}` holds {held} for participant "
                f"{level_text(row[self.subject])}, which is not {wanted}",
                place=self.place(row.name),
                remedy=hint or "Mend the value, leave it blank, or name another column.",
            )

    def place(self, label: Hashable) -> str:
        """Return the file and line of the row with this index label, or an empty string if they are
        unknown.
        """
        return ""

    def take(self, rows: NDArray[np.bool_] | Indices) -> Self:
        """Select rows by a boolean mask or by their positions."""
        other = copy.copy(self)
        other._rows = self._rows[rows]
        return other

    def where(self, kept: Mapping[str, Iterable[str]]) -> Self:
        """The rows that have one of the given levels in every given column."""
        mask = np.ones(len(self), dtype=bool)
        for column, levels in kept.items():
            wanted = set(levels)
            mask &= np.array([*(x in wanted for x in self.order(column)), False])[
                self.codes(column)
            ]
        return self.take(mask)

    def complete(self, columns: Iterable[str]) -> Self:
        """The rows that have no blank in these columns."""
        return self.where({column: self.order(column) for column in columns})

    def blanks(self, columns: Iterable[str]) -> list[LeftOut]:
        """How many rows of each participant are blank in each of these columns."""
        found = []
        names = [*self.order(self.subject), "unknown"]
        for column in dict.fromkeys(columns):
            whose = self.codes(self.subject)[self.codes(column) < 0]
            whose = whose if column == self.subject else whose[whose >= 0]
            for code, rows in zip(*np.unique(whose, return_counts=True), strict=True):
                found.append(LeftOut(names[code], f"no {column}", int(rows)))
        return found

    def cells(self, columns: Sequence[str]) -> tuple[list[Keys], Indices]:
        """The combinations of levels that occur, in order, and each row's place among them."""
        index = np.zeros(len(self), dtype=np.intp)
        cells: list[Keys] = [{}]
        for column in columns:
            codes, order = self.codes(column), self.order(column)
            known = (index >= 0) & (codes >= 0)
            found, index[known] = np.unique(
                (index * len(order) + codes)[known], return_inverse=True
            )
            index[~known] = -1
            if len(found) > LIMIT_CELLS:
                raise UserError(
                    f"`{column}` makes more than the limit of {LIMIT_CELLS:,} cells",
                    remedy="Check that it is a factor and not a measurement.",
                )
            cells = [cells[i // len(order)] | {column: order[i % len(order)]} for i in found]
        return cells, index

    def split(self, columns: Sequence[str]) -> Iterator[tuple[Keys, Self]]:
        """Each combination of levels that occurs, with its rows."""
        cells, index = self.cells(columns)
        for i, keys in enumerate(cells if len(self) else ()):
            yield keys, self.take(index == i)

    def scores(
        self,
        value: str | NDArray[Any],
        columns: Sequence[str] = (),
        weights: NDArray[Any] | None = None,
        summary: Literal["mean", "median", "sum"] = "mean",
    ) -> Scores:
        """Each participant's mean of a column, or of a number for each row, in each cell.

        With ``weights`` the mean is the sum of the values over the sum of the weights, which turns
        counts and their totals into a proportion.
        """
        values = self.numbers(value) if isinstance(value, str) else value
        weights = np.ones(len(self)) if weights is None else weights
        cells, cell = self.cells(columns)
        present, person = np.unique(self.codes(self.subject), return_inverse=True)
        used = (cell >= 0) & ~np.isnan(values) & (weights > 0)
        place, size = (person * len(cells) + cell)[used], len(present) * len(cells)
        total = np.bincount(place, weights[used], size)
        found = np.bincount(place, values[used], size).astype(float)
        sums = found.copy()
        if summary == "median":
            for i in np.flatnonzero(total):
                found[i] = np.median(values[used][place == i])
        elif summary == "mean":
            found[total > 0] /= total[total > 0]
        found[total == 0] = np.nan
        names = [self.order(self.subject)[code] for code in present]
        scores = Scores(names, cells, found.reshape(len(present), len(cells)), summary)
        if not (levels := self.random_levels(columns)[used]).size:
            return scores
        gain = {"mean": 1.0, "median": _MEDIAN_GAIN, "sum": total[place]}[summary]
        own = found[place] + gain * ((values[used] / weights[used]) - sums[place] / total[place])
        rows = Trials(present[person[used]], levels, weights[used] / total[place], own)
        terms = [((1.0, rows.take(cell[used] == i)),) for i in range(len(cells))]
        return replace(scores, people=present, terms=terms)

    def random_levels(self, apart: Iterable[str] = ()) -> Indices:
        """Each row's codes, with a column for each random factor that is not kept ``apart``."""
        pooled = [self.codes(column) for column in self.random if column not in apart]
        return np.array(pooled, dtype=np.intp).reshape(len(pooled), len(self)).T

    def _code(self, column: str) -> tuple[Indices, list[str]]:
        if column not in self._coded:
            codes, seen = self._whole[column].factorize()
            texts = [level_text(value) for value in seen.tolist()]
            found = in_order({text for text in texts if text.strip()})
            order = list(dict.fromkeys(itertools.chain(self._orders.get(column, ()), found)))
            place = {text: i for i, text in enumerate(order)}
            self._coded[column] = np.array([*(place.get(t, -1) for t in texts), -1])[codes], order
        return self._coded[column]


def _plain(name: object) -> str:
    return re.sub(r"[\s_]+", "", str(name)).casefold()


def _number(text: str) -> float | None:
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return None


def in_order(texts: set[str]) -> list[str]:
    """Sort levels by value if all are numbers, or else by name, with ``q2`` before ``q10``."""
    if all(_number(text) is not None for text in texts):
        return sorted(sorted(texts), key=float)
    return sorted(
        sorted(texts), key=lambda text: re.sub(r"\d+", lambda m: m[0].zfill(20), text.casefold())
    )
