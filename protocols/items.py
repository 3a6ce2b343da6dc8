"""The questions of a questionnaire, or of a rating task."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self, TypeGuard

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from camstudy.core.params import Params, mistake
from camstudy.core.unions import one_of
from camstudy.protocols.factors import ColumnName, GivenLevel, Level, distinct, text_of
from camstudy.protocols.variables import names_in

TIE = "tie"
"""What is recorded in place of a level when the participant prefers neither of a pair."""
RANKED_ABOVE = " > "
"""What stands between the options where a table has a whole ranking as text."""
TICKED_BESIDE = "; "
"""What stands between the options where a table has all that were ticked as text."""
LIMIT_RANKED = 9
"""The most options of a ranking: one for each digit key."""
LIMIT_POINTS = 21
LIMIT_STEPS = 1000
"""The most steps of a slider."""


def _labelled(value: Any) -> Any:
    if isinstance(value, list) and all(isinstance(one, Level) for one in value):
        return {text_of(one): text_of(one) for one in distinct(value)}
    return value


Options = Annotated[
    dict[str, str],
    Field(min_length=2, max_length=20),
    BeforeValidator(_labelled, json_schema_input_type=dict[str, str | float] | list[Level]),
]
"""Maps each recorded value to the text shown for it. In a plain list the two are the same."""


def check_correct(correct: Level | None, options: dict[str, str]) -> None:
    """Raise a mistake if the right answer is not one of the options."""
    if correct is not None and text_of(correct) not in options and not names_in(correct):
        raise mistake(
            f"the right answer `{text_of(correct)}` is not one of the options",
            f"Use one of {', '.join(f'`{key}`' for key in options)}, or add it to them.",
        )


class Question(Params):
    """The keys that all types of questionnaire item share."""

    id: ColumnName = Field(description="The item's column in the tables.")
    prompt: str = Field(min_length=1, description="The question or statement.")
    required: bool = Field(True, description="Whether it must be answered.")

    @property
    def answer_s(self) -> float:
        """The estimated time to read and answer the item, in seconds."""
        return 2 + len(self.prompt.split()) / 4


class Likert(Question):
    """A rating on a scale of `points` whole numbers, which starts at `lowest`.

    Parameters
    ----------
    id
        The item's column in the tables.
    prompt
        The question or statement.
    points
        The number of points on the scale, from 2 to 21. The default is 5.
    lowest
        The number of the first point, from −10 to 1. The default is 1.
    labels
        Labels for the two ends of the scale, or one for every point. The default is none.
    required
        Whether the item must be answered. The default is true.

    Examples
    --------
    >>> item = Likert(id="smooth", prompt="How smooth?", points=3, labels=["Jerky", "Smooth"])
    >>> item.point_labels()
    ['Jerky', '', 'Smooth']
    """

    type: Literal["likert"] = Field("likert", description="The item's type.")
    points: int = Field(5, ge=2, le=LIMIT_POINTS, description="Points on the scale.")
    lowest: int = Field(1, ge=-10, le=1, description="The number of the first point, such as 0.")
    labels: list[str] = Field([], description="The two ends of the scale, or every point.")

    @model_validator(mode="after")
    def _labels_fit(self) -> Self:
        if len(self.labels) not in (0, 2, self.points):
            raise mistake(
                f"there are {len(self.labels)} labels for {self.points} points",
                "Give the two ends, or one label for each point.",
            )
        return self

    def bounds(self) -> tuple[int, int]:
        """The lowest and highest answers."""
        return self.lowest, self.lowest + self.points - 1

    def values(self) -> list[int]:
        """Every possible answer, from the lowest."""
        return list(range(self.lowest, self.lowest + self.points))

    def point_labels(self) -> list[str]:
        """A label for each point, empty where there is none."""
        if len(self.labels) == self.points:
            return self.labels
        low, high = self.labels or ("", "")
        return [low, *[""] * (self.points - 2), high]


class Slider(Question):
    """A rating on a line from `min` to `max`. It has no handle until the participant sets one."""

    type: Literal["slider"] = Field(description="The item's type.")
    min: float = Field(0, ge=-1e9, le=1e9, description="The left end.")
    max: float = Field(100, ge=-1e9, le=1e9, description="The right end.")
    step: float = Field(1, ge=1e-6, description="The distance between two possible answers.")
    labels: list[str] = Field(
        [], max_length=5, description="The two ends, or up to five labels at even distances."
    )

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        steps = (self.max - self.min) / self.step
        if steps <= 0:
            raise mistake("`max` is not above `min`", "Widen the range.")
        if abs(steps - round(steps)) > 1e-7 or not 2 <= round(steps) <= LIMIT_STEPS:
            raise mistake(
                f"steps of {self.step:g} divide the slider into {steps:g} parts",
                f"Give a `step` that makes a whole number of them, from 2 to {LIMIT_STEPS}.",
            )
        if len(self.labels) == 1:
            raise mistake("one label has no place on a slider", "Label both ends.")
        return self

    def bounds(self) -> tuple[float, float]:
        """The lowest and highest answers."""
        return self.min, self.max

    def values(self) -> list[float]:
        """Every possible answer, from the lowest."""
        steps = round((self.max - self.min) / self.step)
        exact = (round(self.min + i * self.step, 9) for i in range(steps + 1))
        return [int(value) if value % 1 == 0 else value for value in exact]


class Choice(Question):
    """A question that is answered by choosing one of several options.

    Parameters
    ----------
    id
        The item's column in the tables.
    type
        Always ``"choice"``.
    prompt
        The question.
    options
        From 2 to 20 options, as ``{recorded value: shown text}`` or as a list.
    correct
        The recorded value of the right option, if there is one. With ``several``, a list of them.
    several
        Whether any number of options may be ticked. The answer is then a list.
    match
        With ``several``: whether a right answer ticks ``"exactly"`` the options of ``correct``,
        ``"all"`` of them and perhaps others, or ``"any"`` of them.
    screen_out
        In a questionnaire: whether a wrong answer ends the session. The default is false.
    required
        Whether the item must be answered. The default is true.

    Examples
    --------
    In a task, ``asking`` fills in ``id`` and ``type``:

    >>> item = Choice.asking("Which was it?", {"walk": "Walking", "run": "Running"}, correct="run")
    >>> item.options[item.correct]
    'Running'
    """

    type: Literal["choice"] = Field(description="The item's type.")
    options: Options = Field(description="`{recorded: Shown, ...}`, or a list.")
    correct: GivenLevel | list[GivenLevel] | None = Field(
        None, description="The right option, if there is one. With `several`, a list of them."
    )
    several: bool = Field(
        False, description="Tick all that apply. Each option gets a column, with 1 or 0."
    )
    match: Literal["exactly", "all", "any"] = Field(
        "exactly",
        description="With `several`: a right answer ticks `exactly` the options of `correct`, "
        "`all` of them and perhaps others, or `any` of them.",
    )
    screen_out: bool = Field(False, description="In a questionnaire: end the session if wrong.")

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if self.correct == []:
            raise mistake("`correct` names no option", "Name one, or remove `correct`.")
        if isinstance(self.correct, list) and not self.several:
            raise mistake("only one option can be right here", "Name one, or add `several: true`.")
        for option in self.right_options():
            check_correct(option, self.options)
        if self.screen_out and self.correct is None:
            raise mistake("`screen_out` needs a right answer", "Add `correct`.")
        if self.match != "exactly" and not (self.several and self.correct is not None):
            raise mistake("`match` has nothing to judge", "Add `several: true` and `correct`.")
        if self.several and (odd := [option for option in self.options if ";" in option]):
            raise mistake(f"`{odd[0]}` cannot be one of several, since it has a `;`", "Rename it.")
        return self

    @property
    def answer_s(self) -> float:
        return super().answer_s + (len(self.options) if self.several else 0)

    def right_options(self) -> list[str]:
        """The recorded values that ``correct`` names."""
        named = self.correct if isinstance(self.correct, list) else [self.correct]
        return [text_of(option) for option in named if option is not None]

    def is_right(self, answer: str | Sequence[str] | None) -> bool:
        """Whether an answer agrees with ``correct``."""
        given = {answer} if isinstance(answer, str) else set(answer or ())
        right = set(self.right_options())
        if self.match == "any":
            return bool(given & right)
        return given >= right if self.match == "all" else given == right

    @classmethod
    def asking(cls, prompt: str, options: dict[str, str], correct: Level | None = None) -> Self:
        """Make the question that a task asks in a trial. Its ``id`` is ``answer``."""
        return cls(id="answer", type="choice", prompt=prompt, options=options, correct=correct)


class ChoiceOrTie(Choice):
    """A choice between the two members of a pair, whose third option is ``TIE``."""


class Rank(Question):
    """Puts options in order, best first. Each option's rank becomes a column, from 1."""

    type: Literal["rank"] = Field(description="The item's type.")
    options: Annotated[Options, Field(max_length=LIMIT_RANKED)] = Field(
        {}, description="`{recorded: Shown, ...}`, or a list."
    )
    of_part: str | None = Field(
        None,
        description="In a questionnaire: rank the levels of `factor` in this earlier part. "
        "They are called by their runs, in the order shown, unless `options` names them.",
    )
    factor: str | None = Field(None, description="With `of_part`: the factor that is ranked.")

    @model_validator(mode="after")
    def _has_options(self) -> Self:
        if (self.of_part is None) != (self.factor is None) or not (self.options or self.factor):
            raise mistake("there is nothing to rank", "Give `options`, or `of_part` and `factor`.")
        if odd := [option for option in self.options if ">" in option]:
            raise mistake(f"`{odd[0]}` cannot be ranked, since it has a `>`", "Rename it.")
        return self

    @property
    def answer_s(self) -> float:
        return super().answer_s + 1.5 * (len(self.options) or 3)


