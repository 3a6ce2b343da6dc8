"""A session from start to end: its steps, its safeguards and the trials of each part."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from camstudy.analysis.display import counted, joined, term
from camstudy.analysis.procedure.trials import conditions, presentation, task
from camstudy.analysis.procedure.words import ORDERS, PRESENT, Tense, levels_text, quoted, whole
from camstudy.protocols.crossing import Crossing
from camstudy.protocols.factors import text_of
from camstudy.protocols.format import AnyStep, Order
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.settings import Sickness
from camstudy.protocols.sickness import keeps_stoppers
from camstudy.protocols.steps import Break, Consent, Instructions, Questionnaire, Reveal

_ITEMS = {
    "likert": "rating",
    "slider": "slider",
    "choice": "choice",
    "number": "number",
    "text": "open question",
    "rank": "ranking",
}
_VOIDS = {
    "requeue": "repeated at the end of its block",
    "repeat_now": "repeated at once",
    "drop": "not repeated",
}


def describe_flow(protocol: Protocol, say: Tense = PRESENT) -> list[str]:
    """A paragraph on the session as a whole, then one on each part."""
    safety = protocol.definition.safety
    outline = [
        say("A session consist[s|ed] of {}.", _outline(protocol.definition.flow)),
        say(
            "Participants [can|could] end it at any moment with the {} key.",
            safety.stop_key.title(),
        ),
        *(_sickness(safety.sickness, keeps_stoppers(protocol), say) if safety.sickness else ()),
    ]
    parts = (_part(protocol, crossing, say) for crossing in protocol.crossings.values())
    return [" ".join(sentences) for sentences in (outline, *parts)]


def _sickness(scale: Sickness, kept: bool, say: Tense) -> Iterator[str]:
    low, high = scale.bounds()
    rated = f"from {low} to {high} between blocks"
    if scale.every:
        rated += f" and after every {'trial' if scale.every == 1 else f'{scale.every} trials'}"
    yield say(
        "They rate[|d] their sickness {}, and a rating of {} or more end[s|ed] the session.",
        f"with the item “{scale.item}”" if scale.item else rated,
        scale.stop_at,
    )
    if scale.then:
        noun = "questionnaires" if scale.then[1:] else "questionnaire"
        template = "Those who stop[|ped] there [are|were] still offered the {} {}."
        yield say(template, noun, joined([f"“{name}”" for name in scale.then]))
    if kept:
        yield say(
            "Whoever stop[s|ped] there or with the key, once the trials [have|had] begun, [is|was] "
            "analysed with their data until then."
        )


def _outline(steps: Sequence[AnyStep]) -> str:
    names = [_step(step) + _only(step.only) for step in steps]
    return whole([name for i, name in enumerate(names) if name not in names[i + 1 : i + 2]])


def _only(groups: Mapping[str, Any]) -> str:
    wanted = (
        f"{term(k)} {' or '.join(map(text_of, v if isinstance(v, list) else [v]))}"
        for k, v in groups.items()
    )
    return f" (only for {' and '.join(wanted)})" if groups else ""


def _step(step: AnyStep) -> str:
    match step:
        case Consent():
            return "consent"
        case Instructions():
            return "instructions"
        case Break():
            return "a break"
        case Reveal():
            return f"the disclosure of each trial's {term(step.factor)}"
        case Questionnaire():
            kinds = Counter(_ITEMS[item.type] for item in step.items)
            items = ", ".join(counted(count, kind) for kind, count in kinds.items())
            each = f", for each trial of “{step.each}”" if step.each else ""
            return f"the questionnaire “{step.questionnaire}” ({items}{each})"
        case Order():
            branches = "; ".join(map(_outline, step.of))
            return f"{len(step.of)} sections ({branches}) {ORDERS[step.order]}"
    if step.practice and step.part == "practice":
        return "practice"
    return f"the {'practice' if step.practice else 'part'} {quoted(step.part)}"


def _part(protocol: Protocol, crossing: Crossing, say: Tense) -> Iterator[str]:
    part = crossing.part
    trials = " or ".join(map(str, sorted(set(map(crossing.trial_count, protocol.groups)))))
    trials += " trial" if trials == "1" else " trials"
    if part.practice:
        name = "" if part.part == "practice" else f" {quoted(part.part)}"
        yield say("The practice{} [has|had] {} and [is|was] not analysed.", name, trials)
        return
    yield from task(part, say)
    yield from presentation(part, say)
    yield from conditions(crossing, say)
    yield _order(protocol, crossing, trials, say)
    for name, limit in part.max_run.items():
        template = "No level of {} [comes|came] more than {} in a row."
        yield say(template, term(name), counted(limit, "time"))
    after: dict[str, list[str]] = {}
    for number, steps in part.after.items():
        after.setdefault(_outline(steps), []).append(str(number))
    for what, numbers in after.items():
        verb = "Trials {} [are|were] each" if numbers[1:] else "Trial {} [is|was]"
        yield say(verb + " followed by {}.", joined(numbers), what)
    if part.after_each_block:
        yield say("Each block [is|was] followed by {}.", _outline(part.after_each_block))
    if part.between_blocks:
        yield say("Blocks [are|were] separated by {}.", _outline(part.between_blocks))
    until = part.until if isinstance(part.until, dict) else {}
    if until.get("time_s") and any(until.get(key) for key in ("goal", "key", "distance_m")):
        yield say("A trial that reache[s|d] its time limit [is|was] kept, and counted.")
    yield say(
        "Any trial that [is|was] interrupted [is|was] discarded and {}.", _VOIDS[part.on_void]
    )


def _order(protocol: Protocol, crossing: Crossing, trials: str, say: Tense) -> str:
    """How many trials there are, and how they are ordered."""
    part = crossing.part
    sizes = {len(crossing.cells(groups)) for groups in protocol.groups}
    count = " or ".join(map(str, sorted(sizes)))
    how = {1: "once", 2: "twice"}.get(part.repeats, f"{part.repeats} times")
    how += f", {ORDERS[crossing.order]}{' within each block' * bool(part.blocked)}"
    if part.then:
        how += f", followed by {joined([levels_text([*levels.values()]) for levels in part.then])}"
    if part.checks:
        how += f", with {counted(len(part.checks), 'attention check')} mixed in"
    if part.sample and part.sample < max(sizes):
        template = (
            "Each participant [sees|saw] {} of the {} conditions. These [are|were] dealt so that, "
            "over the planned sample, all conditions [come|came] equally often to within one, and "
            "each participant's [are|were] spread over the levels of the factors. Each [is|was] "
            "shown {}, for {} in all."
        )
        return say(template, part.sample, count, how, trials)
    if sizes == {1}:
        return say("The part [has|had] {}.", trials)
    return say("Each of the {} conditions [is|was] shown {}, for {} in all.", count, how, trials)
