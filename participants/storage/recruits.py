"""The private link between a recruiter's ID for a person and the code that their session has."""

import re
import secrets
from contextlib import suppress
from pathlib import Path

from camstudy.core.errors import UserError
from camstudy.core.files import copy_file, sync_folder
from camstudy.participants.journals.documents import read_document, write_document

RECRUITS = "private/recruits"
"""One file for each session, named by its code, so that erasing one touches no other."""
PLACEHOLDER = "ID"
"""Stands for the ID in the link that ``serve`` prints."""
_LETTERS = "abcdefghjkmnpqrstuvwxyz"
_ID = re.compile(r"[\w.@+=:-]{1,128}", re.ASCII)


def clean_id(given: str) -> str:
    """Return the recruiter's ID that a link gave, or nothing if it is none or the placeholder."""
    id = given.strip().replace(" ", "+")  # On the way, a `+` is often taken for a space.
    return id if _ID.fullmatch(id) and id.upper() != PLACEHOLDER else ""


def new_code(pilot: bool) -> str:
    """Draw a random code for a session."""
    return ("pilot-" if pilot else "web-") + "".join(secrets.choice(_LETTERS) for _ in range(10))


def is_pilot(code: str) -> bool:
    """Whether a code is that of a pilot session."""
    return code.startswith("pilot-")


def link_path(folder: Path, code: str) -> Path:
    """The file of a data folder that links a code to its recruiter's ID."""
    return folder / RECRUITS / f"{code}.json"


def copy_link(source: Path, target: Path) -> None:
    """Copy a link to another data folder, unless there is none or that has it already."""
    if source.exists() and not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.parents[1].chmod(0o700)
        copy_file(source, target)


def erase_link(folder: Path, code: str) -> None:
    """Erase the link of a code, if it has one."""
    with suppress(FileNotFoundError):
        (path := link_path(folder, code)).unlink()
        sync_folder(path.parent)


class Recruits:
    """The recruiters' IDs in a data folder. They identify people, and are never exported."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.ids: dict[str, str] = {}
        """The recruiter's ID of each code."""
        self.notes: list[str] = []
        """A warning for each link that cannot be read, and is passed over."""
        self._codes: dict[tuple[bool, str], str] = {}
        self.superseded: set[str] = set()
        """The codes of people who got nowhere, and began again under another."""
        self.refresh()

    def refresh(self) -> None:
        """Take in the links that another command has added or erased."""
        known = set(self.ids)
        found = {path.stem: path for path in (self._folder / RECRUITS).glob("[!.]*.json")}
        for code in known - found.keys():
            self.ids.pop(code, None)
        notes = []
        for code in sorted(found.keys() - known):
            try:
                link = read_document(found[code], id=str)
            except UserError as error:
                notes.append(
                    f"{found[code]}: {error.message}. It is passed over, so the recruiter's ID of "
                    f"`{code}` is not known. Put it back from a backup, or delete it."
                )
            else:
                self._take_in(code, link["id"], str(link.get("supersedes", "")))
        self.notes = notes

    def _take_in(self, code: str, id: str, supersedes: str) -> None:
        self.ids[code] = id
        self.superseded.add(supersedes)
        earlier = self.code_of(id, is_pilot(code))
        if code not in self.superseded and (earlier is None or earlier in self.superseded):
            self._codes[is_pilot(code), id] = code

    def code_of(self, id: str, pilot: bool = False) -> str | None:
        """Return the code of a recruiter's ID, unless it has none or has been erased since."""
        code = self._codes.get((pilot, id))
        return code if code and link_path(self._folder, code).exists() else None

    def same_person(self, name: str) -> list[str]:
        """List the codes of one person, given any of them or their recruiter's ID.

        Somebody has several if they opened the links of several stations, or began again.
        """
        id = self.ids.get(name, name)
        return [code for code, other in self.ids.items() if other == id]

    def add(self, id: str, code: str = "") -> str:
        """Give an ID this code, or a new one, in place of any other. It is then on the disk."""
        code = code or new_code(pilot=False)
        earlier = self.code_of(id, is_pilot(code))
        link = {"id": id, "supersedes": earlier} if earlier else {"id": id}
        write_document(link_path(self._folder, code), link)
        self._take_in(code, id, earlier or "")
        return code
