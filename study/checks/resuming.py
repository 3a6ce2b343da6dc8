"""The study with which a stopped session, or a data folder, goes on: the one it began with."""

from copy import deepcopy
from pathlib import Path

from camstudy.core.errors import UserError, UserErrors
from camstudy.core.params import FOR_RECORDS, Files
from camstudy.core.progress import Warn
from camstudy.participants.recording.admission import as_recorded, check_resumable
from camstudy.participants.storage.folder import DESCRIPTION, DataFolder, has_begun
from camstudy.participants.storage.sessions import Session
from camstudy.participants.storage.versions import Version
from camstudy.protocols.loader import from_document
from camstudy.protocols.parts import VARIED_KEYS, Part
from camstudy.protocols.shipped import is_shipped
from camstudy.protocols.snapshot import Snapshot
from camstudy.study.study import Study, open_version


def study_as_run(given: Study, data: Path, warn: Warn) -> Study:
    """Return the study with the defaults and conditions that this data folder has run it with.

    An edited protocol keeps the defaults of the version in force, once real people have begun.
    """
    if given.protocol.files.as_run or not (data / DESCRIPTION).is_file():
        return given
    folder = DataFolder.open(data)
    if folder.study != given.protocol.name or not folder.versions():
        return given
    with given:
        snapshot = as_recorded(folder, given.snapshot)
    begun = has_begun(data)
    home = given.protocol.files.folder
    # A shipped study's text changes with camstudy, and not by the experimenter's choice.
    shipped = begun and is_shipped(given.protocol.path)
    if shipped and (version := folder.current("real")).hash != snapshot.hash:
        version.check_trusted(False, "going on with")
        warn(f"{data} began with another version of this study, and keeps it: {version.path}")
        return open_version(version)
    if folder.has_version(snapshot.hash):
        if (resolved := folder.version(snapshot.hash).resolved) == snapshot.resolved:
            return given
        files = Files(home, as_run=resolved)
    elif begun:
        files = _inherited(folder.current("real"), snapshot)
    else:
        return given
    return Study(from_document(given.protocol.document, files))


def _inherited(version: Version, edited: Snapshot) -> Files:
    """What an edited protocol takes over: the defaults, and the conditions of unchanged parts."""
    before, after = version.load(), edited.protocol
    same_files = set(edited.files.values()) <= set(version.files.values())
    unchanged = {
        name
        for name, part in after.parts.items()
        if name in before.parts
        and before.definition.groups == after.definition.groups
        and _design(part) == _design(before.parts[name])
        and (same_files or not part.conditions)
    }
    listed = version.resolved.get("conditions", ())
    as_run = {"conditions": [one for one in listed if one["part"] in unchanged]}
    if same_files:
        as_run["frame_columns"] = version.resolved.get("frame_columns", {})
    return Files(after.files.folder, as_run=as_run, defaults=deepcopy(before.files.defaults))


def _design(part: Part) -> object:
    keys = VARIED_KEYS | {"task", "conditions", "exclude", "only"}
    return part.model_dump(mode="json", include=keys - {"during"}, context=FOR_RECORDS)


def study_to_resume(
    given: Study, data: Path, participant: str, trust_plugins: bool, warn: Warn
) -> Study:
    """Return the given study, or the stored version if the protocol has changed since."""
    folder = DataFolder.open(data)
    folder.check_study(given.protocol.name)
    given = study_as_run(given, data, warn)
    session = folder.session(participant)
    if session.blank or not session.protocol:
        return given
    with given:
        if as_recorded(folder, given.snapshot, session.protocol).hash == session.protocol:
            return given
    return _stored_study(folder, session, trust_plugins, warn)


def stored_instead(
    mistakes: UserError, data: Path, participant: str, trust_plugins: bool, warn: Warn
) -> Study:
    """Return a session's stored version, for a protocol that an edit has broken or moved."""
    try:
        folder = DataFolder.open(data)
        session = folder.session(participant)
        study = _stored_study(folder, session, trust_plugins, warn) if session.protocol else None
    except UserError as error:
        raise UserErrors([mistakes, error]) from None
    if study is None:
        raise mistakes
    warn(f"mend the protocol before the next participant: {mistakes}")
    return study


def _stored_study(folder: DataFolder, session: Session, trust_plugins: bool, warn: Warn) -> Study:
    """Open the version that a session began with, from the copy in its data folder."""
    check_resumable(folder, session, session.kind, session.protocol, resume=True)
    version = folder.version(session.protocol)
    version.check_trusted(trust_plugins, "the protocol has changed, so resuming")
    study = open_version(version)
    warn(
        f"the protocol or one of its files has changed since {session.participant} began, so "
        f"the session goes on with the stored version: {version.path}"
    )
    return study
