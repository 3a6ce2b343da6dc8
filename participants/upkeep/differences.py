"""Find differences in protocol or display between data folders that are to be merged."""

from collections.abc import Callable, Iterable, Mapping

from camstudy.core.errors import UserError
from camstudy.participants.counting.displays import displays_of
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import Kind, Session

Found = Mapping[DataFolder, list[Session]]


def different_protocols(found: Found) -> list[UserError]:
    """Return errors if merging would mix two freezes, or versions that no amendment links."""
    remedy = "Record the change with `camstudy freeze --amend`, or add `--accept protocols`."
    records = [{(e.number, e.hash) for e in folder.registration()} for folder in found]
    joined = set().union(*records)
    if len(dict(joined)) < len(joined) and joined not in records:
        message = "the folders were frozen or amended with different protocols"
        return [UserError(message, remedy="To keep both records, add `--accept protocols`.")]
    clashes = []
    for kind in ("real", "simulated"):
        mixture = _new_mixture(found, kind, lambda session: [session.protocol])
        if not set(mixture) <= {hash for _, hash in joined}:
            listed = _listed({f"version {hash[:12]}": who for hash, who in mixture.items()})
            message = f"the sessions were run with different protocols:{listed}"
            clashes.append(UserError(message, remedy=remedy))
    return clashes


def different_displays(found: Found) -> list[UserError]:
    """Return an error if merging would mix sessions from different displays."""
    if mixture := _new_mixture(found, "real", displays_of):
        message = f"the sessions were shown on different displays:{_listed(mixture)}"
        return [UserError(message, remedy="To pool them all the same, add `--accept displays`.")]
    return []


def _new_mixture(
    found: Found, kind: Kind, traits: Callable[[Session], Iterable[str]]
) -> dict[str, list[str]]:
    """List the participants with each trait, or nothing if one folder already has every trait."""
    who: dict[str, list[str]] = {}
    own: dict[DataFolder, set[str]] = {folder: set() for folder in found}
    excluded = {s.uid for sessions in found.values() for s in sessions if s.excluded_by}
    for folder, sessions in found.items():
        for session in sessions:
            if session.kind == kind and session.holds_slot and session.uid not in excluded:
                for trait in traits(session):
                    who.setdefault(trait, []).append(f"{session.participant} in {folder.path}")
                    own[folder].add(trait)
    return {} if set(who) in own.values() else who


def _listed(mixture: Mapping[str, list[str]]) -> str:
    return "".join(
        f"\n    {trait}: {who[0]}" + (f" and {len(who) - 1} more" if who[1:] else "")
        for trait, who in mixture.items()
    )
