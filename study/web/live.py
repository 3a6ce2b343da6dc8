"""One participant's session, running in a thread of its own between their messages."""

import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from camstudy.core.errors import UserError
from camstudy.core.progress import Warn
from camstudy.participants.journals import events
from camstudy.participants.online.intake import Intake, StudyFull
from camstudy.participants.online.recorder import OnlineRecorder
from camstudy.participants.storage.sessions import Session
from camstudy.study.remote.messages import Message, Prompt, Refused
from camstudy.study.session.loop import record_sitting, run_session
from camstudy.study.session.stage import Stopped, Voided
from camstudy.study.web.media.library import MediaLibrary
from camstudy.study.web.messages import BrowserDevice, BrowserStop, ErrorMessage
from camstudy.study.web.stage import WebStage

SILENCE_S = 120.0
"""After this long without a message, a session gives up its thread and its files."""
LIMIT_ERRORS = 50
"""The most browser errors that one journal takes."""

Delivery = tuple[Message | ErrorMessage | None, "Future[Prompt | None]"]
"""A message and the place for its reply. A reply of None means that the thread has ended."""


class _Released(BaseException):
    """The thread is to end as if the server had been killed, so that the journal can resume."""


class StaleMessage(Refused):
    """A refusal after which the page should go on from ``prompt``."""

    def __init__(self, code: str, text: str, prompt: Prompt) -> None:
        super().__init__(code, text)
        self.prompt = prompt


class _Record:
    """A session's journal that writes nothing more once it is closed or a write has failed."""

    def __init__(self, recorder: OnlineRecorder) -> None:
        self._recorder = recorder
        self.events = recorder.events
        self.closed = False
        self.failure: UserError | None = None

    @property
    def slot(self) -> int | None:
        return self._recorder.slot

    def take_slot(self) -> int:
        try:
            return self._recorder.take_slot()
        except StudyFull:
            raise Stopped("full") from None
        except (UserError, OSError) as error:
            raise self._failed(error) from None

    def append(self, event: str, **fields: Any) -> None:
        if self.closed:
            return
        try:
            self._recorder.append(event, **fields)
        except UserError as error:
            raise self._failed(error) from None

    def write_frames(self, name: str, columns: Mapping[str, Sequence[Any]]) -> str | None:
        if self.closed:
            return None
        # The page keeps the answer until there is room, so the frames need not be given up.
        if (stored := self._recorder.write_frames(name, columns)) is None:
            raise self._failed(UserError(self._recorder.notes.pop()))
        return stored

    def _failed(self, error: Exception) -> _Released:
        self.closed = True
        self.failure = error if isinstance(error, UserError) else UserError(str(error))
        return _Released()


