"""The versions of a protocol that a data folder keeps, each with every file that it names.

The files lie as they lay around the protocol, so that a model still finds its textures. Folders
above the protocol are called ``_``. Files named by an absolute path are found again through a
digest of that path. Those that ship with camstudy are known by their place inside it, so the
stored copy is the one that is used wherever camstudy is installed, and in whichever release.
"""

import hashlib
import os
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from camstudy.core.errors import UserError, raise_all
from camstudy.core.files import copy_file, sha256_of, write_atomic
from camstudy.core.params import Files
from camstudy.participants.journals.documents import read_document, write_document
from camstudy.participants.journals.strays import REPLACED
from camstudy.participants.storage.line_ends import line_end_variants
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.snapshot import Snapshot

MANIFEST = "version.json"
NAME_DIGITS = 16
"""How much of the hash names a version's folder: Windows limits the length of paths."""


_SHIPPED = Path(__file__).resolve().parents[2] / "stimuli"


def _shipped_name(path: Path) -> str | None:
    if path.is_absolute() and path.resolve().is_relative_to(_SHIPPED):
        return f"_camstudy/{path.resolve().relative_to(_SHIPPED).as_posix()}"
    return None


def _digest(path: str) -> str:
    path = _shipped_name(Path(path)) or path
    return hashlib.sha256(os.fsencode(posixpath.normpath(path))).hexdigest()[:NAME_DIGITS]


@dataclass
class StoredFiles(Files):
    """Finds a stored protocol's files among its copies."""

    copies: Mapping[str, Path] = field(default_factory=dict)
    """Each copy, by the digest of the absolute path of its original."""

    def locate(self, written: str) -> Path:
        """The copy of a file, given its path as the protocol wrote it."""
        return self.copies.get(_digest(written)) or Path(os.path.abspath(self.folder / written))


class Version:
    """One stored version of the protocol."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(os.path.abspath(folder))
        manifest = read_document(
            folder / MANIFEST, hash=str, protocol=str, files=dict, origins=dict, resolved=dict
        )
        self.hash: str = manifest["hash"]
        self.resolved: dict[str, Any] = manifest["resolved"]
        self.files: dict[str, str] = manifest["files"]
        """The SHA-256 of each file, by its name under ``files/``."""
        self._origins: dict[str, str] = manifest["origins"]
        self.path = self.file(manifest["protocol"])
        """The protocol's own file."""

    def file(self, name: str) -> Path:
        """Where one of the stored files is."""
        return within(self.folder / "files", name, self.folder / MANIFEST)

    def locator(self) -> Files:
        """Return the object with which ``load_protocol`` finds the stored files."""
        copies = {digest: self.file(name) for digest, name in self._origins.items()}
        return StoredFiles(self.path.parent, copies=copies, as_run=self.resolved)

    def absolute_paths(self) -> list[str]:
        """The files that the protocol names by a whole path, which may hold a user's name."""
        named = (text for text in _texts(self.load().document.data) if PureWindowsPath(text).root)
        stored = (text for text in named if _digest(text.replace("\\", "/")) in self._origins)
        return list(dict.fromkeys(stored))

    def load(self) -> Protocol:
        """Load the stored protocol, without running its plug-ins."""
        return self._protocol

    @cached_property
    def _protocol(self) -> Protocol:
        self.verify(name for name in self.files if self.file(name) == self.path)
        return load_protocol(self.path, files=self.locator())

    def verify(self, names: Iterable[str] | None = None) -> None:
        """Raise an error if stored files are missing or have changed, other than in line ends."""
        raise_all(
            UserError(
                "this stored file is missing, or is no longer the one that was run",
                place=str(self.file(name)),
                remedy="Merge a backup in. To add analyses, use `analyze --plan FILE`.",
            )
            for name in (self.files if names is None else names)
            if not self.is_intact(name)
        )

    def is_intact(self, name: str) -> bool:
        """Whether a stored file is the one that was run, whatever its line ends."""
        path, sha = self.file(name), self.files[name]
        return path.is_file() and (sha256_of(path) == sha or sha in line_end_variants(path))

    def check_trusted(self, trust_plugins: bool, doing: str) -> None:
        """Verify the files before they are used. A version with plug-ins needs trust."""
        self.verify()
        if (plugins := self.load().definition.plugins) and not trust_plugins:
            raise UserError(
                f"{doing} this session would run Python that is stored with it",
                place=str(plugins[0]),
                remedy="Read that code, or know who wrote it; then add --trust-plugins.",
            )


