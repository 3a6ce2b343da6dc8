"""A stage whose pages and questions are drawn by another program, at the far end of a link."""

import hashlib
import json
import time
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from camstudy.participants.observers import Situation
from camstudy.protocols.items import AnyItem, Choice
from camstudy.protocols.parts import Part
from camstudy.protocols.strings import Strings
from camstudy.study.remote import messages
from camstudy.study.remote.messages import AnswerMessage, Message, Prompt, Refused, StopMessage
from camstudy.study.session.stage import SessionStage, Stopped, banner
from camstudy.study.stage import Answer

M = TypeVar("M", bound=Message)


class Link(Protocol):
    """Carries prompts to the other side, and its messages back."""

    def exchange(self, prompt: Prompt, check: Callable[[Message], None]) -> Message:
        """Send a prompt, and wait for a reply with its ``id`` that ``check`` does not refuse.

        Sending it acknowledges the message before, so all that came of that must be stored.
        """


class RemoteStage(SessionStage):
    """Sends pages and questions as messages. A subclass shows the motion."""

    saves_answers = True

    def __init__(self, link: Link, strings: Strings, pilot: bool) -> None:
        self.link, self.strings, self.pilot = link, strings, pilot
        self.input = "keyboard"
        """The device that gave the latest answer."""
        self._banner, self._progress = "", 0.0
        self._sent = 0
        self.in_trial = False

    def enter(self, situation: Situation, progress: float, part: Part | None = None) -> None:
        super().enter(situation, progress, part)
        self._banner = banner(self.strings, self.pilot, part)
        self._progress, self._sent, self.in_trial = progress, 0, part is not None

    def pass_over(self) -> None:
        self._sent += 1

    def with_common_fields(self, prompt: Prompt, ahead: int = 0) -> Prompt:
        """Add what every prompt has. ``ahead`` is how many others will be sent before it.

        An ID follows from the journal, so a restarted server knows an answer to an old prompt.
        """
        position, trial = self.position, None
        if self.in_trial and (started := position.unfinished):
            trial = f"{started['step']}.{started['attempt']}"
            name = f"{trial}.{self._sent + ahead}"
        else:
            place = len(position.queue), len(position.answered), position.attempts.total()
            name = hashlib.sha256(json.dumps([place, prompt]).encode()).hexdigest()[:16]
        common = {"id": name, "trial": trial, "progress": self._progress, "banner": self._banner}
        return prompt | common

    def send(self, prompt: Prompt, wanted: type[M], check: Callable[[M], object]) -> M:
        """Send a prompt and return its reply. ``check`` raises ``Refused`` if one does not fit."""

        def fits(message: Message) -> None:
            if isinstance(message, wanted):
                check(message)
            elif not self.may_interrupt(message):
                raise Refused("invalid", f"`{message.type}` is no reply to a `{prompt['type']}`")

        message = self.link.exchange(self.with_common_fields(prompt), fits)
        self._sent += 1
        if not isinstance(message, wanted):
            raise self.interruption(message)
        return message

    def may_interrupt(self, message: Message) -> bool:
        """Whether a message may come in place of the reply to any prompt that is open now."""
        return isinstance(message, StopMessage)

    def interruption(self, message: Any) -> Exception:
        """Return the ``Stopped`` or ``Voided`` that such a message stands for."""
        return Stopped(message.reason)

    def question(self, item: AnyItem, title: str, timed: bool) -> Prompt:
        """Describe a question."""
        return messages.question(item, title, timed)

    def answer(self, item: AnyItem, prompt: Prompt) -> tuple[Answer, AnswerMessage]:
        """Send a question, and return its answer with the message that carried it."""
        reply = self.send(prompt, AnswerMessage, lambda m: messages.value_of(item, m.value))
        self.input = reply.input
        value = messages.value_of(item, reply.value)
        return Answer(value, reply.rt_s, reply.confirm_s, reply.changes), reply

    def ask(self, item: AnyItem, *, title: str = "", timed: bool = True) -> Answer:
        return self.answer(item, self.question(item, title, timed))[0]

    def tell(self, text: str, title: str = "") -> None:
        self._page(text, title, 0.0)

    def rest(self, text: str, min_s: float = 0.0) -> None:
        self._page(text, self.strings.break_title, min_s)

    def recover(self, reason: str) -> None:
        """The other side blanks its own screen, and replies once the interruption is over."""

    def consent(self, text: str, title: str) -> bool:
        item = Choice.asking(text, {"yes": self.strings.agree, "no": self.strings.refuse})
        answer, _ = self.answer(item, self.question(item, title, False) | {"consent": True})
        return bool(answer.value == "yes")

    def _page(self, text: str, title: str, wait_s: float) -> None:
        due_s = time.monotonic() + wait_s
        page = {"type": "page", "title": title, "text": text, "wait_s": wait_s}
        self.send(page, messages.NextMessage, lambda _: not_before(due_s))


def not_before(due_s: float) -> None:
    """Refuse a message that comes before a time of ``time.monotonic``."""
    if (left_s := due_s - time.monotonic()) > 0:
        raise Refused("too_soon", f"this cannot be over for another {left_s:.2f} s")
