"""Running a trial's task with made-up answers, to list what it asks of its stage."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from camstudy.core.kinds import is_plugin
from camstudy.participants.observers import Observer, Situation
from camstudy.protocols.factors import Levels
from camstudy.protocols.items import AnyItem
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.recipe import Recipe
from camstudy.study.stage import Aim, Answer, Outcome, Presses, Stage
from camstudy.study.study import Study

PLUGIN_RUNS = 8
"""A plug-in task may show things that depend on the answers, so it gets this many sets of them."""
LIMIT_CALLS = 1000
"""A task that waits for a certain answer may never get it, so a run ends after this many calls."""


class Call(NamedTuple):
    """A task's call of a method of its stage. ``options`` are those of ``present``."""

    method: str
    recipes: Sequence[Recipe] = ()
    item: AnyItem | None = None
    options: Mapping[str, Any] = {}


def calls_in(study: Study, trial: Trial, levels: Levels | None = None) -> list[Call]:
    """Return the calls of a trial's task, in order."""
    task, recipes = study.task(trial, levels), study.recipes(trial, levels)
    part, calls = study.protocol.parts[trial.part], list[Call]()
    situation = Situation(part.part, 0, part.simulate, trial.groups | (levels or trial.levels))
    with study:
        for run in range(PLUGIN_RUNS if is_plugin(type(task)) else 1):
            with suppress(_Endless):
                task.run(stage := _ListingStage(study, situation, run), recipes)
            calls += stage.calls
    return calls


class _Endless(Exception):
    """The task has made ``LIMIT_CALLS`` calls."""


class _ListingStage(Stage):
    """Shows nothing. It lists a task's calls, and answers at random."""

    def __init__(self, study: Study, situation: Situation, run: int) -> None:
        self.strings, self.calls = study.protocol.definition.text, list[Call]()
        self._situation, self._run, self._asked = situation, run, 0

    def _note(self, call: Call) -> None:
        self.calls.append(call)
        if len(self.calls) >= LIMIT_CALLS:
            raise _Endless

    def present(self, recipes: Sequence[Recipe], **options: Any) -> None:
        self._note(Call("present", tuple(recipes), options.get("then"), options))

    def perform(self, recipe: Recipe, *, aim: Aim | None = None, label: str = "") -> Outcome:
        self._note(Call("perform", [recipe]))
        setting = recipe.knob.values[-1] if recipe.knob else None
        return Outcome(1.0, 1.0 + self._run, 10.0 + self._run, setting, setting)

    def ask(self, item: AnyItem, *, title: str = "", timed: bool = True) -> Answer:
        self._note(Call("ask", item=item))
        self._asked += 1
        value, rt_s = Observer(self._run, self._asked, null=True).answer(self._situation, item)
        return Answer(value, rt_s, rt_s)

    def listen(self, recipe: Recipe, *, after_s: float, **options: Any) -> Presses:
        self._note(Call("listen", [recipe]))
        return Presses([after_s] if self._run % 2 else [], None, after_s)

    def tell(self, text: str, title: str = "") -> None:
        self._note(Call("tell"))

    def early_presses(self) -> int:
        return 0