def _texts(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, Mapping | list):
        for value in data.values() if isinstance(data, Mapping) else data:
            yield from _texts(value)


def within(folder: Path, name: str, named_in: Path) -> Path:
    """Join a recorded file name to its folder, refusing a name that points outside it."""
    spelled = PureWindowsPath(name)
    if spelled.anchor or ".." in spelled.parts:
        raise UserError(
            f"`{name}` leads out of its folder",
            place=str(named_in),
            remedy="Put the file back from a backup.",
        )
    return folder / name


def stored_versions(root: Path) -> list[Version]:
    """Every complete version under a data folder's ``protocols``."""
    return [Version(path.parent) for path in sorted(root.glob(f"*/{MANIFEST}"))]


def layout(protocol: Path, paths: Iterable[Path]) -> dict[Path, str]:
    """The name under which the protocol and each of its files is stored."""
    home = protocol.parent
    near, far = {}, {}
    for path in (protocol, *paths):
        if path.is_relative_to(home):
            near[path] = posixpath.normpath(path.relative_to(home).as_posix())
        else:
            far[path] = posixpath.normpath(path.as_posix()).replace(":", "").lstrip("/")
    above = "_/" * max(name.split("/").count("..") for name in near.values())
    names = {path: posixpath.normpath(above + name) for path, name in near.items()}
    return names | {path: _shipped_name(path) or f"_absolute/{name}" for path, name in far.items()}


def store_version(root: Path, snapshot: Snapshot) -> None:
    """Store a protocol and its files. The manifest is written last, and marks it as complete."""
    folder = root / snapshot.hash[:NAME_DIGITS]
    if (folder / MANIFEST).exists():
        return
    main = snapshot.protocol.path.absolute()
    names = layout(main, snapshot.files)
    hashes = {path: snapshot.files.get(path) or sha256_of(path) for path in names}
    _copy_all(root, folder, [(path, name, hashes[path]) for path, name in names.items()])
    manifest = {
        "hash": snapshot.hash,
        "protocol": names[main],
        "files": dict(sorted((name, hashes[path]) for path, name in names.items())),
        "origins": dict(sorted((_digest(path.as_posix()), name) for path, name in names.items())),
        "resolved": snapshot.resolved,
    }
    write_document(folder / MANIFEST, manifest)


def copy_version(version: Version, root: Path) -> list[Path]:
    """Copy a protocol version into another data folder, or repair it there and list the files."""
    folder = root / version.hash[:NAME_DIGITS]
    if not (folder / MANIFEST).exists():
        version.verify()
        _copy_all(root, folder, [(version.file(n), n, sha) for n, sha in version.files.items()])
        copy_file(version.folder / MANIFEST, folder / MANIFEST)
        return []
    ours = Version(folder)
    # The two may differ in the YAML's comments, which the version's hash leaves out.
    shared = [name for name, sha in ours.files.items() if version.files.get(name) == sha]
    damaged = [name for name in shared if not ours.is_intact(name) and version.is_intact(name)]
    for name in damaged:
        if ours.file(name).exists():
            keep_replaced(ours.file(name), folder / REPLACED)
        copy_file(version.file(name), ours.file(name))
    return [ours.file(name) for name in damaged]


def marked(file: Path, folder: Path) -> Path:
    """A name in a folder for a copy of a file, which tells it from others by its content."""
    return folder / f"{file.stem}.{sha256_of(file)[:8]}{file.suffix}"


def keep_replaced(file: Path, folder: Path) -> None:
    """Keep a copy of a file that is about to be replaced."""
    copy_file(file, marked(file, folder))


def _copy_all(root: Path, folder: Path, files: list[tuple[Path, str, str]]) -> None:
    held = {sha: v.file(name) for v in stored_versions(root) for name, sha in v.files.items()}
    for source, name, sha in files:
        target = folder / "files" / name
        if sha in held and _link(held[sha], target) and sha256_of(target) == sha:
            continue
        copy_file(source, target)
        if sha256_of(target) == sha:
            continue
        if (original := line_end_variants(target).get(sha)) is None:
            raise UserError(
                "this file changed while it was being stored",
                place=str(source),
                remedy="Finish editing it, then start again.",
            )
        write_atomic(target, original)


def _link(twin: Path, target: Path) -> bool:
    """Share a file with an earlier version, so that an amendment does not double the videos."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.hardlink_to(twin)
    except OSError:
        return False
    return True
