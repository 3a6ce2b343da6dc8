"""An analysis plan: checked against the registry and the design, described, and run."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from camstudy.analysis.chance import guess_rate
from camstudy.analysis.contract import ANALYSES, SCORES, Analysis, Declared, RandomParams, listed
from camstudy.analysis.data import Data
from camstudy.analysis.derived import PART, joined_data, scores_data, unscored_stoppers
from camstudy.analysis.display import joined, level_text
from camstudy.analysis.meanings import meanings_of, personal_columns, table_names
from camstudy.analysis.readings import censoring_stand_in
from camstudy.analysis.results import Result
from camstudy.analysis.tables import LeftOut, Table
from camstudy.analysis.tabulation import ANSWER_PLACE, ORIGIN, TRIAL_PLACE, TRIAL_TIMING, WHO
from camstudy.core.documents import Document, Where, read_yaml, require_unicode
from camstudy.core.errors import UserError, each, raise_all, suggest
from camstudy.core.kinds import Spec
from camstudy.core.params import Files
from camstudy.protocols.items import Likert, item_columns
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.sickness import RATING, sickness_columns

if TYPE_CHECKING:
    from camstudy.analysis.dataset import Dataset


@dataclass(frozen=True)
class PlanEntry:
    """One analysis of a plan, as written."""

    written: Any
    document: Document
    where: Where
    files: Files
    earlier: Sequence["PlanEntry"] = field(default=(), compare=False, repr=False)
    """The entries before it in its file."""

    def place(self, keys: Where = ()) -> str:
        """The place of the entry, or of one of its values."""
        return self.document.place((*self.where, *keys))

    @property
    def kind(self) -> str:
        """The kind of analysis that the entry names, which may be unknown."""
        return str(self.written.get("kind") if isinstance(self.written, dict) else self.written)

    @property
    def name(self) -> object:
        """The name under which it passes on its scores, if it has one."""
        return self.written.get("name") if isinstance(self.written, dict) else None

    def spec(self) -> Spec[Analysis]:
        """The analysis's kind and its checked parameters."""
        return ANALYSES.spec(self.written, self.place, self.files)


@dataclass(frozen=True)
class PlannedAnalysis:
    """An analysis that is ready to run on one table."""

    entry: PlanEntry
    analysis: Analysis
    parts: tuple[str, ...]
    """The parts or questionnaires whose rows it reads, directly or through ``source``."""
    source: "PlannedAnalysis | None" = None
    """The earlier analysis whose scores it reads."""
    replaced: str = ""
    """If ``analysis`` stands in for the one that the entry names: a sentence that says so."""
    refused: UserError | None = None
    """Why the entry, as it is written, would mislead."""

    @property
    def random(self) -> tuple[str, ...]:
        """The factors that it generalises over, besides the participants."""
        found = self.analysis.random_columns(self.analysis.marked_random)
        return tuple(column for column in found if column != "participant")

    def resolved(self) -> dict[str, Any]:
        """The entry as plain data, with every default written out."""
        found = self.entry.spec().as_data()
        found["part"] = self.part if self.source or len(self.parts) == 1 else [*self.parts]
        if isinstance(self.analysis.params, RandomParams):
            found["random"] = [*self.random]
        return found

    @property
    def part(self) -> str:
        """What its table is called."""
        return str(self.source.entry.name) if self.source else joined(self.parts)

    @property
    def title(self) -> str:
        """The title given, or else the kind and the table."""
        given = getattr(self.analysis.params, "title", None)
        kind = self.entry.kind if self.replaced else self.analysis.kind
        return given or f"{kind.replace('_', ' ').capitalize()} in {self.part}"

    def run(self, dataset: "Dataset", first: int | None = None) -> Result:
        """Run the analysis on all participants, or only on the ``first`` so many.

        Whatever goes wrong is raised as a mistake at the entry's place.
        """
        data = self._data(dataset, first)
        try:
            result = self._apply(data)
        except UserError as error:
            if error.code != "cut_short" or not self.analysis._declared.earlier_release:
                raise
            result = self._censored(data)
        if self.source and self.random:
            split = set(self.random) & set(self.source.random)
            how = "split into jackknife pseudo-values" if split else "computed"
            result.methods.append(f"Scores were {how} for each level of {joined(self.random)}.")
        if self.replaced:
            result.statements.insert(0, self.replaced)
        return result

    def _censored(self, data: Data) -> Result:
        """Allow for trials that were cut short, in a plan that nobody was warned about."""
        other = _in_place_of(self.analysis, *censoring_stand_in(self.analysis))
        result = replace(self, analysis=other)._apply(data)
        told = (
            f"That could not allow for the trials that were cut short, so `{other.kind}` was run "
            f"in its place. {other.plan()}"
        )
        result.methods.insert(0, told)
        result.warnings.append(
            f"Trials were cut short, so `{other.kind}` stands in for `{self.analysis.kind}`."
        )
        return result

    def _data(self, dataset: "Dataset", first: int | None) -> Data:
        if source := self.source:
            rows = source._data(dataset, first)
            found = (x for x in source._apply(rows.in_brief()).tables if x.name == SCORES)
            own = _about_the_person(dataset.protocol, self.parts[0])
            reason = f"no score from the analysis `{self.part}`, whose notes say why"
            nobody = [*rows.left_out, *(LeftOut(name, reason) for name in rows.participants)]
            scores = next(found, Table(SCORES, [], left_out=nobody))
            kept = rows.where(getattr(source.analysis.params, "where", {}))
            columns = source.analysis.score_columns()
            data = scores_data(rows, scores, columns, own, unscored_stoppers(kept, scores))
            return data.with_random(self.analysis.marked_random)
        tables = {name: dataset.data(name) for name in self.parts}
        data = joined_data(tables) if len(tables) > 1 else tables[self.part]
        return data if first is None else data.take(data.codes(data.subject) < first)

    def _apply(self, data: Data) -> Result:
        try:
            return self.analysis.apply(data)
        except UserError as error:
            one = each(error)[0]
            message = f"{one.place}: {one.message}" if one.place else one.message
            place = self.entry.place()
            raise UserError(message, place=place, remedy=one.remedy, code=one.code) from None
        except Exception as error:
            raise failure(self.entry, error) from error


