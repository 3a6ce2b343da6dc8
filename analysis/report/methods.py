"""The methods section and the protocol's history, written from the records."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import camstudy
from camstudy.analysis.dataset import HASH_DIGITS, Dataset
from camstudy.analysis.display import counted, joined
from camstudy.analysis.procedure.design import describe_design, describe_rules, describe_sample_size
from camstudy.analysis.procedure.flow import describe_flow
from camstudy.analysis.procedure.references import references_in
from camstudy.analysis.procedure.words import PAST
from camstudy.analysis.report.apparatus import apparatus
from camstudy.analysis.report.exhibits import ResultSection
from camstudy.analysis.report.generality import generality
from camstudy.analysis.report.sample import flow, left_out
from camstudy.analysis.report.stops import STOP_TESTS, tests_stopping
from camstudy.analysis.results import Result
from camstudy.analysis.tables import Row, Table
from camstudy.core.errors import UserError
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.registration import FreezeEntry
from camstudy.participants.storage.sessions import Session
from camstudy.protocols.protocol import Protocol

_STOPS = {
    "sickness": "stopped early at the sickness limit",
    "stop_key": "stopped early with the stop key",
}
_LIBRARIES = {"numpy": "NumPy", "scipy": "SciPy", "statsmodels": "statsmodels"}


def period(sessions: Sequence[Session]) -> str:
    """The days on which the first and the last session began; nothing for an export."""
    days = sorted(session.started[:10] for session in sessions if session.started)
    return " to ".join(dict.fromkeys(days[:1] + days[-1:]))


def methods(
    dataset: Dataset,
    sessions: Sequence[Session],
    background: list[str],
    planned: Sequence[tuple[ResultSection, Result]],
) -> dict[str, list[str]]:
    """The paragraphs under each heading, in the past tense, ending with the works they cite.

    ``background`` sums up the demographics, and ``planned`` has each planned analysis.
    """
    protocol = dataset.protocol
    analysed = [session for session in sessions if session.state == "finished"]
    family = max((_largest_family(result) for _, result in planned), default=1)
    found = {
        "Participants": [
            " ".join([*_participants(sessions), *background]),
            " ".join(describe_sample_size(protocol, PAST, len(analysed), family)),
            _exclusion(describe_rules(protocol)),
        ],
        "Apparatus": [" ".join(apparatus(dataset, analysed))],
        "Design": [" ".join(describe_design(protocol, PAST))],
        "Procedure": describe_flow(protocol, PAST),
        "Analysis": [
            " ".join([*_analysis(), *_generality(protocol)]),
            *([STOP_TESTS] if tests_stopping(protocol, sessions) else []),
            *(_headed(section) for section, _ in planned if section.plan),
        ],
    }
    cited = references_in(text for paragraphs in found.values() for text in paragraphs)
    return found | ({"References": cited} if cited else {})


def _largest_family(result: Result) -> int:
    sizes = (row.get("family_size") or 1 for table in result.tables for row in table.rows)
    return int(max(sizes, default=1))


def _headed(section: ResultSection) -> str:
    """An analysis's paragraph, which begins with its title."""
    return f"{section.title}{'.' * (section.title[-1:] not in '.?!')} {section.plan}"


def _exclusion(rules: list[str]) -> str:
    if not rules:
        return "No rule excluded participants automatically."
    each = "; ".join(rule[:1].lower() + rule[1:-1] for rule in rules)
    cases = "any of these cases" if rules[1:] else "this case"
    return f"The protocol excluded a participant in {cases}: {each}."


def _participants(sessions: Sequence[Session]) -> Iterable[str]:
    first, *_, last = stages = flow(sessions)
    kind = sessions[0].kind if sessions else "real"
    noun = "participant" if kind == "real" else f"{kind} participant"
    when = f" ({days})" if kind != "simulated" and (days := period(sessions)) else ""
    yield f"{counted(first.count, noun)} began the study{when}."
    if losses := [loss for stage in stages for loss in stage.losses]:
        were = {"excluded": ("was excluded", "were excluded")}
        told = [f"{n} {were[text][n > 1] if text in were else text}" for n, text in losses]
        yield f"Of these, {'; '.join(told)}. That left {last.count} for analysis."
    kept = Counter(s.stop for s in sessions if s.state == "finished")
    if early := [f"{kept[stop]} {how}" for stop, how in _STOPS.items() if kept[stop]]:
        yield f"Of the {last.count} who were analysed, {joined(early)}."
        if freed := sum(s.state == "finished" and s.freed for s in sessions):
            yield f"The slots of {freed} of those who stopped were offered to others as well."
    elif sessions and not losses:
        yield f"{'All' if last.count > 1 else 'They'} finished and were analysed."
    if kind == "simulated":
        observers = {session.header.get("observer") for session in sessions}
        how = "guessed" if observers == {"null"} else "answered as the protocol declares"
        how += ", or guessed" if "null" in observers and len(observers) > 1 else ""
        yield f"They are programs that {how}, and say nothing about people."


