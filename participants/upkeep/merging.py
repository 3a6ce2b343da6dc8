"""Merge the data folders of stations and backups into one. The sources are only read."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from camstudy.core.errors import UserError, raise_all
from camstudy.core.files import copy_file, move, remove, sync_folder, write_atomic
from camstudy.participants.counting.irregularities import irregularities
from camstudy.participants.journals.ids import check_id, likeness, look_alike
from camstudy.participants.journals.journal import add_events, read_journal
from camstudy.participants.journals.strays import JOURNAL, MARKER, RENAMED
from camstudy.participants.storage.folder import DESCRIPTION, DataFolder, check_unused, unreadable
from camstudy.participants.storage.recruits import copy_link, erase_link, link_path
from camstudy.participants.storage.registration import REGISTRATION
from camstudy.participants.storage.sessions import KINDS, Session, read_session
from camstudy.participants.storage.versions import copy_version
from camstudy.participants.upkeep.copying import CopyOutcome, bring_up_to_date, can_repair, furthest
from camstudy.participants.upkeep.differences import different_displays, different_protocols
from camstudy.participants.upkeep.outputs import EXPORT_IDS, OUTPUTS
from camstudy.participants.upkeep.withdrawal import (
    INCOMING,
    check_alone,
    erase_everywhere,
    stale_outputs,
)


@dataclass
class MergeOutcome:
    """What a merge did, by participant."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    repaired: list[str] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)
    renamed: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_behind: list[UserError] = field(default_factory=list)
    """Why each session that is damaged, or went on in two places, was not merged."""


@dataclass
class _Person:
    """Every copy of one session."""

    name: str
    here: Session | None = None
    elsewhere: list[Session] = field(default_factory=list)
    is_renamed: bool = False
    """Whether the user chose ``name`` in place of the ID in the journal."""

    @property
    def copies(self) -> list[Session]:
        return [self.here, *self.elsewhere] if self.here else self.elsewhere

    @property
    def marker(self) -> Session | None:
        return next((copy for copy in self.copies if copy.progress == "withdrawn"), None)


def merge(
    sources: Sequence[Path],
    into: Path,
    *,
    accept: Collection[str] = (),
    rename: Mapping[str, str] | None = None,
    skip: Sequence[str] = (),
) -> MergeOutcome:
    """Copy what ``into`` lacks, or change nothing and raise every clash.

    Each step is whole or not made, so a merge that was interrupted is finished by repeating it.
    The target is locked only for the moment in which a session takes its place, so that people who
    are taking part there do not wait.
    """
    folders = [DataFolder.open(path) for path in sources]
    begun = (into / DESCRIPTION).exists()
    study = DataFolder.open(into).study if begun else folders[0].study
    for folder in folders:
        folder.check_original()
        folder.check_study(study)
    for new in (rename or {}).values():
        check_id(new)
    target = DataFolder.create(into, study)
    folders = [folder for folder in folders if not folder.path.samefile(target.path)]
    with target.reworking():
        found = {target: target.scan()} | {folder: _wanted(folder, skip) for folder in folders}
        people = _people(found, target)
        left_behind = [error for person in people for error in _skip_if_unreadable(person)]
        people = [person for person in people if person.copies]
        _follow_renames(people)
        staying = {id(c) for person in people if not person.marker for c in person.copies}
        live = {folder: [s for s in own if id(s) in staying] for folder, own in found.items()}
        unlike = {"protocols": different_protocols(live), "displays": different_displays(live)}
        raise_all(
            [
                *_settle_names(people, rename or {}),
                *_obstacles(target, people),
                *(clash for what, own in unlike.items() if what not in accept for clash in own),
            ]
        )
        for person in filter(_is_ahead_online, people):
            person.elsewhere.clear()
        touched = [person for person in people if person.elsewhere]
        for name in (person.here.participant for person in touched if person.here):
            with target.holding(name):
                pass  # Refuse before anything is changed, if they are in a session.
        outcome = _carry_out(target, folders, people)
    outcome.left_behind += left_behind
    found[target] = target.scan()
    told = {(error.place, error.message) for error in outcome.left_behind}
    for folder, sessions in found.items():
        errors = (
            error for error in unreadable(sessions) if (error.place, error.message) not in told
        )
        outcome.notes += [*irregularities(folder, sessions), *map(str, errors)]
    outcome.notes = list(dict.fromkeys(outcome.notes))
    return outcome


def _is_ahead_online(person: _Person) -> bool:
    """Whether a session that a server may be writing has nothing to gain from its other copies."""
    here = person.here
    if not (here and here.online and here.progress == "unfinished") or person.marker:
        return False
    decisions = (event for copy in person.elsewhere for event in copy.decisions)
    return (
        not (here.damage or here.notes)
        and here.participant == person.name
        and all(event in here.decisions for event in decisions)
        and furthest(person.copies) is here
    )


