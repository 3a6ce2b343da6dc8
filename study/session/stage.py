"""What the session loop needs of a stage, beyond what tasks use."""

import signal
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

from camstudy.participants.observers import Situation
from camstudy.protocols.during import During
from camstudy.protocols.items import AnyItem
from camstudy.protocols.parts import Part
from camstudy.protocols.strings import Strings
from camstudy.study.abilities import WINDOW, Abilities
from camstudy.study.needs import UNSEEN, Need, call_needs, check_needs
from camstudy.study.rehearsal import Call
from camstudy.study.session.markers import Markers
from camstudy.study.session.progress import Progress
from camstudy.study.stage import Answer, Stage

WriteFrames = Callable[[int, Mapping[str, Sequence[Any]]], str | None]
"""Stores the frames of a trial's nth presentation, and returns the file's name."""


class Pauses(NamedTuple):
    """A part's ``during``, and what a stage calls each time that its questions are due."""

    during: During
    ask: Callable[[], None]


class SessionStage(Stage):
    """A stage that a whole session can run on.

    Whatever the journal records as shown is abstract, so that no stage can leave it out.
    """

    abilities: Abilities
    part: Part | None = None
    """The running trial's part."""
    answer_key = ""
    """The key for which the running trial listens, if any."""
    situation: Situation
    position: Progress
    """Where the session stands."""
    resumes_silently = False
    """Whether the participant noticed no interruption before this sitting. The session then goes
    on without a greeting, and finishes a trial that was under way instead of voiding it."""
    markers: Markers | None = None
    """Where events and poses go, if the protocol has `markers`."""
    saves_answers = False
    """Whether each answer within a trial is saved before the trial goes on."""
    on_answer: Callable[[AnyItem, Answer], None] | None = None
    """A stage may call this to have an answer saved at once, even a trial's last."""
    pauses: Pauses | None = None
    """The questions for which the running trial's motion stops."""

    def enter(self, situation: Situation, progress: float, part: Part | None = None) -> None:
        """Start a step. ``part`` is given for a trial, and ``progress`` runs from 0 to 1."""
        self.situation, self.part, self.answer_key = situation, part, ""

    def require(self, call: Call) -> None:
        """Refuse a call that this stage cannot show. No rehearsal finds all of a plug-in's."""
        if self.abilities is WINDOW:  # It takes any call, and simulates an engine's parts too.
            return
        subject = f"the part `{self.situation.source}`"
        needs = [Need(name, subject, waived=name in UNSEEN) for name in call_needs(call, self.part)]
        check_needs(needs, self.abilities)

    @abstractmethod
    def spare_keys(self) -> list[tuple[str, bool]]:
        """The name of each key pressed in this trial, and whether that was early.

        Early is before the first question, or in ``listen`` before the first event. A key that
        ends or acts in the trial's motion is left out.
        """

    def early_presses(self) -> int:
        answering = ("enter", self.answer_key)
        return sum(
            early and (name.isdigit() or name in answering) for name, early in self.spare_keys()
        )

    def wants_rest(self) -> bool:
        """Whether Space, or a browser's button ``break``, asked for a break after this trial."""
        asking = {"space", "break"} - {self.answer_key}
        return any(name in asking for name, _ in self.spare_keys())

    @abstractmethod
    def trial_record(self, write: WriteFrames) -> dict[str, Any]:
        """The trial's presentations and keys, as the journal has them."""

    def only_watched(self) -> bool:
        """Whether the trial's motion would be the same if it were shown again."""
        return False

    def is_catching_up(self) -> bool:
        """Whether the trial that has been entered was shown before a restart, and is not again."""
        return False

    def pass_over(self) -> None:
        """Note that a question of the trial is not asked, because its answer is on record."""
        return

    def undisturbed(self) -> AbstractContextManager[None]:
        """Return a context in which an interruption waits until an answer has been saved."""
        return nullcontext()

    @abstractmethod
    def consent(self, text: str, title: str) -> bool:
        """Ask for consent."""

    @abstractmethod
    def rest(self, text: str, min_s: float = 0.0) -> None:
        """Give a break."""

    @abstractmethod
    def recover(self, reason: str) -> None:
        """Blank the screen after an interruption, and wait until it is over."""

    @abstractmethod
    def farewell(self, text: str) -> None:
        """Show the last screen."""


def banner(strings: Strings, pilot: bool, part: Part | None = None) -> str:
    """Return the corner label that marks a pilot session or a practice trial, if it is either."""
    practice = strings.practice if part and part.practice else ""
    return " · ".join(filter(None, (strings.pilot if pilot else "", practice)))


class _Interruption(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class Voided(_Interruption):
    """The trial cannot count: ``focus_lost``, ``unplugged``, ``escape`` or ``restarted``."""


class Stopped(_Interruption):
    """The session ends here: ``escape``, ``closed``, ``stop_key``, ``sickness`` or ``refused``."""


@contextmanager
def signals_held() -> Iterator[None]:
    """Delay Ctrl-C and termination signals until the ``with`` block ends."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    before = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        for one in caught[:1]:
            signal.raise_signal(one)