def _generality(protocol: Protocol) -> Iterable[str]:
    # A plan with a mistake, or without its plug-ins, is reported where it is run.
    with suppress(UserError):
        yield generality(protocol)


def _analysis() -> Iterable[str]:
    from importlib.metadata import version

    libraries = joined([f"{name} {version(key)}" for key, name in _LIBRARIES.items()])
    yield f"The analyses were run in camstudy {camstudy.__version__}, with {libraries}."
    yield (
        "Except in models of single trials, each participant's trials in a condition were first "
        "reduced to one score. Practice, attention checks and discarded trials were left out."
    )


def history(folder: DataFolder, sessions: Sequence[Session], current: str) -> Result:
    """The freeze, each amendment, and every version of the protocol that was run."""
    entries = folder.registration()
    analysed = Counter(session.protocol for session in sessions if session.state == "finished")
    registered = {entry.hash for entry in entries}
    run = [s.protocol for s in sorted(sessions, key=lambda s: s.started) if s.protocol]
    others = [hash for hash in dict.fromkeys(run) if hash not in registered]
    last_entry = {entry.hash: entry for entry in entries}
    rows = [
        _row(
            entry.hash,
            "amended" if i else "frozen",
            analysed if last_entry[entry.hash] is entry else {},
            entry,
        )
        for i, entry in enumerate(entries)
    ]
    rows += [_row(hash, "not frozen", analysed, None) for hash in others]
    result = Result()
    if entries:
        amended = counted(len(entries) - 1, "amendment") if entries[1:] else "no amendment"
        result.sentences.append(
            f"The protocol was frozen on {entries[0].time[:10]}, with {amended} since."
        )
        result.statements += _departures(entries, sessions)
    else:
        result.sentences.append("The protocol was not frozen, so nothing here is preregistered.")
    if set(analysed) - {current}:
        result.statements.append(
            "Not everybody ran the same version of the protocol as the one in force. Parts with "
            "the same name are pooled; the column protocol_version tells them apart."
        )
    result.sentences.append(
        f"The plan and the methods are those of version {current[:HASH_DIGITS]}."
    )
    if len(rows) > 1 or entries:
        result.tables.append(
            Table("versions", rows, "Versions of the protocol", left_out=left_out(sessions))
        )
    return result


def _row(hash: str, status: str, analysed: Mapping[str, int], entry: FreezeEntry | None) -> Row:
    return {
        "version": hash[:HASH_DIGITS],
        "status": status,
        "date": entry.time[:10] if entry else "—",
        "reason": (entry and entry.reason) or "—",
        "changed": (entry and ", ".join(entry.changed)) or "—",
        "analysed": analysed.get(hash, 0),
    }


def _departures(entries: list[FreezeEntry], sessions: Sequence[Session]) -> Iterable[str]:
    real = [s for s in sessions if s.kind == "real" and s.state == "finished"]
    registered = {entry.hash for entry in entries}
    if outside := [s.participant for s in real if s.protocol not in registered]:
        yield f"Run with a version that was never frozen: {joined(outside)}."
    if early := [s.participant for s in real if s.started and s.started < entries[0].time]:
        yield f"Run before the freeze: {joined(early)}."
    if freed := [s.participant for s in real if s.freed]:
        yield (
            f"The frozen plan left out those who stopped. Sickness is an outcome, so "
            f"{joined(freed)} {'are' if freed[1:] else 'is'} analysed nonetheless."
        )
    for entry in entries[1:]:
        seen = sum(bool(s.started) and s.started < entry.time for s in real)
        if seen and any("analysis" in piece for piece in entry.changed):
            yield (
                f"The analysis plan was amended on {entry.time[:10]}, after "
                f"{counted(seen, 'analysed participant')} had begun."
            )