def _wanted(folder: DataFolder, skip: Sequence[str]) -> list[Session]:
    """List a source's sessions without skipped or oversized ones. A withdrawal is never skipped."""
    return [
        session
        for session in folder.scan()
        if session.progress == "withdrawn"
        or not (session.oversized or any(fnmatchcase(session.participant, one) for one in skip))
    ]


def _people(found: Mapping[DataFolder, list[Session]], target: DataFolder) -> list[_Person]:
    everyone = [(folder is target, s) for folder, own in found.items() for s in own]
    # A session whose first line was unreadable, or its marker, is known only by its ID.
    uids = {s.participant: s.uid for _, s in reversed(everyone) if s.uid}
    people: dict[str, _Person] = {}
    for is_here, session in everyone:
        key = session.uid or uids.get(session.participant, session.participant)
        person = people.setdefault(key, _Person(session.participant))
        if is_here and not person.here:
            person.here = session
        elif not is_here:
            person.elsewhere.append(session)
    # Online, somebody who was turned away at once may still be owed for it.
    return [
        person
        for person in people.values()
        if any(not copy.blank or copy.decisions or copy.online for copy in person.copies)
    ]


def _follow_renames(people: list[_Person]) -> None:
    """Where a source has settled a clash of IDs, settle it the same way.

    Settled afresh, it would swap the two people's IDs, and a withdrawal could erase the wrong one.
    """
    for person in people:
        for copy in (copy for copy in person.elsewhere if copy.participant != person.name):
            others = [other for other in people if other is not person]
            beside = (
                c for o in others for c in o.elsewhere if c.path.parents[1] == copy.path.parents[1]
            )
            clashed = look_alike(person.name, (c.participant for c in beside))
            if clashed and not look_alike(copy.participant, (one.name for one in people)):
                person.name = copy.participant


def _settle_names(people: list[_Person], rename: Mapping[str, str]) -> Iterator[UserError]:
    """Resolve clashing IDs. The person in the target, or else in an earlier source, keeps it."""
    named = {person.name: person for person in people if person.here}
    for person in people:
        recorded = person.copies[0].header.get("participant", "")
        person.is_renamed = rename.get(recorded) == person.name
        if person.here:
            continue
        if look_alike(person.name, named) and person.name in rename:
            person.name, person.is_renamed = rename[person.name], True
        if other := look_alike(person.name, named):
            given = person.copies[0]
            yield UserError(
                f"the ID `{person.name}` clashes with another session, "
                f"{named[other].copies[0].path}",
                place=str(given.path),
                remedy=f"Keep both with `--rename {given.participant}=NEW`.",
            )
        else:
            named[person.name] = person


def _obstacles(target: DataFolder, people: list[_Person]) -> Iterator[UserError]:
    """Find what a merge would have to move or erase, and cannot be sure of."""
    owned = {person.here.path for person in people if person.here}
    spare = {path.name: (path, kind) for kind, path in target.places() if path not in owned}
    for person in people:
        here, marker = person.here, person.marker
        try:
            is_new = not here or here.participant != person.name
            if is_new and (name := look_alike(person.name, spare)):
                check_unused(read_session(*spare[name]))
            if here and marker:
                _check_same_person(here, marker)
                check_alone(here)
        except UserError as error:
            yield error


def _check_same_person(here: Session, marker: Session) -> None:
    if marker is not here and not (here.uid and here.uid == marker.uid):
        raise UserError(
            f"`{marker.participant}` has withdrawn in {marker.path.parents[2]}, but a damaged "
            "journal leaves it open whether this is the same person",
            place=str(here.path),
            remedy=f"If so: camstudy withdraw {here.path.parents[2]} {here.participant}\n"
            "  If not, give this session's folder another ID.",
        )


def _skip_if_unreadable(person: _Person) -> list[UserError]:
    """Forget a person's other copies if they cannot be brought together, and say why."""
    if person.marker or not person.elsewhere:
        return []
    oversized = person.here and person.here.oversized
    try:
        errors = [] if oversized else list(_disagreements(person))
    except UserError as unreadable:
        errors = [unreadable]
    if errors or oversized:
        person.elsewhere.clear()
    return errors


def _disagreements(person: _Person) -> Iterator[UserError]:
    way_out = f"`--skip {person.elsewhere[0].participant}` passes over it."
    longest = furthest(person.copies)
    excluded = any(copy.excluded_by for copy in person.copies)
    events = read_journal(longest.path / JOURNAL).events
    for copy in person.copies:
        if damage := copy.damage:
            # An exclusion lets damage pass, unless it is unknown whose session this is.
            is_known = copy.uid or len(person.copies) == 1
            if not (excluded and is_known) and not can_repair(copy, longest):
                remedy = f"{damage.remedy} {way_out}"
                yield UserError(damage.message, place=damage.place, remedy=remedy)
            continue
        own = events if copy is longest else read_journal(copy.path / JOURNAL).events
        if own != events[: len(own)] and not longest.damage:
            yield UserError(
                f"this session went on differently in {longest.path}",
                place=str(copy.path),
                remedy=f"Take the copy that should not count out of its folder. {way_out}",
            )


