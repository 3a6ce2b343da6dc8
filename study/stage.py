"""What a task can do in a trial: present motion, ask, and listen."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from camstudy.protocols.items import AnyItem
from camstudy.protocols.strings import Strings
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe


class Answer(NamedTuple):
    """A confirmed answer. Times run from the flip that first showed the question."""

    value: Any
    """An option's key, a ranking's keys with the best first, a number or some text. None if an
    optional question was passed over."""
    rt_s: float | None
    """Seconds until the first selection or the first typed character."""
    confirm_s: float
    changes: int = 0


class Presses(NamedTuple):
    """The presses of one key during a presentation. Times run from its onset."""

    times_s: list[float]
    event_s: float | None
    """The time of the flip that first showed an event of the camera or the scene, or None."""
    closed_s: float
    """When presses stopped counting."""
    later_s: Sequence[float] = ()
    """The times of the flips that first showed each further event."""


class Aim(NamedTuple):
    """What the participant is to produce with the controls."""

    quantity: Literal["setting", "distance", "angle"]
    standard: float = 0.0
    """The distance or the angle to match."""


class Outcome(NamedTuple):
    """Where a presentation ended."""

    time_s: float
    distance: float = 0.0
    """Scene metres covered."""
    angle: float = 0.0
    """Degrees turned to the left."""
    setting: float | None = None
    """The adjusted factor's value. It began at ``start``, and turned round ``reversals`` times."""
    start: float | None = None
    reversals: int = 0


def outcome_of(shown: Presentation) -> Outcome:
    """Sum up a finished presentation. One that a distance ended counts as covering just that."""
    limit_m = shown.recipe.until_distance_m if shown.ended_by == "distance" else None
    done = Outcome(shown.t_s, limit_m or shown.distance_m, round(shown.turned_deg, 6))
    if knob := shown.knob:
        start = knob.knob.values[knob.start]
        return done._replace(setting=knob.value, start=start, reversals=knob.reversals)
    return done


class Stage(ABC):
    """What a task calls to show motion to the participant and to collect answers.

    camstudy passes a stage to ``Task.run``; a task never makes one. The stage handles
    interruptions, times each answer in seconds and writes the frame logs.

    Examples
    --------
    A task's ``run`` that shows the motion and times one answer:

    >>> from camstudy import Choice
    >>> question = Choice.asking("Did it move?", {"yes": "Yes", "no": "No"})
    >>> def run(stage, recipes):
    ...     stage.present(recipes, hint="Watch the door.", then=question)
    ...     answer = stage.ask(question)
    ...     return {"response": answer.value, "rt_s": answer.rt_s}

    To test it without a window, pass a stand-in:

    >>> from unittest.mock import create_autospec
    >>> stage = create_autospec(Stage, instance=True)
    >>> stage.ask.return_value = Answer("yes", rt_s=0.8, confirm_s=1.1)
    >>> run(stage, [])
    {'response': 'yes', 'rt_s': 0.8}
    """

    strings: Strings

    @abstractmethod
    def present(
        self,
        recipes: Sequence[Recipe],
        *,
        labels: Sequence[str] = (),
        side_by_side: bool = False,
        hint: str = "",
        then: AnyItem | None = None,
        loop: bool = False,
    ) -> None:
        """Show each recipe to its end, with a label above and a hint below.

        The last frame stays until the next question. Name that as ``then``, and it is typeset
        beforehand so that it appears on the very next flip.

        Parameters
        ----------
        recipes
            The presentations, as ``Task.run`` received them.
        labels
            One label for each recipe, or none.
        side_by_side
            Whether to show them at the same time, up to six. By default they follow one another.
        loop
            With ``side_by_side``: after one whole showing, keep playing them above each choice or
            ranking that the trial goes on to ask.
        """

    def perform(self, recipe: Recipe, *, aim: Aim | None = None, label: str = "") -> Outcome:
        """Show a recipe under a label, and return where it ended.

        With an ``aim``, the stage tells the participant which controls to use.
        """
        raise NotImplementedError  # A stage that does not declare `task.perform` is never asked.

    def loops(self) -> int:
        """How many more whole showings ``loop`` has given in this trial, after the first."""
        return 0

    @abstractmethod
    def ask(self, item: AnyItem, *, title: str = "", timed: bool = True) -> Answer:
        """Ask one question. If it is ``timed``, an interruption voids the trial."""

    @abstractmethod
    def listen(
        self, recipe: Recipe, *, key: str, after_s: float, signal: bool, hint: str = ""
    ) -> Presses:
        """Show a recipe, and collect presses of ``key`` until ``after_s`` seconds past its end.

        ``signal`` tells a simulated observer whether there is something to notice.
        """

    @abstractmethod
    def tell(self, text: str, title: str = "") -> None:
        """Show text until the participant goes on."""

    @abstractmethod
    def early_presses(self) -> int:
        """How often a digit, Enter or the key of ``listen`` went down too early in this trial.

        That is before the first question appeared, or in ``listen`` before the first event.
        A key that ends or acts in the trial's motion does not count.
        """
