"""A data folder: one study's protocol versions and sessions, as plain files."""

import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from camstudy.core.errors import UserError, suggest
from camstudy.core.files import move, write_atomic
from camstudy.participants.journals.documents import read_document, write_document
from camstudy.participants.journals.ids import likeness, look_alike
from camstudy.participants.journals.journal import now
from camstudy.participants.storage.registration import REGISTRATION, FreezeEntry, read_entries
from camstudy.participants.storage.sessions import KINDS, Kind, Session, read_session
from camstudy.participants.storage.sessions import WORKING as WORKING
from camstudy.participants.storage.versions import MANIFEST, NAME_DIGITS, Version, stored_versions
from camstudy.protocols.sickness import STOPS, keeps_stoppers

DESCRIPTION = "camstudy.json"
RECORDS = "records"
"""The data folder inside an export."""
SECRET = "private/secret.txt"
"""The dashboard's secret."""
SERVED = "served-{}.json"
"""For real or pilot sessions: the version that a server last offered, and since when."""
UNUSED = "unused"
"""The folder for sessions in which nobody did anything, once their ID is used again."""

_ABOUT = (
    "A camstudy data folder. sessions/KIND/ID/journal.jsonl has a JSON object on each line, one "
    "for each event, and names the Parquet files of its frames. protocols/HASH has each version "
    "of the protocol that was run, with its files. Read it with `camstudy status` or `analyze`."
)
_GIT_ATTRIBUTES = (
    "# Records are checked by their hashes, so git must not change line ends.\n* -text\n"
)
_LOCK_WAIT_S = 120
_TICK_S = 2
"""The coarsest step of a file's time stamp, which is FAT's."""