def failure(entry: PlanEntry, error: Exception) -> UserError:
    """Turn an exception inside an analysis into a message that says where it was raised."""
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    return UserError(
        f"the analysis `{entry.kind}` failed at {Path(own[-1].filename).name}:{own[-1].lineno}: "
        f"{type(error).__name__}: {error}",
        place=entry.place(),
        remedy="Mend the plug-in; if the kind is one of camstudy's own, please report this.",
    )


def entries_of(protocol: Protocol) -> list[PlanEntry]:
    """Return the entries of the protocol's own analysis plan."""
    return _entries(protocol.definition.analysis, protocol.document, ("analysis",), protocol.files)


def _entries(
    plan: Iterable[Any], document: Document, where: Where, files: Files
) -> list[PlanEntry]:
    found: list[PlanEntry] = []
    for i, written in enumerate(plan):
        found.append(PlanEntry(written, document, (*where, i), files, tuple(found)))
    return found


def read_plan(path: Path) -> tuple[list[PlanEntry], list[Path]]:
    """The analyses of a plan file, and its plug-ins. A protocol is such a file too."""
    require_unicode([path])
    document, files = read_yaml(path), Files(path.parent)
    data = document.data
    where: Where = ("analysis",) if isinstance(data, dict) else ()
    plan, plugins = (data.get("analysis"), data.get("plugins", [])) if where else (data, [])
    if not isinstance(plan, list) or not plan:
        remedy = "Write `analysis:` and under it a line for each: `- {kind: accuracy, part: NAME}`."
        raise document.error(where, "this lists no analyses", remedy)
    if not isinstance(plugins, list) or not all(isinstance(name, str) for name in plugins):
        raise document.error(("plugins",), "this is no list of files", "Write it as [mine.py].")
    return _entries(plan, document, where, files), [files.add(name) for name in plugins]


