"""A table file or a DataFrame as the input of an analysis."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from camstudy.analysis.contract import ANALYSES, Analysis, Levels
from camstudy.analysis.data import Data, Item
from camstudy.analysis.display import joined, level_text
from camstudy.analysis.readings import is_context_column
from camstudy.analysis.results import Result
from camstudy.analysis.scores import Floats, Indices
from camstudy.analysis.table_answers import anchored_ratings, labelled_ratings
from camstudy.analysis.table_choices import BY_NAME, FLAG, flag_columns, read_choices
from camstudy.analysis.table_columns import (
    Naming,
    add_joined,
    add_subject,
    leave_out_trial_runs,
    unfinished_responses,
)
from camstudy.analysis.table_doubts import (
    look_alikes,
    rival_sheets,
    summaries_as_people,
    unknown_lowest_point,
)
from camstudy.analysis.table_gaps import NO_OTHERS, empty_missing
from camstudy.analysis.tables import LeftOut
from camstudy.core.documents import Where
from camstudy.core.errors import UserError, each, raise_all, suggest
from camstudy.core.params import Params
from camstudy.core.tables import FileTable, read_table
from camstudy.core.tables.cells import is_number
from camstudy.core.tables.grid import Grid
from camstudy.core.tables.writer import plain

_RATINGS = ("value", "reverse", "subscales")
_MEASUREMENTS = (*_RATINGS, "trials", "level")
_DESIGN = ("by", "within", "between", "first", "second", "item", "random")
_FACTORS = (*_DESIGN, "where", "levels")


class TableOptions(Params):
    """How to read a table, whichever analysis it is for."""

    sheet: str | None = Field(None, description="The workbook's sheet.")
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, for a file in which it is ambiguous."
    )
    encoding: str | None = Field(None, description="A text file's encoding, such as cp1251.")
    keep_summaries: bool = Field(False, description="Keep last rows such as Mean and SD as data.")
    labels: Levels = Field(
        (), description="For ratings in words: every point's label, from the lowest to the highest."
    )
    choices: Levels = Field(
        (),
        description="For paired choices: the codes for the first and the second, such as "
        f"left,right or 0,1, and any for a tie; or `{BY_NAME}` if `value` names the winner.",
    )
    missing: Levels = Field(
        (),
        description=f"The codes that stand for no answer, such as -9. `{NO_OTHERS}` among them "
        "says that any other value is an answer.",
    )

    @classmethod
    def names(cls, kind: type[Analysis]) -> list[str]:
        """The options that apply to a kind. Its own parameter of the same name wins."""
        return [name for name in cls.model_fields if name not in kind.Params.model_fields]


def table_of(source: Any, subject: str, options: TableOptions) -> FileTable:
    """Read a file, or take a DataFrame's cells as they are. Its rows are numbered from 0."""
    import pandas as pd

    if isinstance(source, str | Path):
        reading = options.model_dump(exclude={"labels", "choices", "missing"})
        table = read_table(Path(source), text=[subject], **reading)
        table.unpack()
        return table
    if not isinstance(source, pd.DataFrame) or not source.columns.is_unique:
        remedy = "Give a file's path, or a DataFrame with a different name for each column."
        raise UserError("this cannot be analysed", place="table", remedy=remedy)
    frame = source.reset_index(level=[n for n in source.index.names if n and n not in source])
    cells = {str(name): list(map(plain, column)) for name, column in frame.items()}
    rows = list(range(len(frame)))
    return FileTable(Path("table"), Grid("table", [], {}), cells, rows, (), ".", exact=True)


def analyse_table(
    analysis: Analysis,
    table: FileTable,
    subject: str,
    options: TableOptions,
    warn: Callable[[str], None],
    flag: Naming = str,
) -> Result:
    """Run an analysis on a table. A column or level that the table lacks is a mistake."""
    try:
        data = FileData(table, subject, analysis, options, flag)
        raise_all(
            UserError(
                f"`{column}` has no level `{level}`",
                place=flag(keys[0]),
                remedy=suggest(level, data.order(column)),
            )
            for keys, (column, level) in analysis.named_levels().items()
            if level not in data.order(column)
        )
        result = analysis.apply(data)
    except UserError as error:
        for one in each(error):
            one.place = one.place or str(table.path)
        raise
    finally:
        for text in table.notes:
            if not any(doubt.message in text for doubt in table.doubts):
                warn(text)
    result.statements[:0] = data.statements
    for text in result.warnings:
        warn(text)
    return result


