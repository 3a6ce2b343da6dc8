"""Exporting a data set. The records are anonymised first, and the tables are made from those."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from camstudy.analysis.dataset import Dataset, read_dataset
from camstudy.core.errors import UserError
from camstudy.core.files import remove, replace_together
from camstudy.core.progress import Progress, Warn, quietly
from camstudy.participants.counting.irregularities import irregularities
from camstudy.participants.storage.folder import (
    DESCRIPTION,
    RECORDS,
    DataFolder,
    check_outside_records,
)
from camstudy.participants.storage.sessions import Kind
from camstudy.participants.upkeep.outputs import export_ids, note_output
from camstudy.study.publishing.anonymous import add_session, begin_records
from camstudy.study.publishing.codebook import Variable, variable
from camstudy.study.publishing.psychds import write_dataset

_HOME = re.compile(r"(.*[/\\])?(home|users)[/\\][^/\\]+[/\\]", re.IGNORECASE)


def export(
    source: DataFolder,
    out: Path,
    kind: Kind,
    text: bool,
    warn: Warn,
    progress: Progress = quietly,
    home_paths: bool = False,
) -> Dataset:
    """Export one kind of session to ``out``, replacing any earlier export, and return its tables.

    ``text`` includes what people typed. ``warn`` is called with each warning. ``home_paths`` allows
    a protocol that names files in somebody's home folder.
    """
    source.check_original()
    _check_destination(source, out)
    sessions = source.sessions(kind)
    for warning in irregularities(source, sessions):
        warn(warning)
    if not any(session.state == "finished" for session in sessions):
        raise UserError(
            f"no {kind} session is finished and included, so there is nothing to export",
            place=str(source.path),
            remedy="`camstudy status` shows where each session stands.",
        )
    sessions = [s for s in sessions if s.header or s.uid]
    names, current = export_ids(source, sessions, warn), source.current(kind, sessions)
    hashes = dict.fromkeys([current.hash, *(s.protocol for s in sessions if s.protocol)])
    paths = dict.fromkeys(path for hash in hashes for path in source.version(hash).absolute_paths())
    if not home_paths and (named := next(filter(_HOME.match, paths), None)):
        raise UserError(
            f"the protocol is shared as it was run, and gives away an account's name: {named}",
            place=str(source.path),
            remedy=f"Add --home-paths to export it all the same. Then only the folder {RECORDS} "
            "has the name, and you can leave that out.",
        )
    with _staged(out) as stage:
        records = begin_records(source, stage / RECORDS, [source.version(h) for h in hashes], warn)
        for sequence, session in progress(enumerate(sessions, 1), "Exporting", len(sessions)):
            add_session(source, records, session, names[session.participant], sequence, text, warn)
        analysed = [session for session in records.sessions(kind) if session.state == "finished"]
        dataset = read_dataset(records, analysed, kind)
        write_dataset(stage, dataset, _codebook(records, dataset, text), text)
    note_output(source, "export", out, [s for s in sessions if s.progress == "finished"])
    if paths:
        warn(
            "the protocol is shared as it was run, and names files by their whole path: "
            f"{', '.join(paths)}\n  If that gives away a name, leave out the folder {RECORDS}."
        )
    return dataset


def _codebook(records: DataFolder, dataset: Dataset, text: bool) -> dict[str, list[Variable]]:
    versions = [records.current(dataset.kind), *records.versions()]
    codebook = {}
    for name in filter(dataset.rows.get, dataset.names):
        version = next(v for v in versions if name in {*v.load().parts, *v.load().questionnaires})
        recorded = version.resolved.get("columns", {}).get(name, {})
        columns = [c for c in dataset.columns(name) if text or c not in dataset.free_text[name]]
        if dataset.kind == "pilot" and "pilot" not in columns:
            columns.append("pilot")
        codebook[name] = [variable(version.load(), name, column, recorded) for column in columns]
    return codebook


def _check_destination(source: DataFolder, out: Path) -> None:
    check_outside_records(out, "Give --out a new or empty folder outside it.")
    if source.path.resolve().is_relative_to(out.resolve()):
        message = "the export would hold the data folder, with its real IDs"
    elif (out / "data" / DESCRIPTION).exists():
        message = "the export's tables would replace the data folder `data` in here"
    elif out.exists() and not out.is_dir():
        message = "this is a file"
    elif out.exists() and any(out.glob("[!.]*")) and not _is_export(out, source.study):
        message = "this folder is not empty, and is no earlier export of this study"
    else:
        return
    raise UserError(message, place=str(out), remedy="Give --out a new or empty folder.")


def _is_export(path: Path, study: str) -> bool:
    if not (path / RECORDS / DESCRIPTION).is_file():
        return False
    records = DataFolder.open(path / RECORDS)
    return bool(records.exported) and records.study == study


@contextmanager
def _staged(out: Path) -> Iterator[Path]:
    """Yield a temporary folder, then move its entries into ``out``. Other entries there stay."""
    stage = out / ".partial"
    remove(stage)
    stage.mkdir(parents=True)
    try:
        yield stage
        # The records go first: they are what marks the folder as an export that may be replaced.
        names = sorted((entry.name for entry in stage.iterdir()), key=lambda n: (n != RECORDS, n))
        replace_together(stage, out, names)
    finally:
        remove(stage)