class LiveSession:
    """Runs the session loop, and hands each prompt to the request that is waiting for it.

    ``device`` is given when a page has just loaded. ``backlog`` holds replies to prompts that an
    earlier thread sent. With those, a trial under way is finished instead of being voided.
    """

    def __init__(
        self,
        intake: Intake,
        library: MediaLibrary,
        session: Session,
        device: BrowserDevice | None,
        backlog: Sequence[Message],
        warn: Warn,
    ) -> None:
        self._intake, self._library, self._session = intake, library, session
        self._device, self._backlog, self._warn = device, deque(backlog), warn
        self._inbox: SimpleQueue[Delivery] = SimpleQueue()
        self._lock = threading.Lock()
        self._accepted = ""
        self.first: Future[Prompt | None] = Future()
        """The first prompt that no message of the backlog answers."""
        self._waiting: Future[Prompt | None] | None = self.first
        self.ended: Future[None] = Future()
        self.sittings = len(session.sittings) + (device is not None)
        self.prompt: Prompt | None = None
        """The prompt that is open."""
        self.heard = True
        """Set by a ping, so that a page which is open but quiet keeps its thread."""
        self.refusal = ""
        """If set before ``start``, the reason for which the session is stopped at once."""
        self.arrival: dict[str, Any] = {}
        """If set before ``start``, more fields for the `sitting` event."""
        self._reloaded = bool(device and backlog)
        """Whether the backlog is that of a page which has since been closed."""

    def start(self) -> None:
        """Start the thread."""
        threading.Thread(target=self._run, name=self._session.participant, daemon=True).start()

    def deliver(self, message: Message | ErrorMessage | None) -> "Future[Prompt | None] | None":
        """Pass a message on; None ends the thread. Returns None if it has ended already."""
        with self._lock:
            if self.ended.done():
                return None
            self._inbox.put((message, reply := Future[Prompt | None]()))
            return reply

    def exchange(self, prompt: Prompt, check: Callable[[Message], None]) -> Message:
        """Send a prompt, and return the first reply that fits it."""
        self.prompt = prompt
        if early := self._from_backlog(prompt, check):
            return early
        reloaded, self._reloaded = self._reloaded, False
        if reloaded and prompt["type"] == "question" and prompt["trial"]:
            raise Voided("interrupted")  # The new page has not shown what this asks about.
        self._reply(prompt)
        while True:
            message = self._receive()
            try:
                if isinstance(message, ErrorMessage):
                    self._log(message)
                elif isinstance(message, BrowserStop):
                    self._backlog.append(message)
                    return self.exchange(prompt, check)
                elif message.id == prompt["id"]:
                    check(message)
                    self._accepted = message.id
                    return message
                elif message.id != self._accepted:
                    raise Refused("stale", "this is not a reply to the open prompt")
                self._reply(prompt)
            except Refused as refusal:
                self._reply(StaleMessage(refusal.code, str(refusal), prompt))

    def _from_backlog(self, prompt: Prompt, check: Callable[[Message], None]) -> Message | None:
        while self._backlog:
            early = self._backlog.popleft()
            if isinstance(early, BrowserStop) and early.unsent:
                self._backlog += [*early.unsent, early.model_copy(update={"unsent": []})]
            elif early.id == prompt["id"] or isinstance(early, BrowserStop):
                with suppress(Refused):
                    check(early)
                    self._accepted = early.id
                    return early
        return None

    def _receive(self) -> Message | ErrorMessage:
        while True:
            self.heard = False
            try:
                message, self._waiting = self._inbox.get(
                    timeout=min(SILENCE_S, self._intake.hold_s)
                )
            except Empty:
                if self.heard:
                    continue
                message = None
            if message is None:
                self._record.closed = True
                raise _Released
            return message

    def _log(self, error: ErrorMessage) -> None:
        if len(events.BrowserErrorEvent.among(self._record.events)) < LIMIT_ERRORS:
            self._record.append(events.BrowserErrorEvent.name, text=error.text)

    def _reply(self, outcome: Prompt | Refused | None) -> None:
        waiting, self._waiting = self._waiting, None
        if waiting and waiting.set_running_or_notify_cancel():
            if isinstance(outcome, Refused):
                waiting.set_exception(outcome)
            else:
                waiting.set_result(outcome)

    def _run(self) -> None:
        busy = Refused("busy", "The server cannot save just now. Your answer is kept.")
        outcome: Refused | None = None
        snapshot = self._library.study.snapshot
        try:
            with self._intake.open(self._session, snapshot, self.arrival) as recorder:
                outcome = self._sit(recorder, busy)
        except (UserError, OSError) as error:
            self._warn(f"{self._session.participant}: {error}")
            outcome = busy
        finally:
            with self._lock:
                self.ended.set_result(None)
            self._reply(outcome)
            while not self._inbox.empty():
                self._waiting = self._inbox.get()[1]
                self._reply(busy)

    def _sit(self, recorder: OnlineRecorder, busy: Refused) -> Refused | None:
        """Run until the session ends or is released. Return what the page must be told, if any."""
        study, name = self._library.study, self._session.participant
        self._record = record = _Record(recorder)
        stage = WebStage(self, self._library, self._session.kind == "pilot")
        stage.backlog, stage.resumes_silently = self._backlog, bool(self._backlog)
        try:
            if self._device:
                display = {"stage": "web", "clock": "browser", **self._device.model_dump()}
                record_sitting(record, display | {"media": self._library.describe()})
            if self.refusal:
                record.append(events.StoppedEvent.name, reason=self.refusal)
            else:
                with study:
                    run_session(study, record, stage)
        except _Released:
            if record.failure:
                self._warn(f"{name}: {record.failure}")
            return busy
        except Exception as error:
            self._warn(f"{name}: {error if isinstance(error, UserError) else repr(error)}")
            return Refused("failed", "The study has a fault. Please tell the researcher.")
        finally:
            for note in recorder.notes:
                self._warn(note)
        return None
