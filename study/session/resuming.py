"""The stage that a task is given. With it, a trial goes on after a stop from its last answer."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from camstudy.protocols.items import AnyItem
from camstudy.stimuli.recipe import Recipe
from camstudy.study.rehearsal import Call
from camstudy.study.session.stage import SessionStage
from camstudy.study.stage import Aim, Answer, Outcome, Presses, Stage


class ResumingStage(Stage):
    """Passes a task's calls on, but does not ask again what the journal has of this attempt.

    ``shown`` and ``items`` are the attempt's `trial_shown` and `item` events from before the stop.
    Its motion is shown again, since the remaining questions are about that. ``save`` is given each
    answer that does not end the trial, and whether the trial could go on from there.
    """

    def __init__(
        self,
        stage: SessionStage,
        shown: Mapping[str, Any] | None,
        items: Sequence[Mapping[str, Any]],
        save: Callable[[AnyItem, Answer, bool], None],
    ) -> None:
        self.strings = stage.strings
        self._stage, self._shown, self._save = stage, shown, save
        self._kept = deque(items)
        self._loops = 0
        self._latest: tuple[AnyItem, Answer] | None = None
        self._only_answers = True
        """Whether the result needs nothing of the participant but answers to questions."""
        self.recalled: list[tuple[AnyItem, Answer]] = []
        """The answers that came from the journal."""
        self.showings_again = 0
        """1 if the motion is shown again, and no answer on record has counted that."""
        self.voidable = not items
        """Whether the trial is at a point where an interruption spoils it."""

    def _next(self, call: Call, voidable: bool) -> None:
        """The trial goes on. What comes next acknowledges the latest answer, so that is saved."""
        if latest := self._latest:
            self._latest = None
            self._save(*latest, self._only_answers and self._stage.only_watched())
        self._stage.require(call)
        self.voidable = voidable and not self._kept

    def present(
        self, recipes: Sequence[Recipe], *, then: AnyItem | None = None, **options: Any
    ) -> None:
        self._next(Call("present", recipes, then, options), True)
        self._stage.present(recipes, then=None if self._kept else then, **options)

    def perform(self, recipe: Recipe, *, aim: Aim | None = None, label: str = "") -> Outcome:
        self._next(Call("perform", [recipe]), True)
        self._only_answers = False
        return self._stage.perform(recipe, aim=aim, label=label)

    def listen(self, recipe: Recipe, **options: Any) -> Presses:
        self._next(Call("listen", [recipe]), True)
        self._only_answers = False
        return self._stage.listen(recipe, **options)

    def tell(self, text: str, title: str = "") -> None:
        self._next(Call("tell"), False)
        self._stage.tell(text, title)

    def ask(self, item: AnyItem, *, title: str = "", timed: bool = True) -> Answer:
        self._next(Call("ask", item=item), timed)
        if self._kept and (kept := self._kept.popleft())["item"] == item.id:
            answer, self._loops = Answer(*(kept[key] for key in Answer._fields)), kept["loops"]
            self._stage.pass_over()
            self.recalled.append((item, answer))
            return answer
        answer = self._stage.ask(item, title=title, timed=timed)
        if self._stage.saves_answers:
            self._latest = item, answer
        return answer

    def loops(self) -> int:
        return self._loops + self.showings_again + self._stage.loops()

    def early_presses(self) -> int:
        return int(self._shown["early_presses"]) if self._shown else self._stage.early_presses()