class FileData(Data):
    """A table's columns as an analysis needs them. Mistakes name the file's line."""

    def __init__(
        self,
        table: FileTable,
        subject: str,
        analysis: Analysis,
        options: TableOptions,
        flag: Naming,
    ) -> None:
        import pandas as pd

        self._table, self._flag = table, flag
        self._not_numbers: dict[str, UserError] = {}
        self._choice: str | None = None
        self.statements: list[str] = []
        """How the rows were chosen, and how the answers were turned into numbers."""
        params = analysis.params
        self._needed = needed = {("subject",): subject, **analysis.columns()}
        add_joined(table, needed.values())
        add_subject(table, subject, flag)
        raise_all(self._absent(keys, name) for keys, name in needed.items() if not table.find(name))
        where = getattr(params, "where", {})
        trial_runs, self.statements = leave_out_trial_runs(table, subject, where, flag)

        optional = [name for name in analysis.optional_columns() if table.find(name)]
        factors = list(dict.fromkeys([*self._named(_FACTORS), *analysis.marked_random]))
        pair = [name for side in ("first", "second") if (name := getattr(params, side, None))]
        measured = [
            x for x in (*optional, *self._named(_MEASUREMENTS)) if x not in (subject, *pair)
        ]
        kept = self._kept_rows(where)
        self.statements += unfinished_responses(table, kept, flag)
        self._empty_non_answers([name for name in measured if name not in where], kept, options)
        columns: dict[str, list[Any]] = {
            name: table.levels(name, none_is_level=True) for name in factors if name not in measured
        }
        if not _is_own(table):
            raise_all(self._ambiguities(params, options, columns, pair))

        given = getattr(params, "lowest", None)
        lowest = 1 if given is None else given
        rated = self._named(_RATINGS) if options.labels else []
        columns |= {x: labelled_ratings(table, x, options.labels, lowest, flag) for x in rated}
        points = dict(enumerate(options.labels, lowest))
        if rated:
            coding = [f"{label} = {point}" for point, label in points.items()]
            self.statements.append(f"The ratings were read as {joined(coding, len(coding))}.")
        columns |= self._choices(analysis, pair, options)
        for name in dict.fromkeys([*needed.values(), *optional]):
            if name not in columns:
                columns[name] = self._read(name, name in measured)
        raise_all(table.doubts)
        # A plug-in may read columns that it has not declared.
        is_plugin = analysis.kind not in ANALYSES.built_in()
        for name in table.columns:
            if name not in columns and (is_plugin or is_context_column(name)):
                columns[name] = table.values(name)
        super().__init__(
            pd.DataFrame(columns),
            subject,
            labels=dict.fromkeys(rated, points),
            items=dict.fromkeys(rated, Item("", len(points), options.labels)),
            random=analysis.marked_random,
            participants=_by_slot(table, subject),
            left_out=[*trial_runs, *(LeftOut(x, "a summary row") for x in table.summaries)],
            simulated=_is_simulated(table),
        )

    def _named(self, roles: Sequence[str]) -> list[str]:
        """The columns that these parameters name, other than the participant's."""
        found = (name for keys, name in self._needed.items() if keys[0] in roles)
        return [name for name in dict.fromkeys(found) if name != self._needed["subject",]]

    def _absent(self, keys: Where, name: str) -> UserError:
        option, remedy = self._flag(keys[0]), suggest(name, self._table.columns)
        if keys == ("subject",):
            remedy += (
                f" If each row is a person, give `{option} row`; if all are one, `{option} file`."
            )
        return UserError(f"there is no column `{name}` for {option}", remedy=remedy)

    def _kept_rows(self, where: Mapping[str, Any]) -> list[bool]:
        """Whether ``where`` keeps each row."""
        kept = [True] * len(self._table)
        for column, levels in where.items():
            cells = zip(kept, self._table.levels(column, none_is_level=True), strict=True)
            kept = [keep and x is not None and level_text(x) in levels for keep, x in cells]
        return kept

    def _empty_non_answers(
        self, measured: list[str], kept: list[bool], options: TableOptions
    ) -> None:
        """Empty the codes for no answer, and the text of other trial types that ``where`` drops."""
        table = self._table
        for name in measured if not all(kept) else ():
            cells = zip(table.texts(name), kept, strict=True)
            table.empty(name, [not (keep or x is None or is_number(x)) for x, keep in cells])
        missing = (*options.missing, NO_OTHERS) if _is_own(table) else options.missing
        factors = self._named(_DESIGN)
        answers = [name for name in self._named(_RATINGS) if name not in factors]
        codes = {*options.choices, *options.labels}
        self.statements += empty_missing(table, answers, factors, kept, missing, codes, self._flag)

    def _ambiguities(
        self, params: Any, options: TableOptions, factors: dict[str, list[Any]], pair: list[str]
    ) -> Iterator[UserError]:
        table, flag, subject = self._table, self._flag, self._needed["subject",]
        yield from rival_sheets(table, list(self._needed.values()), flag)
        if not options.keep_summaries:
            yield from summaries_as_people(table, subject, flag)
        columns = {subject: table.values(subject), **factors}
        groups = [[name] for name in columns if name not in pair]
        for names in (*groups, [name for name in pair if name in columns]):
            shared = {name: columns[name] for name in names}
            yield from look_alikes(table, shared, getattr(params, "levels", {}), flag)
        if not options.labels:
            yield from unknown_lowest_point(table, params, flag)

    def _choices(
        self, analysis: Analysis, pair: list[str], options: TableOptions
    ) -> dict[str, list[Any]]:
        """Read the value of an analysis of paired choices, however the table codes it."""
        params, table = analysis.params, self._table
        value = type(params).model_fields.get("value")
        reads_flags = value is not None and value.default == FLAG
        if (
            not (len(pair) == 2 or reads_flags)
            or getattr(params, "trials", None)
            or analysis.kind not in ANALYSES.built_in()
        ):
            if options.choices:
                remedy = "Leave it out. It is for paired choices, with a row for each."
                raise UserError("this does not apply", place=self._flag("choices"), remedy=remedy)
            return {}
        columns = {}
        for name in [params.value] if isinstance(params.value, str) else params.value:
            flags = [x for x in (*flag_columns(name), name) if x.endswith(FLAG) and table.find(x)]
            if flags and not options.choices:
                columns[name] = self._read(name if reads_flags else flags[0], name in flags)
            elif not (reads_flags or options.choices) and _holds_scores(table, name, pair):
                continue
            elif found := read_choices(table, name, pair, options.choices, self._flag):
                columns[flag_columns(name)[0]] = found[0]
                if name not in pair:
                    columns[name] = found[0]
                self.statements.append(found[1])
            elif reads_flags:
                self._choice = name
        return columns

    def _read(self, name: str, measured: bool) -> list[Any]:
        table = self._table
        for error in table.failed_formulas(name) if measured else ():
            table.note(f"{error.place}: {error.message}")
        values = table.values(name)
        if measured and any(isinstance(value, str) for value in values):
            try:
                return table.numbers(name)
            except UserError as error:
                self._not_numbers[name] = error
        return values

    def numbers(self, column: str) -> Floats:
        if column in self._not_numbers and column not in self._numbers:
            error = self._not_numbers[column]
            if column == self._choice:
                error.remedy = self._choice_remedy()
                raise error
            ratings = anchored_ratings(self._table, column, error, self._flag)
            self._numbers[column] = np.array(ratings, dtype=float)
        return super().numbers(column)

    def refuse(self, wrong: NDArray[np.bool_], column: str, wanted: str, hint: str = "") -> None:
        hint = f"{self._choice_remedy()} {hint}" if column == self._choice else hint
        super().refuse(wrong, column, wanted, hint.strip())

    def other_columns(self, used: set[str]) -> Iterator[tuple[str, Indices]]:
        import pandas as pd

        rows, taken = self.frame.index.to_numpy(), set(map(self._table.find, used))
        for name in self._table.columns:
            if name not in taken:
                yield name, pd.Series(self._table.texts(name)).factorize()[0][rows]

    def _choice_remedy(self) -> str:
        return f"Give {self._flag('choices')} the codes for the first and the second of the pair."

    def place(self, label: Hashable) -> str:
        return self._table.place(int(str(label)))


def _by_slot(table: FileTable, subject: str) -> list[str]:
    """Where the file has slots, as ``trials.csv`` does, they order the participants."""
    if "slot" not in table.columns:
        return []
    rows = zip(table.values("slot"), table.texts(subject), strict=True)
    return [name for _, name in sorted({(s, n) for s, n in rows if isinstance(s, int) and n})]


def _holds_scores(table: FileTable, name: str, pair: Sequence[str]) -> bool:
    """Whether the value of a test for each pair stays as it is, as 0 or 1 for ``correct`` does."""
    return name in pair or set(table.values(name)) <= {None, 0, 0.5, 1}


def _is_own(table: FileTable) -> bool:
    """Whether camstudy wrote these rows, so that each cell means what it says."""
    return "protocol_version" in table.columns


def _is_simulated(table: FileTable) -> bool:
    """Whether camstudy marked these rows as simulated."""
    return "simulated" in table.columns and any(x is True for x in table.values("simulated"))