class Number(Question):
    """A typed number, with a decimal point or comma."""

    type: Literal["number"] = Field(description="The item's type.")
    min: float | None = Field(None, description="The lowest answer accepted.")
    max: float | None = Field(None, description="The highest answer accepted.")
    whole: bool = Field(False, description="Accept whole numbers only.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        low, high = self.bounds()
        if low > high or (self.whole and high - low < 1 and math.ceil(low) > high):
            raise mistake("no answer lies between `min` and `max`", "Widen the range.")
        return self

    def bounds(self) -> tuple[float, float]:
        """The lowest and highest answers, infinite where there is no limit."""
        return (
            -math.inf if self.min is None else self.min,
            math.inf if self.max is None else self.max,
        )


class Text(Question):
    """Free text."""

    type: Literal["text"] = Field(description="The item's type.")
    required: bool = Field(False, description="Whether it must be answered.")
    max_length: int = Field(1000, ge=1, le=10_000, description="The most characters accepted.")

    @property
    def answer_s(self) -> float:
        return super().answer_s + 30


AnyItem = Likert | Slider | Choice | Rank | Number | Text
_TYPES: dict[str, type[Params]] = {
    "likert": Likert,
    "slider": Slider,
    "choice": Choice,
    "rank": Rank,
    "number": Number,
    "text": Text,
}
Item = Annotated[AnyItem, one_of("type", _TYPES, "likert")]


def ticks_several(item: AnyItem | None) -> TypeGuard[Choice]:
    """Whether an item is a choice of the kind "tick all that apply"."""
    return isinstance(item, Choice) and item.several


def _distinct_ids(items: list[AnyItem]) -> list[AnyItem]:
    ids = [item.id for item in items]
    for i, name in enumerate(ids):
        if name in ids[:i]:
            raise mistake(f"two items have the id `{name}`", "Give each its own.")
    for item in filter(ticks_several, items):
        taken = {f"{item.id}_rt_s", *item_columns([one for one in items if one is not item])}
        if item.correct is not None:
            taken.add(f"{item.id}_correct")
        for option in item.options:
            if (column := f"{item.id}_{option}") in taken:
                message = f"the option `{option}` of `{item.id}` needs the column `{column}`"
                raise mistake(f"{message}, which is taken", "Rename the option or the item.")
    return items


def _fit_for_trials(items: list[AnyItem]) -> list[AnyItem]:
    for key in ("screen_out", "of_part"):
        if any(getattr(item, key, None) for item in items):
            raise mistake(f"`{key}` cannot be used in a trial", "Ask this in a `questionnaire`.")
    return items


QuestionnaireItems = Annotated[list[Item], AfterValidator(_distinct_ids)]
Items = Annotated[QuestionnaireItems, AfterValidator(_fit_for_trials)]
"""The questions of a task."""


def ranking_values(name: str, ranking: Sequence[str] | None) -> dict[str, Any]:
    """The columns of one ranking: ``name`` holds all of it, and ``name_OPTION`` each rank."""
    ranks = {f"{name}_{option}": rank for rank, option in enumerate(ranking or (), 1)}
    return {name: RANKED_ABOVE.join(ranking) if ranking else None, **ranks}


def ticked_values(
    name: str, ticked: Sequence[str] | None, offered: Iterable[str]
) -> dict[str, Any]:
    """The columns of one answer with ``several``: ``name`` holds all that were ticked, and
    ``name_OPTION`` 1 or 0. With no answer they are all empty.
    """
    each = {f"{name}_{option}": int(option in ticked) if ticked else None for option in offered}
    return {name: TICKED_BESIDE.join(ticked) if ticked else None, **each}


def item_columns(items: Sequence[AnyItem]) -> dict[str, str]:
    """The columns that answers to these items fill, with their meanings."""
    columns = {}
    for item in items:
        columns[item.id] = item.prompt
        columns[f"{item.id}_rt_s"] = f"Time to the first selection or key for `{item.id}`."
        if isinstance(item, Choice) and item.correct is not None:
            columns[f"{item.id}_correct"] = f"1 where `{item.id}` was answered rightly, else 0."
        for option in item.options if isinstance(item, Rank) else ():
            columns[f"{item.id}_{option}"] = f"The rank of `{option}` in `{item.id}`; 1 is best."
        if ticks_several(item):
            columns[item.id] += " (All that were ticked, with semicolons between them.)"
            for option, label in item.options.items():
                columns[f"{item.id}_{option}"] = (
                    f"1 where “{label}” was ticked, else 0: {item.prompt}"
                )
    return columns
