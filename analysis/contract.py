"""The contract of an analysis: a table of trials in; tables, sentences and figures out."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import BeforeValidator, Field
from pydantic.fields import FieldInfo

from camstudy.analysis.data import Data
from camstudy.analysis.display import joined, level_text, term_list
from camstudy.analysis.published import Published, stand_beside
from camstudy.analysis.readings import FILLED, run_fairly, settle_blanks
from camstudy.analysis.results import Result, TooLarge
from camstudy.analysis.tables import LeftOut, left_out_text
from camstudy.core import params as declared
from camstudy.core.documents import Where
from camstudy.core.errors import UserError, suggest
from camstudy.core.kinds import Kind, Registry
from camstudy.core.params import mistake

_NAMES_COLUMNS = object()
SCORES = "scores"
"""The name of the table in which an analysis passes its scores on."""


def listed(value: Any) -> Any:
    """Wrap a single value in a tuple, so that a parameter takes one value or a list."""
    return value if isinstance(value, list | tuple | Mapping) else (value,)


def _level(value: Any) -> Any:
    return level_text(value) if isinstance(value, bool | int | float) else value


def _distinct(value: Any) -> Any:
    names = () if value is None else listed(value)
    if isinstance(names, list | tuple) and len(set(map(str, names))) < len(names):
        raise mistake("a column is named twice here", "Name each once.")
    return names


def _parts(value: Any) -> Any:
    names = listed(value)
    if value is not None and not (names and all(isinstance(name, str) for name in names)):
        raise mistake("this is not a name or a list of names", "Write NAME or [pre, post].")
    if value is not None and (isinstance(names, Mapping) or len(set(names)) < len(names)):
        raise mistake("this is not a list of different names", "Write NAME or [pre, post].")
    return names[0] if len(names) == 1 else value


Column = Annotated[str, _NAMES_COLUMNS]
"""The type of a parameter that names a column, as in ``value: Column = "correct"``.

