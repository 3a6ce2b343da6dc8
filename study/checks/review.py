"""All that `check` does: rehearse a study, describe it and gather its warnings."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from camstudy.analysis.plan import prepare_all, refusals
from camstudy.analysis.report.generality import pooling_warnings
from camstudy.core.errors import UserError, raise_all
from camstudy.core.progress import Progress
from camstudy.protocols.schedule import cycle, first_slots, schedule, trials
from camstudy.study.checks import contracts
from camstudy.study.checks.clips import compared_clip_warnings
from camstudy.study.checks.coverage import coverage, unlinked_scales
from camstudy.study.checks.design import balance, confounds
from camstudy.study.checks.dry_run import dry_run
from camstudy.study.checks.duration import session_duration_s
from camstudy.study.checks.endings import check_endings
from camstudy.study.checks.giveaways import review_part
from camstudy.study.checks.sound import side_by_side_warnings
from camstudy.study.checks.time_limits import time_limit_warnings
from camstudy.study.desktop.devices.lsl import INSTALL
from camstudy.study.desktop.ui.fonts import check_glyphs
from camstudy.study.needs import review_stage
from camstudy.study.plugins import blaming_plugins, plug_ins_in
from camstudy.study.study import Study, placed, shown_texts


class StudyReview(NamedTuple):
    """What `check` found in a study that has no mistake."""

    parts: list[tuple[str, str, int, int, int]]
    """Each part's name and task, and its numbers of conditions, blocks and trials."""
    findings: list[str]
    """Lines about the duration, the balance and the plug-ins that were tried."""
    warnings: list[str]


def review_study(
    study: Study, stimuli: bool, progress: Progress, data: Path | None = None
) -> StudyReview:
    """Raise the study's mistakes, or else describe it. ``stimuli`` also compares the conditions."""
    files = study.protocol.files
    # A plan that an earlier release froze or ran is kept, and `pooling_warnings` tells of it.
    plan = [] if files.defaults or files.as_run else prepare_all(study.protocol)
    raise_all([*unlinked_scales(study.protocol), *refusals(plan)])
    staged, waived = review_stage(study, data)
    tried, warnings = _try_presentations(study)
    covered, gaps = coverage(study.protocol)
    warnings += [*waived, *study.protocol.notes, *confounds(study), *gaps]
    warnings += [*pooling_warnings(study.protocol), *time_limit_warnings(study)]
    warnings += [*side_by_side_warnings(study), *compared_clip_warnings(study)]
    if study.protocol.definition.markers and not find_spec("pylsl"):
        warnings.append(f"`markers: lsl` needs pylsl on the lab's computer. {INSTALL}")
    if stimuli:
        parts = [name for name, c in study.protocol.crossings.items() if not c.part.practice]
        for name in progress(parts, "Comparing the stimuli", len(parts)):
            warnings += [f"{study.place(name)}: {text}" for text in review_part(study, name)]
    return StudyReview(
        list(_parts(study)), [*_duration_and_balance(study), *covered, *staged, *tried], warnings
    )


def _try_presentations(study: Study) -> tuple[list[str], list[str]]:
    """Raise whatever would go wrong in a session. Give what was tried, and any warnings."""
    check_endings(study)
    errors = [
        placed(error, str(study.protocol.path))
        for error in check_glyphs(shown_texts(study), study.protocol.definition.display.font)
    ]
    slowest: dict[str, float] = {}
    doubts: list[str] = []
    for trial, recipe in contracts.sample(study):
        said = list(contracts.rehearse(study, trial, recipe))
        found = [one for one in said if isinstance(one, UserError)]
        doubts += [one for one in said if isinstance(one, str)]
        if not found and (name := "` with `".join(plug_ins_in(recipe))):
            place = study.place(trial.part)
            try:
                with blaming_plugins(recipe, place):
                    step_s = contracts.try_out(recipe, name)
                slowest[name] = max(step_s, slowest.get(name, 0.0))
            except UserError as error:
                found.append(placed(error, place))
        errors += found
    raise_all({(error.place, error.remedy): error for error in reversed(errors)}.values())
    if any(part.max_run for part in study.protocol.parts.values()):
        for slot in range(1, min(study.protocol.slots, contracts.LIMIT_PLAYED) + 1):
            schedule(study.protocol, slot)
    tried = [
        f"Plug-in `{name}`: same seed, same path; finite poses; a step takes {step_s * 1e3:.2f} ms."
        for name, step_s in slowest.items()
    ]
    slow = [
        f"a step of `{name}` takes {step_s * 1e3:.1f} ms: frames may be late at 144 Hz."
        for name, step_s in slowest.items()
        if step_s > contracts.BUDGET_S
    ]
    more, warnings = dry_run(study)
    return tried + more, [*dict.fromkeys(doubts), *slow, *warnings]


def _parts(study: Study) -> Iterator[tuple[str, str, int, int, int]]:
    protocol, conditions = study.protocol, study.conditions()
    slots = [trials(protocol, slot) for slot in first_slots(protocol, 24)]
    for name, part in protocol.parts.items():
        own = max(([t for t in planned if t.part == name] for planned in slots), key=len)
        blocks = max((trial.block for trial in own), default=0)
        label = f"{name} (practice)" if part.practice else name
        yield (
            label,
            part.task,
            sum(t.part == name and not t.check for t in conditions),
            blocks,
            len(own),
        )


def _duration_and_balance(study: Study) -> Iterator[str]:
    protocol, minutes = study.protocol, max(round(session_duration_s(study) / 60), 1)
    yield f"Duration: about {minutes} min for each participant."
    if not (counts := balance(protocol)):
        yield f"Balance: {protocol.slots} slots, with nothing to counterbalance."
        return
    yield f"Balance: {protocol.slots} slots; a counterbalancing cycle takes {cycle(protocol)}."
    for name, used in counts.items():
        low, high = min(used.values()), max(used.values())
        times = f"{low}" if low == high else f"{low} to {high}"
        noun = "groups" if name in protocol.definition.groups else "orders"
        yield f"  {name}: {len(used)} {noun}, each in {times} slot{'s' * (high > 1)}"
