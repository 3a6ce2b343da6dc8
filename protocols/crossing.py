"""A part's conditions: its factors and conditions file crossed, minus the exclusions."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations, product
from typing import Any, Literal

from camstudy.core.documents import Where
from camstudy.core.errors import UserError, raise_all
from camstudy.core.tables import loose, read_table
from camstudy.protocols.factors import RESERVED, Factor, Levels, Ordering, matches, text_of
from camstudy.protocols.parts import PAIR_COLUMNS, VARIED_KEYS, ConditionsFile, Part, positions
from camstudy.protocols.variables import Nested, names_in

FEW_CONDITIONS = 6
FEW_TRIALS = 12
"""Up to this many conditions and trials in a block, shuffling leaves too much to luck."""


@dataclass
class Crossing:
    """One part's conditions, with its place in the file and the rows of its conditions file."""

    part: Part
    where: Where
    rows: list[Levels] = field(default_factory=list)

    @property
    def size(self) -> int:
        """How many conditions there are before exclusions, found without listing them."""
        return math.prod(map(_size, self.part.factors.values())) * max(len(self.rows), 1)

    def trial_count(self, groups: Mapping[str, Any]) -> int:
        """How many trials a member of these groups gets, with the checks and the closing ones."""
        part, cells = self.part, len(self.cells(groups))
        return (cells and (part.sample or cells)) * part.repeats + len(part.checks) + len(part.then)

    @cached_property
    def crossed(self) -> list[Levels]:
        """Every condition before exclusions. The first factor changes slowest."""
        axes = [list(_axis(name, factor)) for name, factor in self.part.factors.items()]
        return [
            {name: level for piece in pieces for name, level in piece.items()}
            for pieces in product(*axes, self.rows or [{}])
        ]

    @cached_property
    def order(self) -> Literal[Ordering, "mixed"]:
        """The order of trials in a block, with ``auto`` settled. Schedules depend on this rule."""
        part = self.part
        if part.order != "auto":
            return part.order
        if part.repeats > 1 and part.has_right_answers:
            return "mixed"
        if part.practice or part.sample or part.max_run:
            return "shuffled"
        blocks = Counter(tuple(one[name] for name in part.blocked) for one in self.cells({}))
        size = max(blocks.values(), default=0)
        few = 1 < size <= FEW_CONDITIONS and size * part.repeats <= FEW_TRIALS
        return "williams" if few else "shuffled"

    @cached_property
    def last(self) -> list[Levels]:
        """The levels of the extra trials that the part lists under ``then``."""
        return [self._completed(given) for given in self.part.then]

    @cached_property
    def checks(self) -> list[Levels]:
        """The levels of the attention checks. They are not among ``levels``."""
        return [self._completed(check.levels) for check in self.part.checks]

    @cached_property
    def levels(self) -> dict[str, list[Any]]:
        """Each factor column's levels, in the order declared."""
        found: dict[str, dict[str, Any]] = {}
        for levels in self.crossed + self.last:
            for name, level in levels.items():
                found.setdefault(name, {}).setdefault(text_of(level), level)
        if paired := self.part.paired:
            found["second"] = found["first"]
            found[paired] = found["first"]
        if together := self.part.together:
            every = {text: level for at in self.part.places for text, level in found[at].items()}
            found |= dict.fromkeys((*self.part.places, together), every)
        return {name: list(levels.values()) for name, levels in found.items()}

    @property
    def columns(self) -> list[str]:
        """The factor columns of the part's trials."""
        return [name for name in self.levels if name != self.part.compared]

    @property
    def recorded(self) -> dict[str, list[Any]]:
        """The levels of ``columns``. A paired factor appears as ``first`` and ``second``."""
        return {name: self.levels[name] for name in self.columns}

    @cached_property
    def staircases_per(self) -> list[str]:
        """The columns whose combinations each have a staircase of their own."""
        name = self.part.adaptive
        staircase = self.part.factors[name].staircase if name else None
        if staircase and staircase.per is not None:
            return staircase.per
        return [column for column in self.columns if column not in (name, *PAIR_COLUMNS)]

    def relevant(self, groups: Levels) -> Levels:
        """The groups that change what this part shows or asks."""
        return {name: level for name, level in groups.items() if name in self._named}

    @cached_property
    def _named(self) -> set[str]:
        return names_in(self.part.model_dump(include=VARIED_KEYS))

    def cells(self, groups: Mapping[str, Any]) -> list[Levels]:
        """The conditions that a member of these groups is shown."""
        return [
            levels
            for levels in self.crossed
            if not any(
                matches({**groups, **member}, rule)
                for rule in self.part.exclude
                for member in self.members(levels)
            )
        ]

    def members(self, levels: Levels) -> list[Levels]:
        """The levels of each of a trial's presentations: several if a factor is compared."""
        if compared := self.part.compared:
            return [levels | {compared: levels[place]} for place in self.part.places]
        return [levels]

    def variables(self, levels: Mapping[str, Any]) -> dict[str, Any]:
        """Return the value of each ``$name``, given one presentation's levels and any groups."""
        values = dict(levels)
        for name in self.rows[0] if self.rows else ():
            values[name] = cell_value(levels.get(name))
            if name.removesuffix("_given") in RESERVED:
                values[name.removesuffix("_given")] = values[name]
        for name, factor in self.part.factors.items():
            if isinstance(factor.levels, dict) and name in levels:
                values[name] = Nested(factor.value_of(levels[name]))
        return values

    def block_variables(self, groups: Levels, block: int, levels: Levels) -> dict[str, Any]:
        """Return the variables known before a block: its number, groups and blocked levels."""
        values = self.variables(groups | levels)
        return {"block": block} | {name: values[name] for name in (*groups, *self.part.blocked)}

    def _completed(self, given: Mapping[str, Any]) -> Levels:
        return dict(given) | self._fields(given) | self._pair(given)

    def _pair(self, levels: Mapping[str, Any]) -> Levels:
        if not (paired := self.part.paired):
            return {}
        members = [text_of(levels[side]) for side in ("first", "second")]
        known = dict.fromkeys([*map(text_of, self.part.factors[paired].levels), *sorted(members)])
        return {"pair": " vs ".join(level for level in known if level in members)}

    def _fields(self, levels: Mapping[str, Any]) -> Levels:
        return {
            column: value
            for name, factor in self.part.factors.items()
            if name in levels
            for column, value in _columns(name, factor, levels[name]).items()
        }


