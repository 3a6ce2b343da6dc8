"""From a data folder to a folder of results."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from camstudy.analysis.contract import ANALYSES
from camstudy.analysis.dataset import HASH_DIGITS, Dataset, read_dataset
from camstudy.analysis.display import counted, joined
from camstudy.analysis.plan import (
    PlanEntry,
    PlannedAnalysis,
    entries_of,
    failure,
    prepare,
    prepare_each,
)
from camstudy.analysis.report import sample
from camstudy.analysis.report.departures import departures
from camstudy.analysis.report.exhibits import EXPLORATORY, WITH_EXCLUDED, Exhibits, ResultSection
from camstudy.analysis.report.methods import history, methods, period
from camstudy.analysis.report.online import leaving
from camstudy.analysis.report.output import check_folder, write_folder
from camstudy.analysis.report.page import ReportPage
from camstudy.analysis.report.sample import exclusion_check
from camstudy.analysis.report.stops import stops
from camstudy.analysis.report.timing import timing
from camstudy.analysis.results import Result
from camstudy.core.errors import UserError, each
from camstudy.core.progress import Progress, quietly
from camstudy.core.tables import csv_text
from camstudy.participants.counting.irregularities import irregularities
from camstudy.participants.counting.tally import count_states
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import KINDS, Kind, Session
from camstudy.participants.upkeep.outputs import note_output
from camstudy.protocols.factors import text_of

REPORT = "report.html"
_NOT_RUN = "That was the plan, but it could not be run."

Attempt = PlannedAnalysis | tuple[PlanEntry, UserError]
"""An analysis that is ready, or the reason why it is not."""


@dataclass
class WrittenReport:
    """The report, and what its reader should be told."""

    report: Path
    warnings: list[str] = field(default_factory=list)
    errors: list[UserError] = field(default_factory=list)
    """The analyses that could not be run. The report says so in their place."""


class ReportJob:
    """The analysis of one kind of session. Making it reads the records and runs no plug-in."""

    def __init__(self, folder: DataFolder, kind: Kind | None = None) -> None:
        self.folder = folder
        self.kind = kind or folder.main_kind()
        self.sessions = folder.sessions(self.kind)
        if not self.sessions:
            raise UserError(
                f"this folder has no {f'{kind} ' if kind else ''}session",
                place=str(folder.path),
                remedy="Run one with `camstudy run` or `camstudy simulate`.",
            )
        self.version = folder.current(self.kind, self.sessions)
        self.protocol = self.version.load()
        self.analysed = [session for session in self.sessions if session.state == "finished"]
        self.excluded = [s for s in self.sessions if s.excluded_by and s.progress == "finished"]
        self._exhibits = Exhibits(self.kind)
        self._errors: list[UserError] = []
        self._progress: Progress = quietly

    def write(
        self,
        out: Path,
        exploratory: Sequence[PlanEntry] = (),
        with_excluded: bool = False,
        progress: Progress = quietly,
    ) -> WrittenReport:
        """Run the plan, and write the report with its tables and figures."""
        check_folder(out, "analyze", [REPORT, "trials.csv"])
        self.folder.check_account()  # Or a withdrawal could not name this report.
        self._progress = progress
        with self._exhibits.pool:
            return self._write(out, exploratory, with_excluded)

    def _write(
        self, out: Path, exploratory: Sequence[PlanEntry], with_excluded: bool
    ) -> WrittenReport:
        dataset = self._read(self.analysed)
        plan = [self._prepare(entry) for entry in entries_of(self.protocol)]
        added = prepare_each(exploratory, self.protocol, dataset.names)
        used = {x for one in plan if isinstance(one, PlannedAnalysis) for x in one.parts}
        background = sample.demographics(dataset, used)
        page = self._open_page(dataset, background)
        results = self._run(plan, dataset)
        sheets = _sheets(dataset, "")  # While the figures are being drawn.
        page.planned = self._show(plan, results)
        shown = list(zip(page.planned, results, strict=True))
        page.methods = methods(dataset, self.sessions, background.sentences, shown)
        explored = self._run(added, dataset)
        page.exploratory = self._show(added, explored, EXPLORATORY)
        warnings = list(self.remarks())
        warnings += [f"{x.title}: {text}" for x in (*results, *explored) for text in x.warnings]
        if with_excluded and self.excluded:
            page.with_excluded = self._with_excluded(plan, results)
        elif with_excluded:
            warnings.append("nobody who finished is excluded, so there is nothing to compare")
        changes = history(self.folder, self.sessions, self.version.hash)
        ran = zip(plan, results, strict=True)
        changes.statements += departures(self.folder, self.version.resolved, ran)
        page.history = self._exhibits.block(changes)
        page.cautions += changes.statements
        if self._errors:
            page.cautions.append("Not every analysis could be run. Each says why in its place.")
        files = self._exhibits.files | sheets
        files["participants.csv"] = csv_text(*sample.roster(self.sessions))
        write_folder(out, "analyze", files | {REPORT: page.html()})
        note_output(self.folder, "report", out, self.sessions)
        return WrittenReport(out / REPORT, warnings, self._errors)

    def _read(self, sessions: list[Session]) -> Dataset:
        dataset = read_dataset(self.folder, sessions, self.kind, self.protocol, self._progress)
        read = {session.participant for session in sessions}
        dataset.left_out = sample.left_out([s for s in self.sessions if s.participant not in read])
        return dataset

    def remarks(self) -> Iterator[str]:
        """Warnings about the sessions, and about what is in the folder and not in the results."""
        yield from irregularities(self.folder, self.sessions)
        for state, count in count_states(self.sessions).items():
            if state not in ("finished", "visited"):
                yield f"{counted(count, 'session')} not analysed: {state}; `status` says why"
        counts = Counter(kind for kind, _ in self.folder.places())
        for kind in KINDS:
            if kind != self.kind and counts[kind]:
                flag = "" if kind == "real" else f"; --{kind} analyses those"
                yield f"{counted(counts[kind], f'{kind} session')} left out{flag}"

    def _prepare(self, entry: PlanEntry) -> Attempt:
        if entry.kind not in ANALYSES.names() and self.protocol.definition.plugins:
            return entry, UserError(
                f"the analysis `{entry.kind}` is in a plug-in, which was not run",
                place=entry.place(),
                remedy="If you trust the code in this data folder, add --trust-plugins.",
            )
        try:
            return prepare(entry, self.protocol)
        except UserError as error:
            return entry, error

    def _run(self, plan: Sequence[Attempt], dataset: Dataset) -> list[Result]:
        results = []
        for planned in self._progress(plan, "Analysing", len(plan)):
            if not isinstance(planned, PlannedAnalysis):
                results.append(self._not_run(planned[0].kind, planned[1]))
                continue
            try:
                results.append(planned.run(dataset))
            except UserError as error:
                results.append(self._not_run(planned.title, error))
        self._exhibits.draw_ahead(results)
        return results

    def _not_run(self, title: str, error: UserError) -> Result:
        self._errors.append(error)
        why = [f"Not run: {one.message}. {one.remedy}" for one in each(error)]
        return Result(statements=why, title=title, methods=[_NOT_RUN])

    def _show(
        self, plan: Sequence[Attempt], results: list[Result], *marks: str
    ) -> list[ResultSection]:
        shown = self._progress(zip(plan, results, strict=True), "Drawing", len(plan))
        return [self._section(n, *pair, marks) for n, pair in enumerate(shown, 1)]

    def _section(
        self, number: int, planned: Attempt, result: Result, marks: tuple[str, ...]
    ) -> ResultSection:
        entry = planned.entry if isinstance(planned, PlannedAnalysis) else planned[0]
        stem = f"{number:02}-{entry.kind}"
        try:
            block = self._exhibits.block(result, stem, marks)
            if isinstance(planned, PlannedAnalysis):
                block.plan = " ".join([planned.analysis.plan(), *result.methods])
        except Exception as error:  # A plug-in's figure runs only now.
            stopped = self._not_run(result.title, failure(entry, error))
            block = self._exhibits.block(stopped, stem, marks)
        return block

    def _with_excluded(self, plan: Sequence[Attempt], without: list[Result]) -> list[ResultSection]:
        dataset = self._read([s for s in self.sessions if s.progress == "finished"])
        self._exhibits.files |= _sheets(dataset, f"{WITH_EXCLUDED}-")
        results = self._run(plan, dataset)
        comparison = exclusion_check(list(zip(without, results, strict=True)), dataset.left_out)
        names = joined([session.participant for session in self.excluded])
        comparison.sentences.insert(0, f"The plan is run again here, with {names} put back.")
        return [self._exhibits.block(comparison), *self._show(plan, results, WITH_EXCLUDED)]

    def _open_page(self, dataset: Dataset, background: Result) -> ReportPage:
        """The page, with everything that comes before the analyses or needs none of them."""
        protocol, sessions, block = self.protocol, self.sessions, self._exhibits.block
        trials = sum(session.quality.trials for session in self.analysed)
        stopped = stops(protocol, sessions)
        frozen = self.folder.registration()
        facts = {
            "Analysed": f"{len(self.analysed)} of {protocol.slots} planned",
            "Trials": f"{trials:,}",
            "Sessions": self.kind if self.kind == "simulated" else period(sessions),
            "Protocol": f"{protocol.name}, {self.version.hash[:HASH_DIGITS]}",
            "Preregistration": f"frozen {frozen[0].time[:10]}" if frozen else "none",
        }
        online = leaving(sessions)
        people = [*stopped.tables, *online.tables, *sample.not_analysed(sessions)]
        said = [*stopped.sentences, *online.sentences]
        return ReportPage(
            title=protocol.title,
            description=protocol.definition.description,
            kind=self.kind,
            facts={name: value for name, value in facts.items() if value},
            cautions=[]
            if self.analysed
            else ["No session is finished and included, so there are no results."],
            flow=sample.flow(sessions),
            sample=block(Result([*people, *background.tables], said, stopped.statements)),
            balance=block(sample.balance(dataset, sessions)),
            timing=block(timing(self.analysed, dataset)),
            open_answers=_open_answers(dataset),
        )


def _sheets(dataset: Dataset, prefix: str) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {f"{prefix}trials.csv": csv_text(*dataset.trials())}
    if dataset.protocol.questionnaires:
        files[f"{prefix}answers.csv"] = csv_text(*dataset.answers())
    return files


def _open_answers(dataset: Dataset) -> dict[str, list[tuple[str, str]]]:
    """By question: each different answer, after those who gave it."""
    found: dict[str, dict[str, list[str]]] = {}
    for name, columns in dataset.free_text.items():
        items = dataset.meanings(name).items
        for column in columns:
            answers = found.setdefault(items[column].prompt, {})
            for row in dataset.rows[name]:
                if text := text_of(row.get(column)).strip():
                    trial = f" (trial {row['order']})" if row.get("order") else ""
                    answers.setdefault(text, []).append(f"{row['participant']}{trial}")
    return {q: [(joined(who), text) for text, who in said.items()] for q, said in found.items()}