def prepare(entry: PlanEntry, protocol: Protocol, names: Collection[str] = ()) -> PlannedAnalysis:
    """Check an entry's kind, parameters and table. ``names`` are by default the protocol's."""
    analysis = entry.spec().build()
    names = names or table_names(protocol)
    # A plan of exploratory analyses may also read the scores of the protocol's own.
    earlier = [
        *entry.earlier[::-1],
        *entries_of(protocol) * (entry.document is not protocol.document),
    ]
    scored = {x.name: x for x in earlier[::-1] if isinstance(x.name, str) and _gives_scores(x)}
    taken = [*names, *protocol.parts, *(x.name for x in entry.earlier if x in scored.values())]
    if entry.name in taken and analysis.score_columns():
        message = f"`{entry.name}` already names a part, questionnaire or analysis"
        raise UserError(message, place=entry.place(("name",)), remedy="Choose another name.")
    part = getattr(analysis.params, "part", None)
    trials = [name for name in names if name not in protocol.questionnaires] or list(names)
    if part is None and len(trials) == 1:
        part = trials[0]
    if part in scored and part not in names:
        source = _source_for(analysis, prepare(scored[part], protocol, names))
        analysis._declared = Declared(source.analysis._declared.levels)
        return _able(PlannedAnalysis(entry, analysis, source.parts, source))
    parts = tuple(listed(part))
    for name in parts:
        remedy = suggest(name or "", [*names, *scored])
        if name is None:
            message, remedy = (
                "this does not say which part to analyse",
                f"Add `part: NAME`. {remedy}",
            )
        elif name in names:
            if len(parts) == 1 or PART not in meanings_of(protocol, name).items:
                continue
            message, remedy = f"`{name}` has an item called `{PART}`", "Rename it, to join these."
        elif name in protocol.parts:
            message = f"`{name}` is practice, which is kept out of the results"
        elif name in scored:
            message, remedy = "scores cannot be joined", "Join the parts that they come from."
        else:
            message = f"there is no part or questionnaire `{name}`"
            remedy += " To read an analysis's scores, give it a `name` and list it first."
        raise UserError(message, place=entry.place(("part",)), remedy=remedy.strip())
    marked = (x for name in parts for x in meanings_of(protocol, name).random)
    analysis.marked_random = tuple(dict.fromkeys(marked))
    earlier_release = _from_earlier_release(entry.files)
    analysis._declared = _declared(protocol, parts)._replace(earlier_release=earlier_release)
    return _able(PlannedAnalysis(entry, analysis, parts))


def _from_earlier_release(files: Files) -> bool:
    """Whether a protocol keeps old defaults, or was stored before versions named their release."""
    return bool(files.defaults) or ("analysis" in files.as_run and "camstudy" not in files.as_run)


def _source_for(analysis: Analysis, source: PlannedAnalysis) -> PlannedAnalysis:
    """Have a source give its scores for each level of the random factors that a reader needs."""
    scoring = source.analysis
    sampled = tuple(dict.fromkeys([*scoring.marked_random, *source.random]))
    needed = [x for x in analysis.random_columns(sampled) if x not in scoring.score_columns()]
    if hasattr(scoring.params, "within") and (more := [x for x in needed if x in sampled]):
        rest = tuple(x for x in source.random if x not in more)
        changes = {"within": (*scoring.params.within, *more), "random": rest}
        scoring = _like(scoring, type(scoring)(scoring.params.model_copy(update=changes)))
    analysis.marked_random = tuple(x for x in sampled if x in scoring.score_columns())
    return replace(source, analysis=scoring)


def _able(planned: PlannedAnalysis) -> PlannedAnalysis:
    """Put the stand-in in the place of an analysis that cannot allow for its random factors.

    `check` refuses such a plan, but one that has been run must still give a sound report.
    """
    analysis, other = planned.analysis, planned.analysis.stand_in()
    planned = replace(planned, refused=analysis.refusal(analysis.marked_random))
    if not (other and planned.refused):
        return planned
    able = _in_place_of(analysis, other.kind, {"random": planned.random, **other.given})
    told = (
        f"The plan asks for {other.unable}, which cannot allow for the random factor "
        f"{able.params.random[0]}, so {other.named} was run in its place."
    )
    return replace(planned, analysis=able, replaced=told)


def _in_place_of(analysis: Analysis, name: str, given: Mapping[str, Any]) -> Analysis:
    """An analysis of another kind, with the parameters that the two share and those given."""
    kind: Any = ANALYSES.get(name)
    shared = {
        x: y for x, y in analysis.params if x in kind.Params.model_fields and x != "published"
    }
    return _like(analysis, kind(kind.Params(**{**shared, **given})))


def _like(old: Analysis, new: Analysis) -> Analysis:
    """Tell a new analysis what the protocol told the old."""
    new.marked_random, new._declared = old.marked_random, old._declared
    return new


def refusals(plan: Iterable[PlannedAnalysis]) -> Iterator[UserError]:
    """A mistake for each analysis that would mislead as it is written."""
    for planned in plan:
        if error := planned.refused:
            yield UserError(error.message, place=planned.entry.place(), remedy=error.remedy)


def _declared(protocol: Protocol, parts: tuple[str, ...]) -> Declared:
    """Gather what the protocol says of these tables. Where they differ, nothing is said."""
    meanings = [meanings_of(protocol, name) for name in parts]
    levels: dict[str, tuple[str, ...]] = {PART: parts} if len(parts) > 1 else {}
    for column, own in (pair for one in meanings for pair in one.levels.items()):
        levels[column] = tuple(dict.fromkeys([*levels.get(column, ()), *map(level_text, own)]))
    rated = {x.id for one in meanings for x in one.items.values() if isinstance(x, Likert)}
    written = [protocol.parts[name] for name in parts if name in protocol.parts]
    compared = {part.compared for part in written}
    every_s = {part.during.every_s for part in written if part.during}
    guesses = {guess_rate(protocol, name) for name in parts}
    return Declared(
        levels,
        meanings[0].units if all(one.units == meanings[0].units for one in meanings) else {},
        len(rated) or None,
        compared.pop() if len(compared) == 1 else None,
        every_s.pop() if len(every_s) == 1 else None,
        guesses.pop() if len(guesses) == 1 else None,
    )


