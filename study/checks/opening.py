"""Opening a protocol as a study, with every mistake in it reported at once."""

from collections.abc import Iterator
from pathlib import Path

from camstudy.analysis.plan import check_plan
from camstudy.core.errors import UserError, each, raise_all, suggest
from camstudy.core.kinds import is_plugin
from camstudy.core.params import Files
from camstudy.participants.storage.registration import as_frozen
from camstudy.protocols.factors import RESERVED
from camstudy.protocols.loader import load_leniently
from camstudy.protocols.schedule import Trial, schedule
from camstudy.protocols.settings import CatchRule
from camstudy.study.checks.playing import playing_faults, sickness_faults
from camstudy.study.plugins import LOADING
from camstudy.study.session.attention import right_answers
from camstudy.study.session.staircases import level_at
from camstudy.study.study import Study

LIMIT_ERRORS = 100
"""Checking stops after this many mistakes, since later ones mostly repeat them."""
_SAY_WHAT_IS_RIGHT = "Say which answer is right: `correct`, `ranking` or `signal` under `ask`."


def open_study(reference: str | Path, files: Files | None = None) -> Study:
    """Open the study at a path, or a shipped one by name, or raise every mistake found in it."""
    errors: list[UserError] = []
    try:
        with LOADING:
            protocol, errors, whole = load_leniently(reference, files or as_frozen(reference))
            with Study(protocol) as study:
                broken = _check_parts(study, errors)
                errors += [] if broken else sickness_faults(study)
                errors += _check_catches(study, broken)
                errors += _check_analyses(study, broken, whole)
                if not errors:
                    schedule(protocol, 1)
    except UserError as error:
        errors.append(error)
    raise_all(errors)
    return study


def _check_parts(study: Study, errors: list[UserError]) -> set[str]:
    """Set up every condition, add mistakes to ``errors``, and return the parts that have any."""
    broken = set()
    found: dict[str, UserError] = {}
    for trial in study.extremes():
        try:
            raise_all(_faults(study, trial))
        except UserError as error:
            broken.add(trial.part)
            found |= {str(one): one for one in each(error)}
            if len(found) > LIMIT_ERRORS:
                broken |= set(study.protocol.parts)
                break
    errors += found.values()
    return broken


def _faults(study: Study, trial: Trial) -> Iterator[UserError]:
    task, crossing = study.task(trial), study.protocol.crossings[trial.part]
    error, where = study.protocol.document.error, crossing.where
    for name in (task.columns.keys() - RESERVED) & {*trial.levels, *trial.groups}:
        message = f"`{name}` is both a factor and a column of the task `{task.kind}`"
        yield error((*where, "factors", name), message, "Rename one of them.")
    yield from playing_faults(study, trial)
    if trial.check:
        yield from _faults_in_check(study, trial)
        return
    if (name := crossing.part.adaptive or "") and (stairs := crossing.part.factors[name].staircase):
        # Both ends may be whole numbers where nothing between them is.
        try:
            study.setup(trial, trial.levels | {name: level_at(stairs, 0.4321)})
        except UserError as found:
            remedy = "A staircase gives fractions: make this parameter a float, or list levels."
            yield from (UserError(e.message, place=e.place, remedy=remedy) for e in each(found))
    if crossing.part.adaptive and task.expected is None:
        yield error(
            (*where, "ask"), "a staircase needs right and wrong answers", _SAY_WHAT_IS_RIGHT
        )


def _faults_in_check(study: Study, trial: Trial) -> Iterator[UserError]:
    """Refuse an attention check that nobody could pass, or that nobody could fail."""
    task, crossing = study.task(trial), study.protocol.crossings[trial.part]
    error, where = study.protocol.document.error, (*crossing.where, "checks", trial.check - 1)
    right = right_answers(crossing.part.checks[trial.check - 1], task)
    if not right and task.expected is None:
        yield error(where, "this check has no right answer", "Add `correct`.")
    options = task.answer_options()
    for column, values in right.items():
        if column not in task.columns:
            message = f"the task `{task.kind}` has no column `{column}`"
            yield error((*where, "correct"), message, suggest(column, task.columns))
        elif (known := options.get(column)) and (odd := [v for v in values if v not in known]):
            message = f"`{odd[0]}` cannot be answered in this trial"
            yield error((*where, "correct"), message, suggest(odd[0], known))


def _check_catches(study: Study, broken: set[str]) -> Iterator[UserError]:
    protocol = study.protocol
    for i, rule in enumerate(protocol.definition.exclusion):
        if not isinstance(rule, CatchRule) or rule.part not in protocol.parts.keys() - broken:
            continue
        tasks = [study.task(t) for t in study.conditions() if t.part == rule.part and not t.check]
        # A plug-in may score its trials without saying beforehand what is right.
        if all(t.expected is None and not is_plugin(type(t)) for t in tasks):
            message = f"no trial of `{rule.part}` has a right answer, so nobody could fail"
            yield protocol.document.error(("exclusion", i), message, _SAY_WHAT_IS_RIGHT)


def _check_analyses(study: Study, broken: set[str], whole: bool) -> list[UserError]:
    protocol = study.protocol
    sound = [name for name in (*protocol.parts, *protocol.questionnaires) if name not in broken]
    found = check_plan(protocol, {name: study.columns(name) for name in sound})
    if whole and not broken:
        return found
    # The columns of a broken part are unknown, so only misspellings can be told in its analyses.
    entries = enumerate(protocol.definition.analysis)
    told = [f"analysis[{i}]" for i, entry in entries if str(entry.get("part")) in sound]
    misspelt = ("unknown_key", "unknown_kind")
    return [e for e in found if e.code in misspelt or any(at in e.place for at in told)]
