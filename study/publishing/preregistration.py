"""Freezing a study, and writing its preregistration as a Markdown document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import camstudy
from camstudy.analysis.meanings import table_names
from camstudy.analysis.plan import describe_plan, prepare_all, refusals
from camstudy.analysis.procedure.design import describe_design, describe_rules, describe_sample_size
from camstudy.analysis.procedure.flow import describe_flow
from camstudy.analysis.procedure.references import references_in
from camstudy.analysis.report.stops import STOP_TESTS
from camstudy.analysis.tabulation import TRIAL_PLACE, TRIAL_TIMING, WHO
from camstudy.core.errors import raise_all
from camstudy.core.files import write_atomic
from camstudy.core.progress import Warn
from camstudy.participants.recording import freezing
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.registration import FreezeEntry, beside, read_entries
from camstudy.protocols.items import item_columns
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.sickness import keeps_stoppers
from camstudy.study.checks.duration import session_duration_s
from camstudy.study.checks.endings import check_endings
from camstudy.study.checks.opening import open_study
from camstudy.study.checks.resuming import study_as_run
from camstudy.study.publishing.codebook import COMMON, variable
from camstudy.study.publishing.exits import without_exits
from camstudy.study.study import Study

_ALWAYS = (
    "Sessions that were not finished, practice trials and voided attempts are not analysed. "
    "An exclusion by hand needs a written reason, which the report quotes. The slot of anyone "
    "who is excluded, withdraws or ends the session early goes to a replacement."
)
_STOPPERS = (
    "The exception is somebody who reaches the sickness limit or presses the stop key once the "
    "trials have begun. They keep their slot, and are analysed with what they did until then."
)
_WITHHELD = (
    "The completion codes and addresses under `online.exits` are withheld here. The hashes are "
    "those of the protocol with them."
)
_STORED = (
    "Each session also stores the date and time of every event, the software versions, the "
    "display, the keys pressed, and each frame's time, input and camera pose."
)


def preregister(
    protocol: str | Path, amend: str | None, data: Path | None, warn: Warn
) -> tuple[FreezeEntry, bool, Path, Path]:
    """Freeze a protocol, or amend it for the reason ``amend``, and write the document.

    The data folder ``data`` is told at once, and not at its next session. Returns the latest entry
    of the record, whether this call added it, and the paths of the document and the record.
    """
    # An amendment is news for a folder that is there, so a mistyped name must not make another.
    folder = DataFolder.open(data) if data and amend is not None else None
    given = open_study(protocol)
    with study_as_run(given, data, warn) if data else given as study:
        check_endings(study)
        if data and not folder:
            folder = DataFolder.create(data, study.protocol.name)
        if not (read_entries(beside(study.protocol)) or (folder and folder.registration())):
            raise_all(refusals(prepare_all(study.protocol)))
        entries, is_new = freezing.freeze(study.snapshot, amend, folder)
        last = entries[-1]
        name = f"amendment-{last.number}.md" if last.number else freezing.DOCUMENT
        document = beside(study.protocol, name)
        if is_new or not document.exists():
            write_atomic(document, "\n\n".join(_blocks(study, entries)) + "\n")
    return last, is_new, document, beside(study.protocol)


def _blocks(study: Study, entries: Sequence[FreezeEntry]) -> Iterator[str]:
    protocol, entry = study.protocol, entries[-1]
    what = f"Amendment {entry.number} to the preregistration" if entry.number else "Preregistration"
    yield f"# {what}: {_text(protocol.title)}"
    yield f"Frozen on {entries[0].time[:10]} (UTC). Written by camstudy {camstudy.__version__}."
    yield f"SHA-256 of the protocol and its files: `{entry.hash}`"
    if protocol.definition.description:
        yield _text(protocol.definition.description)
    if entries[1:]:
        yield "## Amendments"
        rows = [(e.number, e.time[:10], e.reason, ", ".join(e.changed)) for e in entries[1:]]
        yield _table(("No.", "Date", "Reason", "Changed"), rows)
    design = [" ".join(describe(protocol)) for describe in (describe_sample_size, describe_design)]
    procedure = describe_flow(protocol)
    yield "## Design"
    yield from map(_text, design)
    yield "## Procedure"
    yield from map(_text, procedure)
    yield "## Duration"
    minutes = max(1, round(session_duration_s(study) / 60))
    yield f"A session is estimated to take {minutes} minute{'s' * (minutes != 1)}."
    yield "## Stored fields"
    yield from _fields(study)
    yield "## Exclusion rules"
    if rules := describe_rules(protocol):
        yield "A participant is excluded, as soon as they finish, if any of these holds:"
        yield "\n".join(f"- {_text(rule)}" for rule in rules)
    else:
        yield "No rule excludes a participant automatically."
    yield _ALWAYS
    yield from (stops := list(_stops(protocol)))
    yield "## Planned tests"
    if plan := describe_plan(protocol):
        yield "Each is worded as the report will word it once the data are in, in the past tense."
    tests = [f"{n}. **{_text(title)}.** {_text(text)}" for n, (title, text) in enumerate(plan, 1)]
    yield "\n".join(tests) or "No analysis is planned. Any that is made later is exploratory."
    if cited := references_in([*design, *procedure, *stops, *(text for _, text in plan)]):
        yield "## References"
        yield "\n".join(f"- {_text(reference)}" for reference in cited)
    yield "## Hashes"
    yield _table(("Section or file", "SHA-256"), entry.pieces.items())
    yield "## The protocol"
    if protocol.definition.online.exits:
        yield _WITHHELD
    yield _listing(protocol)


def _stops(protocol: Protocol) -> Iterator[str]:
    if keeps_stoppers(protocol):
        yield _STOPPERS
        if protocol.definition.groups:
            yield f"If anybody stops, the report will also say: {STOP_TESTS}"


def _fields(study: Study) -> Iterator[str]:
    protocol = study.protocol
    yield "Every trial has:"
    yield _table(
        ("Field", "Meaning"), [(c, COMMON[c]) for c in (*WHO, *TRIAL_PLACE, *TRIAL_TIMING)]
    )
    for name in table_names(protocol):
        if name in protocol.parts:
            recorded = study.columns(name)
            columns = [*protocol.definition.groups, *protocol.crossings[name].columns]
            yield f"Trials of “{_text(name)}” also have:"
        else:
            recorded, columns = item_columns(protocol.questionnaires[name].items), []
            yield f"The questionnaire “{_text(name)}” stores:"
        found = [
            variable(protocol, name, c, recorded) for c in dict.fromkeys([*columns, *recorded])
        ]
        yield _table(
            ("Field", "Meaning", "Values"), [(v.column, v.meaning, v.values) for v in found]
        )
    yield _STORED


def _listing(protocol: Protocol) -> str:
    source = without_exits(protocol.path).rstrip()
    fence = "`" * (1 + max(map(len, ["``", *re.findall("`+", source)])))
    return f"{fence}yaml\n{source}\n{fence}"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: object) -> str:
    """Put text on one line and escape it for Markdown. Underscores inside words need no escape."""
    line = " ".join(str(value).split()).replace("&", "&amp;").replace("<", "&lt;")
    line = re.sub(r"`(\w[\w.-]*)`", r"“\1”", line)
    return re.sub(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])|^[#>]|^[-+](?= )", r"\\\g<0>", line)