class DataFolder:
    """The records of one study. Reading changes nothing, and needs no right to write."""

    def __init__(self, path: Path, study: str, exported: str | None = None) -> None:
        self.path = path
        self.study = study
        """The protocol's name."""
        self.exported = exported
        """For an export, the hash of the protocol version that was in force; otherwise None."""
        self.protocols = path / "protocols"
        self._versions: dict[str, Version] = {}

    @classmethod
    def open(cls, path: Path) -> "DataFolder":
        """Open an existing data folder, or the records of an export."""
        if (path / "dataset_description.json").is_file() and (path / RECORDS).is_dir():
            path /= RECORDS
        if (path / DESCRIPTION).is_file():
            description = read_document(path / DESCRIPTION, study=str)
            return cls(path, description["study"], description.get("exported"))
        near = [*path.glob(f"*/{DESCRIPTION}"), *(up / DESCRIPTION for up in path.parents)]
        meant = next((file.parent for file in near if file.is_file()), None)
        raise UserError(
            f"this is not a data folder: it has no {DESCRIPTION}"
            if path.exists()
            else "there is no such folder",
            place=str(path),
            remedy=f"Did you mean {meant}?" if meant else "Name the folder given to `--data`.",
        )

    @classmethod
    def create(cls, path: Path, study: str) -> "DataFolder":
        """Open a study's data folder, creating it if it does not exist."""
        if path.exists() and not path.is_dir():
            raise UserError("this is a file", place=str(path), remedy="Name a folder for the data.")
        if not (path / DESCRIPTION).exists() and not (path / RECORDS / DESCRIPTION).exists():
            check_outside_records(path)
            with cls(path, study).locked():
                if not (path / DESCRIPTION).exists():
                    cls(path, study).describe()
        folder = cls.open(path)
        folder.check_study(study)
        return folder

    def describe(self) -> None:
        """Write ``camstudy.json``, which marks this as a data folder."""
        description = {"study": self.study, "exported": self.exported, "about": _ABOUT}
        if not (attributes := self.path / ".gitattributes").exists():
            write_atomic(attributes, _GIT_ATTRIBUTES)
        if not (ignored := self.path / ".gitignore").exists() and not self.exported:
            write_atomic(ignored, f"/{SECRET}\n/{WORKING}/\n")
        write_document(self.path / DESCRIPTION, description)

    def check_original(self) -> None:
        """Raise an error if this is an export: changing it would make its tables out of date."""
        if self.exported:
            raise UserError(
                "this is an export, which can only be read",
                place=str(self.path.parent),
                remedy="Use the data folder that it was made from, then export again.",
            )

    def check_account(self) -> None:
        """Refuse root in a folder that another account serves, which root's files would stop."""
        if sys.platform == "win32" or os.geteuid() or not (self.path / SECRET).exists():
            return
        if owner := (self.path / SECRET).stat().st_uid:
            raise UserError(
                "another account serves this folder, and could not use the files that root makes",
                place=str(self.path),
                remedy=f"Run the command as that account: sudo -u '#{owner}' camstudy ...",
            )

    def check_study(self, study: str) -> None:
        """Raise an error if this folder holds another study."""
        if study != self.study:
            raise UserError(
                f"this folder holds the study `{self.study}`, not `{study}`",
                place=str(self.path),
                remedy="Give each study a data folder of its own.",
            )

    def places(self) -> list[tuple[Kind, Path]]:
        """List the kind and folder of every session."""
        return [
            (kind, path)
            for kind in KINDS
            for path in sorted((self.path / "sessions" / kind).glob("[!.]*"))
            if path.is_dir()
        ]

    def scan(self, kind: Kind | None = None) -> list[Session]:
        """Read the sessions, including damaged ones, ordered by slot and then by start time."""
        found = [read_session(path, k) for k, path in self.places() if kind in (None, k)]
        self.keep_stoppers(found)
        return sorted(
            (session for session in found if session.header or not session.blank),
            key=lambda s: (KINDS.index(s.kind), s.slot is None, s.slot, _seniority(s)),
        )

    def keep_stoppers(self, sessions: list[Session]) -> None:
        """Where sickness is an outcome, count in those whose stop was recorded as a drop-out."""
        for session in sessions:
            if session.progress == "ended" and session.stop in STOPS and session.exposed:
                with suppress(UserError):
                    if keeps_stoppers(self.version(session.protocol).load()):
                        session.progress, session.freed = "finished", True

    def sessions(self, kind: Kind | None = None) -> list[Session]:
        """Like ``scan``, but raise an error for a damaged or copied session, unless excluded."""
        found = self.scan(kind)
        for problem in unreadable(found):
            raise problem
        return found

    def session(self, participant: str) -> Session:
        """Read one person's session, even if it is damaged."""
        places = self.places()
        for kind, path in places:
            if path.name == participant:
                return read_session(path, kind)
        known = sorted((path.name for _, path in places), key=lambda name: str(likeness(name)))
        alike = look_alike(participant, known)
        raise UserError(
            f"there is no participant `{participant}`",
            place=str(self.path),
            remedy=f"Did you mean `{alike}`?" if alike else suggest(participant, known),
        )

    def retire(self, session: Session) -> None:
        """Free the ID of a session in which nobody did anything, by moving its folder away.

        It is not deleted, since a sync service may have delivered only the start of it.
        """
        check_unused(session)
        if not any(session.path.iterdir()):
            return session.path.rmdir()
        (self.path / UNUSED).mkdir(exist_ok=True)
        return move(
            session.path, self.path / UNUSED / f"{session.participant}.{secrets.token_hex(4)}"
        )

    def main_kind(self) -> Kind:
        """Choose the kind of session to report on: real if any, else pilot, else simulated."""
        begun = (
            kind
            for kind, path in self.places()
            if (session := read_session(path, kind)).progress != "refused" and not session.blank
        )
        return next(begun, None) or next((kind for kind, _ in self.places()), "real")

    def versions(self) -> list[Version]:
        """Every stored version of the protocol."""
        return stored_versions(self.protocols)

    def has_version(self, hash: str) -> bool:
        """Whether a version of the protocol is stored."""
        return (self.protocols / hash[:NAME_DIGITS] / MANIFEST).is_file()

    def version(self, hash: str) -> Version:
        """The stored version of the protocol with this hash."""
        if hash not in self._versions:
            if not self.has_version(hash):
                raise UserError(
                    "a session was run with this version of the protocol, but it is missing",
                    place=str(self.protocols / hash[:NAME_DIGITS]),
                    remedy="Bring sessions over with `camstudy merge`, which copies it too.",
                )
            self._versions[hash] = Version(self.protocols / hash[:NAME_DIGITS])
        return self._versions[hash]

    def current(self, kind: Kind, sessions: list[Session] | None = None) -> Version:
        """The version in force: the last amendment, or else the last that was begun or served.

        Give the sessions, if they are at hand, to save reading them again.
        """
        if self.exported:
            return self.version(self.exported)
        registered = [(e.time, e.hash) for e in self.registration() if self.has_version(e.hash)]
        if kind == "real" and registered:
            return self.version(registered[-1][1])
        known = self.scan(kind) if sessions is None else sessions
        # Pilots and simulations may try out a change that is not registered yet.
        run = [(s.started, s.protocol) for s in known if s.protocol and s.kind == kind]
        latest = {hash: began for began, hash in sorted(run + self._served(kind))}
        if run := [(began, hash) for hash, began in latest.items() if self.has_version(hash)]:
            return self.version(max(run + registered[-1:])[1])
        if stored := self.versions():
            return stored[-1]
        raise UserError(
            "nothing has been recorded here yet",
            place=str(self.path),
            remedy="Run a session with `camstudy run` or `camstudy simulate`.",
        )

    def note_served(self, hash: str, kind: Kind) -> None:
        """Put a stored version in force as a server starts, before anybody has begun with it."""
        with suppress(OSError):  # A server must start on a full disk too.
            write_document(self.path / SERVED.format(kind), {"hash": hash, "time": now()})

    def _served(self, kind: Kind) -> list[tuple[str, str]]:
        if not (path := self.path / SERVED.format(kind)).exists():
            return []
        served = read_document(path, hash=str, time=str)
        return [(served["time"], served["hash"])]

    def registration(self) -> list[FreezeEntry]:
        """The freeze and then its amendments; nothing if the protocol was never frozen."""
        return read_entries(self.path / REGISTRATION)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from changing who holds which ID or slot. Hold it briefly."""
        with self._lock("folder", _LOCK_WAIT_S, "another command is still changing this folder"):
            # The count is an empty file's time stamp, so that counting needs no room on the disk.
            with suppress(OSError):
                stamp_s = (self.changes() + 1) * _TICK_S or time.time()
                (path := self.path / WORKING / "changes").touch()
                os.utime(path, (stamp_s, stamp_s))
            yield

    def announce(self) -> None:
        """Let a server know that sessions were changed while the folder was not locked."""
        with self.locked():
            pass

    def reworking(self) -> AbstractContextManager[None]:
        """Keep merges and withdrawals from each other. No session waits for it. Take it first."""
        return self._lock("rework", _LOCK_WAIT_S, "a merge or a withdrawal is still at work here")

    def changes(self) -> int:
        """A number that grows by one whenever the folder is locked. A server watches it."""
        path = self.path / WORKING / "changes"
        return int(path.stat().st_mtime) // _TICK_S if path.exists() else -1

    def holding(self, participant: str) -> AbstractContextManager[None]:
        """Keep other processes from one person's session. Take it before ``locked``."""
        return self._lock(f"id-{participant}", 0, f"`{participant}` is in a session right now")

    @contextmanager
    def _lock(self, name: str, wait_s: float, refusal: str) -> Iterator[None]:
        from filelock import FileLock, Timeout

        self.check_original()
        self.check_account()
        (self.path / WORKING).mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / WORKING / f"{name}.lock")
        try:
            lock.acquire(timeout=wait_s, poll_interval=0.01)
        except Timeout:
            remedy = "Wait for it to end, or end it, and try again."
            raise UserError(refusal, place=str(self.path), remedy=remedy) from None
        try:
            yield
        finally:
            lock.release()