def _carry_out(
    target: DataFolder, folders: list[DataFolder], people: list[_Person]
) -> MergeOutcome:
    outcome = MergeOutcome()
    remove(target.path / INCOMING)
    for folder in folders:
        for version in folder.versions():
            repaired = copy_version(version, target.protocols)
            outcome.repaired += [f"the stored {file.name}" for file in repaired]
        for log in (REGISTRATION, OUTPUTS, EXPORT_IDS):
            logged = read_journal(folder.path / log).events
            with target.locked():
                add_events(target.path / log, logged)
    # First, since the old ID is about to go to somebody else.
    for person in people:
        if person.here and person.here.participant != person.name:
            with target.holding(person.here.participant), target.locked():
                person.here.path = person.here.path.rename(_cleared_place(target, person))
            sync_folder(person.here.path.parent)
            outcome.renamed.append(f"{person.here.participant} to {person.name}")
    for person in sorted(people, key=lambda person: not person.marker):
        if person.marker:
            _bring_marker(target, person, person.marker, outcome)
        elif person.here:
            _update_session(target, person, person.here, outcome)
        else:
            _add_session(target, person, outcome)
    outcome.notes += [
        f"{copy.participant} in {copy.path.parents[2]} is {person.name} here; mind that when you "
        f"exclude or withdraw them"
        for person in people
        for copy in person.elsewhere
        if copy.participant != person.name and not person.marker
    ]
    return outcome


def _add_session(target: DataFolder, person: _Person, outcome: MergeOutcome) -> None:
    outcome.notes += _copy(target, person, target.path / INCOMING).notes
    with target.locked():
        move(target.path / INCOMING, place := _cleared_place(target, person))
    sync_folder(place.parent)
    outcome.added.append(person.name)


def _update_session(
    target: DataFolder, person: _Person, here: Session, outcome: MergeOutcome
) -> None:
    if not person.elsewhere:
        return _note_rename(person, here.path)
    with target.holding(person.name):
        if here.progress != "finished" or here.stop:  # It may have gone on since it was read.
            person.here = read_session(here.path, here.kind)
            if errors := _skip_if_unreadable(person):
                return outcome.left_behind.extend(errors)
        brought = _copy(target, person, here.path)
    outcome.notes += brought.notes
    if not brought.changed:
        return outcome.unchanged.append(person.name)
    target.announce()
    return (outcome.repaired if brought.repaired else outcome.updated).append(person.name)


def _copy(target: DataFolder, person: _Person, place: Path) -> CopyOutcome:
    _note_rename(person, place)
    for copy in person.elsewhere:
        source = link_path(copy.path.parents[2], copy.participant)
        copy_link(source, link_path(target.path, person.name))
    return bring_up_to_date(place, person.here, person.elsewhere)


def _note_rename(person: _Person, place: Path) -> None:
    if person.is_renamed and not (record := place / RENAMED.format(person.name)).exists():
        write_atomic(record, "")


def _cleared_place(target: DataFolder, person: _Person) -> Path:
    """Retire any unused session with a like ID, and return the folder for a new one.

    The target must be locked until that folder is there.
    """
    wanted = likeness(person.name)
    for kind in KINDS:
        home = target.path / "sessions" / kind
        for name in os.listdir(home) if home.is_dir() else ():
            if likeness(name) == wanted and (home / name).is_dir():
                with target.holding(name):
                    target.retire(read_session(home / name, kind))
    place = target.path / "sessions" / person.copies[0].kind / person.name
    place.parent.mkdir(parents=True, exist_ok=True)
    return place


def _bring_marker(
    target: DataFolder, person: _Person, marker: Session, outcome: MergeOutcome
) -> None:
    if marker is not person.here:
        with target.holding(person.name) if person.here else nullcontext(), target.locked():
            place = person.here.path if person.here else _cleared_place(target, person)
            copy_file(marker.path / MARKER, place / MARKER)
        outcome.erased.append(person.name)
        outcome.notes += [f"now stale: {line}" for line in stale_outputs(target, marker)]
        erasure = erase_everywhere(target, place, marker.uid)
        outcome.notes += [f"erased a copy of {person.name}: {copy}" for copy in erasure.copies]
        outcome.notes += [f"may still hold {person.name}: {line}" for line in erasure.doubts]
    elif marker.notes:  # A withdrawal was cut short.
        erase_everywhere(target, marker.path, marker.uid)
    erase_link(target.path, person.name)
    outcome.notes += [
        f"{copy.path} still holds the data of {person.name}, who has withdrawn; erase them with "
        f"`camstudy withdraw {copy.path.parents[2]} {copy.participant}`"
        for copy in person.elsewhere
        if copy.progress != "withdrawn"
    ]
