"""The steps between trials: consent, text, breaks, questionnaires and unblinding."""

from collections.abc import Mapping
from typing import Any

from camstudy.participants.journals import events
from camstudy.participants.observers import AT_EASE, Situation
from camstudy.protocols.factors import matches, text_of
from camstudy.protocols.items import AnyItem, Rank, ticks_several
from camstudy.protocols.schedule import Interlude
from camstudy.protocols.settings import ChecksRule
from camstudy.protocols.steps import Break, Consent, Instructions, Questionnaire, Reveal, Screens
from camstudy.protocols.variables import fill_in, substitute
from camstudy.study.session.context import SessionContext
from camstudy.study.session.stage import Stopped
from camstudy.study.tasks._answers import score


def run_interlude(session: SessionContext, index: int, interlude: Interlude) -> None:
    """Show a step, and record that it is done."""
    step, stage, strings = interlude.step, session.stage, session.strings
    session.enter(Situation("flow", index, AT_EASE, session.groups))
    if isinstance(step, Questionnaire):
        _ask_all(session, index, step, interlude.part)
    else:
        step = worded(session, interlude)
    if isinstance(step, Consent):
        given = stage.consent(step.consent, step.title or strings.consent_title)
        session.record(events.ConsentEvent, step=index, given=given)
        if not given:
            raise Stopped("refused")
        return
    if isinstance(step, Instructions):
        stage.tell(step.instructions, step.title)
    elif isinstance(step, Break):
        stage.rest(step.break_ or strings.break_text, step.min_s)
    elif isinstance(step, Reveal):
        stage.tell("\n".join([step.reveal, "", *_revealed(session, step)]), step.title)
    session.record(events.StepEvent, step=index, type=type(step).__name__.lower())


def worded(session: SessionContext, interlude: Interlude) -> Screens:
    """Return a step with the variables in its texts filled in."""
    part = interlude.part
    if part and interlude.ahead_of:
        crossing = session.protocol.crossings[part]
        variables = crossing.block_variables(session.groups, *interlude.ahead_of)
    else:
        variables = _variables(session, part, session.progress.latest.get(part or ""))
    return fill_in(interlude.step, variables)


def _variables(
    session: SessionContext, part: str | None, shown: Mapping[str, Any] | None
) -> dict[str, Any]:
    if part is None or shown is None:
        return dict(session.groups)
    run = shown["order"] or session.progress.counted[part] + 1
    levels = session.protocol.crossings[part].variables(session.groups | shown["levels"])
    return {"run": run, "block": shown["block"]} | levels


def _revealed(session: SessionContext, step: Reveal) -> list[str]:
    lines = []
    for shown in session.progress.shown[step.of_part]:
        level = text_of((session.groups | shown["levels"]).get(step.factor))
        told = {"run": shown["order"], "level": step.labels.get(level, level)}
        lines.append(f"- {substitute(session.strings.reveal_line, told)}")
    return lines


def _ask_all(session: SessionContext, index: int, step: Questionnaire, inside: str | None) -> None:
    part, progress = step.each or inside, session.progress
    rules = session.protocol.definition.exclusion
    checked = any(isinstance(one, ChecksRule) and step.questionnaire in one.part for one in rules)
    for shown in progress.shown[step.each] if step.each else [progress.latest.get(inside or "")]:
        known = session.groups | (shown["levels"] if shown else {})
        if not matches(known, step.where):
            continue
        about = {"of_part": part, **shown} if shown else {}
        filled = fill_in(step, _variables(session, part, shown))
        occasion = (index, about.get("order"))
        factors = session.protocol.parts[part].factors if part else {}
        session.enter(
            Situation(
                step.questionnaire, occasion, step.simulate, known, check=checked, factors=factors
            )
        )
        was_unwell = progress.unwell
        for item in filter(None, (_with_options(session, item) for item in filled.items)):
            if (*occasion, item.id) not in progress.answered:
                answer = session.stage.ask(item, title=filled.title, timed=False)
                asked = {"step": index, "questionnaire": step.questionnaire, "item": item.id}
                given = {"type": item.type, "value": answer.value, "rt_s": answer.rt_s}
                if ticks_several(item):
                    given["options"] = list(item.options)
                if (right := score(item, answer.value)) is not None:
                    given["correct"] = right
                session.record(events.AnswerEvent, **asked, **given, **about)
            if getattr(item, "screen_out", False) and (*occasion, item.id) in progress.wrong:
                raise Stopped("screened_out")
            if progress.unwell and not was_unwell:
                raise Stopped("sickness")


def _with_options(session: SessionContext, item: AnyItem) -> AnyItem | None:
    """Give a ranking of an earlier part the levels that were shown, in that order.

    Returns None if fewer than two were, which leaves nothing to rank.
    """
    if not (isinstance(item, Rank) and item.of_part and item.factor):
        return item
    blocked = item.factor in session.protocol.parts[item.of_part].blocked
    numbers: dict[str, dict[str, None]] = {}
    for shown in session.progress.shown[item.of_part]:
        number = str(shown["block" if blocked else "order"])
        numbers.setdefault(text_of(shown["levels"][item.factor]), {})[number] = None
    text = session.strings.rank_block if blocked else session.strings.rank_run
    options = {
        level: item.options.get(level)
        or str(substitute(text, dict.fromkeys(("run", "block"), ", ".join(own))))
        for level, own in numbers.items()
    }
    return item.model_copy(update={"options": options}) if len(options) > 1 else None