``camstudy check`` verifies that the column will exist, and rows where it is blank are reported.
``AnalysisParams`` has an example.
"""
OptionalColumn = Annotated[str | None, _NAMES_COLUMNS]
Columns = Annotated[
    tuple[str, ...],
    BeforeValidator(_distinct, json_schema_input_type=str | list[str]),
    _NAMES_COLUMNS,
]
"""A parameter that names one column or a list of them."""
_Scalar = str | float | bool
Level = Annotated[str, BeforeValidator(_level, json_schema_input_type=_Scalar)]
"""A level of a factor. Levels are compared as text, in which 2 and 2.0 are the same."""
Levels = Annotated[
    tuple[Level, ...], BeforeValidator(listed, json_schema_input_type=_Scalar | list[_Scalar])
]


def names_columns(field: FieldInfo) -> bool:
    """Whether a parameter is a ``Column``, an ``OptionalColumn`` or ``Columns``."""
    return _NAMES_COLUMNS in field.metadata


class AnalysisParams(declared.Params):
    """The parameters that every analysis takes. Subclass it to add your own.

    Parameters
    ----------
    part
        The part or questionnaire to analyse, a list of them, or an earlier analysis's ``name``.
    title
        The heading in the report.
    where
        By column, the level or levels of the rows to keep.
    levels
        By column, the order of its levels.
    published
        Published values to show beside the new ones.

    Examples
    --------
    >>> class SpreadParams(AnalysisParams):
    ...     value: Column = "rt_s"
    >>> params = SpreadParams(where={"camera": "orbit"})
    >>> params.value, params.where
    ('rt_s', {'camera': ('orbit',)})
    """

    part: Annotated[str | tuple[str, ...] | None, BeforeValidator(_parts)] = Field(
        None,
        description="The part or questionnaire to analyse, or the `name` of an earlier analysis. "
        "A list joins several parts or questionnaires, with `part` as a factor.",
    )
    title: str | None = Field(None, description="The heading in the report.")
    where: dict[str, Levels] = Field(
        {}, description="Keep only the rows with these levels: `{column: level or [levels]}`."
    )
    levels: dict[str, Levels] = Field(
        {},
        description="The order of a column's levels: `{column: [levels]}`. The default is the "
        "protocol's order, or sorted order for a file.",
    )
    published: Published | None = Field(
        None, description="Published values, to stand beside the new ones."
    )


class RandomParams(AnalysisParams):
    """The parameters of an analysis that allows for random factors."""

    random: Columns = Field(
        (),
        description="Columns whose levels are a sample, such as scenes, so that tests and "
        "intervals speak of others like them. The default is the factors marked `random`; `[]` "
        "keeps to the levels shown.",
    )


class StandIn(NamedTuple):
    """The analysis that allows for random factors, in place of one that cannot."""

    unable: str
    """What cannot, as the subject of a sentence."""
    kind: str
    given: Mapping[str, Any] = MappingProxyType({})
    """Its parameters, beyond those that it shares with the other."""

    @property
    def named(self) -> str:
        """How a protocol asks for it."""
        given = "".join(
            f" with `{name}: {', '.join(map(level_text, listed(x)))}`"
            for name, x in self.given.items()
        )
        return f"`{self.kind}`{given}"


class Declared(NamedTuple):
    """What a protocol says of the table that an analysis reads, before there are any data."""

    levels: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    """By column."""
    units: Mapping[str, str] = MappingProxyType({})
    """By column, where its name does not end in one."""
    ratings: int | None = None
    """The number of items that are rating scales."""
    compared: str | None = None
    """The factor whose levels are shown together."""
    every_s: float | None = None
    """The time between two askings of the questions during a trial."""
    guess: float | None = None
    """The share of `correct` answers that guessing gives."""
    earlier_release: bool = False
    """Whether the plan was frozen or run under a release that asked less of it."""


class Analysis(Kind):
    """The base class of analyses. A subclass sets ``kind`` and writes ``run``.

    Callers use ``apply``, which checks the columns and selects the rows before it calls ``run``.

    Parameters
    ----------
    params
        An instance of the class's ``Params``, which is ``AnalysisParams`` or a subclass of it.

    Examples
    --------
    >>> import pandas as pd
    >>> class CountTrials(Analysis):
    ...     kind = "count_trials"
    ...     def run(self, data):
    ...         return Result(sentences=[f"There were {len(data)} trials."])
    >>> data = Data(pd.DataFrame({"participant": ["p1", "p1", "p2"]}))
    >>> CountTrials(AnalysisParams()).apply(data).sentences
    ['There were 3 trials.']
    """

    Params: ClassVar[type[declared.Params]] = AnalysisParams
    marked_random: tuple[str, ...] = ()
    """The factors that the protocol marks ``random``, for ``describe``. Empty outside a plan."""
    _explains_random: ClassVar[bool] = False
    """Whether its own description and notes say how it allows for random factors."""
    _declared = Declared()
    """For the wording of the built-in kinds. Empty outside a plan."""

    def __init__(self, params: Any) -> None:
        self.params = params

    def run(self, data: Data) -> Result:
        """Analyse the rows that ``where`` kept. There is at least one, and ``columns`` exist."""
        raise NotImplementedError(f"the analysis `{self.kind}` has no run()")

    def describe(self) -> str:
        """What the analysis did, in whole sentences in the past tense, for the methods section."""
        return self.summary_line()

    def columns(self) -> dict[Where, str]:
        """The columns that this entry needs, each under the keys of the parameter that names it."""
        found: dict[Where, str] = {}
        for name, field in type(self.params).model_fields.items():
            value = getattr(self.params, name)
            if not names_columns(field) or value is None:
                continue
            if isinstance(value, str):
                found[name,] = value
            else:
                found |= {(name, i): column for i, column in enumerate(value)}
        for name in ("where", "levels"):
            found |= {(name, column): column for column in getattr(self.params, name, {})}
        return found

    def optional_columns(self) -> tuple[str, ...]:
        """Columns that it reads where they exist, and whose blanks leave no row out."""
        return ()

    def score_columns(self) -> tuple[str, ...]:
        """The factors and scores in its table ``scores``, which a ``name`` passes on. By default
        there is no such table.
        """
        return ()

    def named_levels(self) -> dict[Where, tuple[str, str]]:
        """The (column, level) pairs that this entry names, keyed as in ``columns``."""
        return {
            (name, column, i): (column, level)
            for name in ("where", "levels")
            for column, levels in getattr(self.params, name, {}).items()
            for i, level in enumerate(levels)
        }

    def random_columns(self, marked: tuple[str, ...]) -> tuple[str, ...]:
        """The columns that it generalises over, given the factors that are marked ``random``."""
        params = self.params
        if not isinstance(params, RandomParams):
            return ()
        if "random" in params.model_fields_set:
            return tuple(listed(params.random or ()))
        return self.pooled(marked)

    def pooled(self, columns: Sequence[str]) -> tuple[str, ...]:
        """Those of these columns that it averages over: it names them in no other role."""
        apart = {
            column
            for keys, column in self.columns().items()
            if keys[0] not in ("levels", "random")
            and (keys[0] != "where" or len(self.params.where[column]) == 1)
        }
        return tuple(column for column in columns if column not in apart)

    def stand_in(self) -> StandIn | None:
        """If it cannot allow for random factors, the analysis that can."""
        return None

    def refusal(self, marked: tuple[str, ...]) -> UserError | None:
        """The error to give if it would mislead, such as by ignoring a random factor.

        Such a plan does not pass `check`, but its protocol opens, so that a study can go on.
        """
        random, other = self.random_columns(marked), self.stand_in()
        if not (random and other):
            return None
        return UserError(
            f"{other.unable} cannot allow for the random factor `{random[0]}`, and would find "
            "effects that are not there",
            remedy=f"Use {other.named}, which can. For a result that holds only for the "
            "levels shown, leave the factor out of `random`: in a protocol, write `random: []`.",
        )

    def plan(self) -> str:
        """Return ``describe()``, followed by its random factors and the rows that it keeps."""
        text = self.describe()
        if (random := self.random_columns(self.marked_random)) and not self._explains_random:
            text += (
                f" Tests and intervals allowed for the sampling of {term_list(random)} as well as "
                "participants: the variance was that of a quasi-F ratio (Clark, 1973), extended to "
                "unbalanced designs, with approximate degrees of freedom (Satterthwaite, 1946)."
            )
        if kept := self._kept("was"):
            text += f" We used only the data where {kept}."
        return text

    def apply(self, data: Data) -> Result:
        """Check the columns, keep the rows asked for, run, and account for whatever is left out."""
        result = self._run_on_kept(data) if len(data) else _no_data(data.left_out)
        result.kind = self.kind
        result.title = getattr(self.params, "title", None) or result.title or self._name()
        result.simulated = data.simulated
        for shown in (*result.tables, *result.figures):
            shown.simulated = data.simulated  # type: ignore[attr-defined]
        if data.quick:
            result.figures.clear()
        elif result.tables and (published := getattr(self.params, "published", None)):
            stand_beside(result, published)
        return result

    def _run_on_kept(self, data: Data) -> Result:
        columns = self.columns()
        data = data.requiring(columns.values()).ordered(getattr(self.params, "levels", {}))
        statements = [
            f"No row has {column} = {level}. {suggest(level, data.order(column))}"
            for column, level in self.named_levels().values()
            if level not in data.order(column)
        ]
        data = self._with_random(data)
        everybody = data.participants
        data = settle_blanks(self, data.where(getattr(self.params, "where", {})))
        kept = set(data.participants)
        gone = [LeftOut(x, f"no row where {self._kept()}") for x in everybody if x not in kept]
        used = [column for keys, column in columns.items() if keys[0] not in ("where", "levels")]
        blanks = data.blanks(c for c in (data.subject, *used) if c not in self.optional_columns())
        named_random = [column for keys, column in columns.items() if keys[0] == "random"]
        data = data.complete([data.subject, *(x for x in named_random if x in data.random)])
        if not len(data.complete(self._factors())):
            return _no_data([*data.left_out, *gone, *(blanks if everybody else ())], statements)
        result = run_fairly(self, data)
        result.statements += dict.fromkeys(
            figure.caption for figure in result.figures if isinstance(figure, TooLarge)
        )
        result.figures = [figure for figure in result.figures if not isinstance(figure, TooLarge)]
        result.tables = [table for table in result.tables if table.rows]
        left_out = [*data.left_out, *gone, *blanks]
        if not (result.tables or result.statements or result.sentences or result.figures):
            statements = _no_data(left_out, statements).statements
        result.statements[:0] = statements
        for table in result.tables:
            own = [*data.left_out, *gone] if table.name.endswith(FILLED) else left_out
            table.left_out = list(dict.fromkeys([*own, *table.left_out]))
            table.labels = {**data.labels, **table.labels}
            if limit := self._kept():
                table.notes = [*table.notes, f"Only rows where {limit}."]
        for table in result.tables[:1]:
            if data.random and isinstance(self.params, RandomParams) and not self._explains_random:
                sampled = joined(["participants", *data.random])
                table.notes = [*table.notes, f"Tests and intervals allow for sampling {sampled}."]
            table.notes = [*table.notes, *(f"Warning: {text}" for text in result.warnings)]
        return result

    def _with_random(self, data: Data) -> Data:
        """The data, with the random factors that this analysis is to allow for."""
        if not isinstance(self.params, RandomParams):
            return data
        if error := self.refusal(data.random):
            raise error
        named = [column for keys, column in self.columns().items() if keys[0] == "random"]
        for column in named:
            if column == data.subject or not (column in self.params.where or self.pooled([column])):
                raise UserError(
                    f"`{column}` has two roles in this analysis",
                    remedy="Participants are always random. Name the scenes or clips as `random`, "
                    "and in no other parameter.",
                )
        return data.with_random(x for x in self.random_columns(data.random) if x != data.subject)

    def _name(self) -> str:
        built_in = self.kind in ANALYSES.built_in()
        return self.kind.replace("_", " ").capitalize() if built_in else self.kind

    def _expected_levels(self, column: str) -> tuple[str, ...]:
        """The levels that `where` keeps, or else those declared. Empty if they are not known."""
        kept: tuple[str, ...] = getattr(self.params, "where", {}).get(column, ())
        return kept or self._declared.levels.get(column, ())

    def _factors(self) -> list[str]:
        named = self.columns().items()
        return [column for keys, column in named if keys[0] in ("by", "within", "between")]

    def _kept(self, verb: str = "is") -> str:
        where = getattr(self.params, "where", {})
        return " and ".join(f"{name} {verb} {' or '.join(kept)}" for name, kept in where.items())


NO_DATA = "There are no data to analyse."


def _no_data(left_out: Sequence[LeftOut], statements: Sequence[str] = ()) -> Result:
    """Say that nothing is left to analyse, and who was left out and why."""
    why = [left_out_text(list(dict.fromkeys(left_out)))] if left_out else []
    return Result(statements=[*statements, NO_DATA, *why])


ANALYSES = Registry("analysis", Analysis, "camstudy.analysis.kinds", "camstudy.analyses")