def _columns(name: str, factor: Factor, level: Any) -> Levels:
    return {name: level, **{f"{name}.{k}": v for k, v in factor.fields_of(level).items()}}


def _size(factor: Factor) -> int:
    count = len(factor.levels)
    if factor.paired:
        return (count if factor.against is None else 2) * (count - 1)
    return 1 if factor.together or factor.staircase or factor.adjust else count


def _axis(name: str, factor: Factor) -> Iterator[Levels]:
    levels = list(factor.levels)
    if factor.staircase or factor.adjust:
        yield {name: None}
    elif factor.together:
        yield dict(zip(positions(len(levels)), levels, strict=True))
    elif factor.paired:
        for i, j in permutations(range(len(levels)), 2):
            pair = [text_of(levels[k]) for k in sorted((i, j))]
            if factor.against is None or text_of(factor.against) in pair:
                yield {"first": levels[i], "second": levels[j], "pair": " vs ".join(pair)}
    else:
        yield from (_columns(name, factor, level) for level in levels)


def column_for(name: str) -> str:
    """Name a conditions column in the results, adding ``_given`` if camstudy reserves the name."""
    return f"{name}_given" if name in RESERVED else name


def read_conditions(
    source: ConditionsFile, spellings: Iterable[str], stored: bool = False
) -> tuple[list[Levels], list[str]]:
    """Read a PsychoPy-style conditions file, and return its rows and any warnings.

    A header that loosely matches one of ``spellings``, the protocol's names, takes that spelling.
    A file that is ``stored`` with records opens whatever its cells hold, since it has been run.
    """
    path = source.file
    options = source.model_dump(exclude={"file"})
    table = read_table(path, keep_summaries=True, lenient=stored, **options)
    if not stored:
        raise_all(error for column in table.columns for error in table.failed_formulas(column))
    if not len(table):
        raise UserError("there are no conditions", place=str(path), remedy="Add a row for each.")
    spelt = {loose(name): name for name in sorted(spellings) if name not in table.columns}
    exact = set(spellings)
    names = {c: c if c in exact else spelt.get(loose(c), c) for c in table.columns}
    columns = {column_for(names[column]): table.levels(column) for column in table.columns}
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    for column in table.columns:
        for row, text in enumerate(table.texts(column)):
            if text and table.values(column)[row] is None:
                table.note(f"{table.place(row, column)}: `{text}` counts as an empty cell")
                break
    return rows, list(table.notes)


def cell_value(cell: Any) -> Any:
    """Convert a cell to a parameter's value: ``[1, 2]`` becomes a list, and other text is kept."""
    if isinstance(cell, str) and cell.startswith("["):
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            pass
    return cell