def has_begun(path: Path) -> bool:
    """Whether there is a data folder at this path, with a real session or a freeze."""
    if not (path / DESCRIPTION).is_file():
        return False
    folder = DataFolder.open(path)
    return bool(folder.registration()) or any(kind == "real" for kind, _ in folder.places())


def check_unused(session: Session) -> None:
    """Refuse to give away the ID of a folder that holds more than the start of a session."""
    if not session.blank or session.decisions or session.has_strays:
        raise UserError(
            f"the ID `{session.participant}` is taken by this folder, which has files in it",
            place=str(session.path),
            remedy="Use another ID, or see what `camstudy status` says of the folder.",
        )


def check_outside_records(path: Path, remedy: str = "") -> None:
    """Refuse to write to a place inside the sessions or protocols of a data folder."""
    for part in (path.resolve(), *path.resolve().parents):
        if part.name in ("sessions", "protocols") and (part.parent / DESCRIPTION).is_file():
            raise UserError(
                "this lies among the records of a data folder",
                place=str(path),
                remedy=remedy or f"Did you mean {part.parent}?",
            )


def _seniority(session: Session) -> tuple[str, int]:
    """Sort key by start time. An export has no times, so it uses a sequence number."""
    return session.started, session.header.get("sequence", 0)


def unreadable(sessions: list[Session]) -> Iterator[UserError]:
    """Yield an error for each damaged or hand-copied session that would reach the results."""
    erased = {s.uid: s for s in sessions if s.uid and s.progress == "withdrawn"}
    first: dict[str, Session] = {}
    for session in sessions:
        if session.excluded_by or session.progress == "withdrawn":
            continue
        if damage := session.damage:
            way_out = f"Or leave `{session.participant}` out, with `camstudy exclude`."
            yield UserError(damage.message, place=damage.place, remedy=f"{damage.remedy} {way_out}")
        elif (twin := erased.get(session.uid) or first.setdefault(session.uid, session)) != session:
            yield UserError(
                f"this is the same session as `{twin.participant}`",
                place=str(session.path),
                remedy=f"Erase it with `camstudy withdraw`, for `{twin.participant}`."
                if twin.progress == "withdrawn"
                else f"This copy has {session.quality.trials} trials and is {session.progress}; "
                f"that one has {twin.quality.trials} and is {twin.progress}. Keep the one that "
                "went further under the person's ID, and take the other out of the data folder.",
            )