def _gives_scores(entry: PlanEntry) -> bool:
    """Whether an entry passes on scores. A faulty one may, and its mistake is found in its turn."""
    try:
        return bool(entry.name and entry.spec().build().score_columns())
    except UserError:
        return True


def prepare_each(
    entries: Iterable[PlanEntry], protocol: Protocol, names: Collection[str]
) -> list[PlannedAnalysis]:
    """As ``prepare``, with the mistakes of all the entries raised together."""
    plan, errors = [], []
    for entry in entries:
        try:
            plan.append(prepare(entry, protocol, names))
        except UserError as error:
            errors.append(error)
    raise_all([*errors, *refusals(plan)])
    return plan


def check_plan(protocol: Protocol, columns: Mapping[str, Collection[str]]) -> list[UserError]:
    """Find every mistake in a protocol's analysis plan.

    ``columns`` gives, for each part, what its task and presentations record. The columns that
    the protocol itself declares are known here. A part that is not in it is not checked for them.
    """
    errors: list[UserError] = []
    for entry in entries_of(protocol):
        try:
            planned = prepare(entry, protocol)
        except UserError as error:
            errors += each(error)
            continue
        if source := planned.source:
            known = [
                *source.analysis.score_columns(),
                *_about_the_person(protocol, source.parts[0]),
            ]
            errors += _missing_columns(planned, planned.part, known)
        for name in () if source else planned.parts:
            if name in columns or name in protocol.questionnaires:
                known = _columns_of(protocol, name, columns.get(name, ()))
                errors += _missing_columns(planned, name, known + [PART] * (len(planned.parts) > 1))
        errors += _missing_levels(planned, protocol)
    return errors


def _about_the_person(protocol: Protocol, name: str) -> list[str]:
    """The columns of a table that have one value for each participant."""
    staged = ["stage"] if "online" in protocol.definition.model_fields_set else []
    stops = [column for column in sickness_columns(protocol, name) if column != RATING]
    groups = protocol.definition.groups
    return [*WHO, *ORIGIN, *staged, *groups, *stops, *personal_columns(protocol, name)]


def _columns_of(protocol: Protocol, name: str, recorded: Collection[str]) -> list[str]:
    """The columns that a part's or questionnaire's table will have."""
    meanings = meanings_of(protocol, name)
    known = [*meanings.levels, *recorded, *item_columns(list(meanings.items.values()))]
    if name not in protocol.questionnaires:
        known += [*TRIAL_PLACE, *TRIAL_TIMING]
    elif protocol.about(name):
        known += ANSWER_PLACE
    return [*known, *meanings.scores, *_about_the_person(protocol, name)]


def _missing_columns(planned: PlannedAnalysis, name: str, known: list[str]) -> Iterator[UserError]:
    """A mistake for each column that an analysis names and the table ``name`` will not have."""
    for keys, column in planned.analysis.columns().items():
        if column not in known:
            remedy = suggest(column, known)
            if keys[0] not in planned.entry.written:
                remedy = f"Say which column to use, with `{keys[0]}:`. {remedy}"
            message = f"`{name}` has no column `{column}`"
            yield UserError(message, place=planned.entry.place(keys), remedy=remedy)


def _missing_levels(planned: PlannedAnalysis, protocol: Protocol) -> Iterator[UserError]:
    declared = _declared(protocol, planned.parts).levels
    for keys, (column, level) in planned.analysis.named_levels().items():
        levels = declared.get(column, ())
        if levels and level not in levels:
            message = f"`{column}` has no level `{level}`"
            yield UserError(message, place=planned.entry.place(keys), remedy=suggest(level, levels))


def prepare_all(protocol: Protocol) -> list[PlannedAnalysis]:
    """Prepare every analysis of the protocol's plan, or raise all its mistakes together."""
    raise_all(check_plan(protocol, {}))
    return [prepare(entry, protocol) for entry in entries_of(protocol)]


def resolve_plan(protocol: Protocol) -> list[dict[str, Any]]:
    """The plan as plain data, with every default written out."""
    return [planned.resolved() for planned in prepare_all(protocol)]


def describe_plan(protocol: Protocol) -> list[tuple[str, str]]:
    """Each planned analysis's title, and what it does in a sentence."""
    return [(planned.title, planned.analysis.plan()) for planned in prepare_all(protocol)]
