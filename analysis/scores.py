"""One number for each participant in each cell: the unit of every analysis."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from camstudy.analysis.tables import LeftOut

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Keys = dict[str, str]
"""A cell of the design: a level for each of some columns."""


def present(values: Floats) -> Floats:
    """The values that are not missing."""
    return values[~np.isnan(values)]


def numbered(values: ArrayLike) -> Indices:
    """Each value's place among the distinct ones, from 0 for the lowest."""
    return np.unique(values, return_inverse=True)[1]


class Trials(NamedTuple):
    """The rows behind one cell's scores, which a test needs to allow for random factors."""

    people: Indices
    levels: Indices
    """A column for each random factor; -1 where it is blank."""
    weights: Floats
    """Each participant's sum to one."""
    values: Floats
    """A participant's score is the weighted mean of theirs."""

    def take(self, rows: NDArray[np.bool_]) -> "Trials":
        """Select rows by a mask."""
        return Trials(self.people[rows], self.levels[rows], self.weights[rows], self.values[rows])


Terms = tuple[tuple[float, Trials], ...]
"""The cells that a score adds up, each with its coefficient. Empty if no factor is random."""


@dataclass(frozen=True)
class Sample:
    """Each participant's score in one condition, or NaN, and the trials behind it."""

    values: Floats
    people: Indices
    terms: Terms = ()

    @property
    def present(self) -> Floats:
        """The scores of those who have one."""
        return present(self.values)

    def among(self, kept: NDArray[np.bool_]) -> "Sample":
        """Keep the scores of only these participants."""
        return replace(self, values=np.where(kept, self.values, np.nan))

    def __add__(self, other: "Sample | float") -> "Sample":
        if not isinstance(other, Sample):
            return replace(self, values=self.values + other)
        return Sample(self.values + other.values, self.people, self.terms + other.terms)

    def __mul__(self, factor: float) -> "Sample":
        terms = tuple((k * factor, trials) for k, trials in self.terms)
        return Sample(self.values * factor, self.people, terms)

    def __sub__(self, other: "Sample | float") -> "Sample":
        return self + other * -1


def as_sample(scores: Floats | Sample) -> Sample:
    """Take plain numbers as scores with no random factor behind them."""
    return scores if isinstance(scores, Sample) else Sample(scores, np.arange(len(scores)))


def total_of(samples: Sequence[Sample], divisor: float = 1) -> Sample:
    """Each participant's sum of these scores, over ``divisor``. It is NaN if they lack one."""
    total = sum(samples[1:], samples[0])
    return replace(total * (1 / divisor), values=total.values / divisor)


@dataclass(frozen=True)
class Scores:
    """Participants are rows and cells are columns; NaN stands where somebody has no score."""

    participants: list[str]
    cells: list[Keys]
    values: Floats
    summary: str = "mean"
    """How each participant's rows became a score."""
    people: Indices | None = None
    """With ``terms``: the participants' codes."""
    terms: Sequence[Terms] = ()
    """For each cell, where a factor is random."""

    def sample(self, cell: int) -> Sample:
        """The scores in one cell, for tests and intervals that allow for random factors."""
        if self.people is None:
            return as_sample(self.values[:, cell])
        return Sample(self.values[:, cell], self.people, self.terms[cell])

    def with_samples(self, cells: list[Keys], samples: Sequence[Sample]) -> "Scores":
        """The same participants' scores in other cells, one for each sample."""
        values = np.array([one.values for one in samples]).reshape(len(cells), len(self.values)).T
        return replace(self, cells=cells, values=values, terms=[one.terms for one in samples])

    def of(self, cell: int) -> Floats:
        """Return the scores in one cell, leaving out the participants who have none."""
        return present(self.values[:, cell])

    def levels(self, column: str) -> list[str]:
        """A column's levels, as they first occur among the cells."""
        return list(dict.fromkeys(cell[column] for cell in self.cells))

    def split(self, columns: Sequence[str]) -> Iterator[tuple[Keys, "Scores"]]:
        """Each combination of these columns' levels, with its cells and those who are in them."""
        groups: dict[tuple[str, ...], list[int]] = {}
        for i, cell in enumerate(self.cells):
            groups.setdefault(tuple(cell[column] for column in columns), []).append(i)
        for levels, members in groups.items():
            values = self.values[:, members]
            rows = np.flatnonzero(~np.isnan(values).all(axis=1))
            cells = [{k: v for k, v in self.cells[i].items() if k not in columns} for i in members]
            names = [self.participants[row] for row in rows]
            part = Scores(names, cells, values[rows])
            if self.people is not None:
                terms = [self.terms[i] for i in members]
                part = replace(part, people=self.people[rows], terms=terms)
            yield dict(zip(columns, levels, strict=True)), part

    def varying(self, column: str) -> list[str]:
        """Find the participants who have scores at more than one level of a column."""
        return [self.participants[row] for row in np.flatnonzero(self._has(column).sum(1) > 1)]

    def gaps(self, name: Callable[[Keys], str]) -> list[LeftOut]:
        """List who lacks a score in which cell. Cells of another group do not count as gaps."""
        absent = np.isnan(self.values)
        if not absent.any():
            return []
        nowhere = absent.all(axis=1)
        for column in self.cells[0]:
            if not self.varying(column):
                levels = self.levels(column)
                absent &= self._has(column)[:, [levels.index(cell[column]) for cell in self.cells]]
        absent[nowhere] = False
        return [LeftOut(self.participants[row], "no data") for row in np.flatnonzero(nowhere)] + [
            LeftOut(self.participants[row], f"no data for {name(self.cells[cell])}")
            for cell, row in zip(*np.nonzero(absent.T), strict=True)
        ]

    def _has(self, column: str) -> NDArray[np.bool_]:
        member = [[cell[column] == level for level in self.levels(column)] for cell in self.cells]
        found: NDArray[np.bool_] = ~np.isnan(self.values) @ np.array(member, dtype=bool)
        return found
