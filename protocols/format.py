"""The protocol file, format 1."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from camstudy.core.input_settings import Input
from camstudy.core.params import InputFile, Params, mistake
from camstudy.core.unions import keyed_by
from camstudy.protocols.factors import ColumnName, GivenLevel, Name, Ordering, distinct
from camstudy.protocols.online import Online
from camstudy.protocols.parts import Part
from camstudy.protocols.settings import Display, Rule, Safety
from camstudy.protocols.steps import INNER, Consent, FlowStep, Reveal, Screens
from camstudy.protocols.strings import Strings

FORMAT = 1


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Order(FlowStep):
    """Runs several steps, or lists of steps, in an order that depends on the slot."""

    order: Ordering = Field(description="How to order them.")
    of: list["Branch"] = Field(min_length=2, description="The steps, or lists of steps.")


AnyStep = Screens | Part | Order
Step = Annotated[
    AnyStep,
    keyed_by("step", {"part": Part, "consent": Consent, **INNER, "reveal": Reveal, "order": Order}),
]
Branch = Annotated[
    list[Step],
    Field(min_length=1),
    BeforeValidator(_listed, json_schema_input_type=list[Step] | Step),
]


def _known_format(value: Any) -> Any:
    if isinstance(value, int) and value > FORMAT:
        raise mistake(f"this camstudy reads format {FORMAT}, not {value}", "Upgrade camstudy.")
    return FORMAT if value == str(FORMAT) else value


class Definition(Params):
    """A study: its design, its stimuli and its analysis plan."""

    format: Annotated[Literal[1], BeforeValidator(_known_format)] = Field(
        description="The version of this format."
    )
    name: Name = Field(description="The study's short name.")
    title: str = Field("", description="Its title in reports.")
    description: str = Field("", description="What it asks, in a few sentences.")
    seed: int = Field(1, description="With the slot, it decides every shuffle.")
    slots: int = Field(12, ge=1, le=100_000, description="Planned participants.")
    slots_reason: str = Field(
        "", description="Why that many, in sentences for the methods and the preregistration."
    )
    groups: dict[
        ColumnName, Annotated[list[GivenLevel], Field(min_length=2), AfterValidator(distinct)]
    ] = Field({}, description="Factors between participants, crossed and dealt out by slot.")
    allocation: Literal["rotation", "random"] = Field(
        "rotation",
        description="How slots go to the `groups`: in turn, or shuffled within blocks that hold "
        "each group twice.",
    )
    display: Display = Field(Display(), description="How scenes are drawn.")
    input: Input = Field(Input(), description="What participants drive and answer with.")
    text: Strings = Field(Strings(), description="Replacements for the built-in strings.")
    plugins: list[InputFile] = Field([], description="Python files to run, which add kinds.")
    stations: Annotated[list[Name], AfterValidator(distinct)] = Field(
        [], description="The computers that share the slots."
    )
    safety: Safety = Field(Safety(), description="The stop key and the sickness rating.")
    exclusion: list[Rule] = Field([], description="Rules that exclude a participant.")
    markers: Literal["lsl"] | None = Field(
        None, description="`lsl` sends events and poses to a lab's recorder."
    )
    online: Online = Field(Online(), description="For participants in a browser.")
    flow: list[Step] = Field(min_length=1, description="The session, step by step.")
    analysis: list[dict[str, Any]] = Field([], description="The planned analyses.")
