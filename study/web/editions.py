"""The versions of a protocol that a server runs: its own, and those that people have begun."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote

from camstudy.core.errors import UserError
from camstudy.core.files import sha256_of
from camstudy.core.progress import Progress, Warn
from camstudy.participants.online.intake import Intake
from camstudy.participants.online.payment import code_of
from camstudy.participants.storage.sessions import Session
from camstudy.participants.storage.versions import Version
from camstudy.protocols.online import Exit
from camstudy.protocols.protocol import Protocol
from camstudy.study.remote.messages import Message, Prompt
from camstudy.study.session.loop import run_session
from camstudy.study.study import Study, open_version
from camstudy.study.web.media.library import MediaLibrary
from camstudy.study.web.media.preparing import prepare_media
from camstudy.study.web.stage import WebStage

_TEXTS = {
    "stopped": "stopped_online",
    "left": "may_return",
    "paused": "not_recruiting",
    "failed_checks": "finished",
}
"""The string of each outcome that has none of its own name."""


class Editions:
    """Holds the clips of each version that somebody may go on with. Make it on the main thread."""

    def __init__(
        self, study: Study, intake: Intake, trust_plugins: bool, progress: Progress, warn: Warn
    ) -> None:
        self._folder, self._hash = intake.folder, intake.snapshot.hash
        self.current = self._prepare(study, progress)
        self._libraries = {self._hash: self.current}
        begun = Counter(
            session.protocol
            for session in intake.sessions()
            if session.online and session.progress == "unfinished" and not self.begins_anew(session)
        )
        del begun[self._hash]
        for hash, count in begun.items():
            whose = f"{count} unfinished sessions" if count > 1 else "an unfinished session"
            whose += " began with an earlier version of the protocol, and"
            try:
                version = self._folder.version(hash)
                version.check_trusted(trust_plugins or _has_plugins_of(study, version), "resuming")
                self._libraries[hash] = self._prepare(open_version(version), progress)
            except UserError as error:
                warn(f"{whose} cannot go on: {error}")
            else:
                warn(f"{whose} will go on with that: {version.path}")
        self._sounding = {
            hash for hash, one in self._libraries.items() if any(c.sound for c in one.clips())
        }
        self.first_prompts = {pilot: _first_prompt(self.current, pilot) for pilot in (False, True)}
        """What a real or a pilot newcomer is shown first. None if they take a slot before that."""

    def _prepare(self, study: Study, progress: Progress) -> MediaLibrary:
        settings = study.protocol.definition.online.media
        return prepare_media(study, self._folder.path / "media", settings, progress)

    def begins_anew(self, session: Session) -> bool:
        """Whether somebody got nowhere with an earlier version, and so gets the current one."""
        if session.slot is not None or session.state != "unfinished" or not session.header:
            return False
        turned_away = session.stop in ("full", "unsuitable_device", "began_again")
        return session.protocol != self._hash and (session.blank or turned_away)

    def library(self, session: Session) -> MediaLibrary | None:
        """The clips and the study of a session. None if its version is not being served."""
        return self._libraries.get(session.protocol or self._hash)

    def protocol(self, session: Session | None) -> Protocol:
        """The protocol with a person's texts and exits. This may read the disk."""
        if session is None or self.begins_anew(session):
            return self.current.study.protocol
        if library := self.library(session):
            return library.study.protocol
        return self._folder.version(session.protocol).load()

    def id_names(self) -> list[str]:
        """The parameters in which a link may hold the ID, the current one first."""
        return [one.study.protocol.definition.online.id_from for one in self._libraries.values()]

    def clip(self, name: str) -> Path | None:
        """The file of a clip of any version that is served, or None for any other name."""
        return next(filter(None, (one.path(name) for one in self._libraries.values())), None)

    def describe(self, session: Session | None) -> dict[str, Any]:
        """What a page needs before it begins. This may read the disk."""
        definition = self.protocol(session).definition
        is_own = session and not self.begins_anew(session)
        return {
            "title": definition.title,
            "id_from": definition.online.id_from,
            "screen": definition.online.screen.model_dump(),
            "sound": (session.protocol if session and is_own else self._hash) in self._sounding,
            "strings": definition.text.model_dump(),
            "stop_key": definition.safety.stop_key,
        }


def ending(protocol: Protocol, outcome: str, id: str = "", way: Exit | None = None) -> Prompt:
    """The last prompt of a page. Only with an exit does it have a code or an address."""
    way = way or Exit()
    return {
        "type": "end",
        "outcome": outcome,
        "text": getattr(protocol.definition.text, _TEXTS.get(outcome, outcome)),
        "code": code_of(way, id),
        "url": way.url and way.url.replace("${id}", quote(id, safe="")),
    }


def _has_plugins_of(study: Study, version: Version) -> bool:
    """Whether a stored version holds no Python but what the given study runs anyway."""
    ours = {sha256_of(path) for path in study.protocol.definition.plugins}
    return ours.issuperset(map(sha256_of, version.load().definition.plugins))


class _Peeked(BaseException):
    """Ends a peek, with the prompt if it came to one."""


class _Peek:
    """A journal that keeps nothing, and a link that gives up at the first prompt."""

    events: Sequence[Mapping[str, Any]] = ()
    slot = None

    def take_slot(self) -> NoReturn:
        raise _Peeked(None)

    def append(self, event: str, **fields: Any) -> None:
        return

    def write_frames(self, name: str, columns: Mapping[str, Sequence[Any]]) -> None:
        return

    def exchange(self, prompt: Prompt, check: Callable[[Message], None]) -> NoReturn:
        raise _Peeked(prompt)


def _first_prompt(library: MediaLibrary, pilot: bool) -> Prompt | None:
    prompt: Prompt | None = None
    try:
        with library.study as study:
            run_session(study, peek := _Peek(), WebStage(peek, library, pilot))
    except _Peeked as peeked:
        prompt = peeked.args[0]
    return prompt
