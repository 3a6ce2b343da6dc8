"""The report on the sample: participant flow, demographics, balance and effect of exclusions."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from camstudy.analysis.dataset import HASH_DIGITS, Dataset, Sheet
from camstudy.analysis.display import counted, joined, number
from camstudy.analysis.meanings import asked_once
from camstudy.analysis.power import named_tests
from camstudy.analysis.procedure.words import quoted
from camstudy.analysis.results import Result
from camstudy.analysis.tables import LeftOut, Row, Table
from camstudy.participants.counting import tally
from camstudy.participants.counting.slots import shared_slot_warnings
from camstudy.participants.counting.visits import STANDINGS, ending, only_visited
from camstudy.participants.storage.sessions import Session
from camstudy.protocols.factors import text_of
from camstudy.protocols.items import TICKED_BESIDE, AnyItem, Choice, Likert, Rank, Slider, Text
from camstudy.protocols.parts import Part
from camstudy.protocols.steps import Questionnaire

_STATES = {
    "visited": "opened the link, and left or were turned away before the start",
    "refused": "refused consent",
    "withdrawn": "withdrew, and their data were erased",
    "unfinished": "did not finish",
    "ended": "ended the session early",
    "excluded": "excluded",
}


def why(session: Session) -> str:
    """Give the recorded reason why a participant is not analysed."""
    if session.excluded_by:
        return f"{session.reason} (by {session.excluded_by})"
    return "" if (code := ending(session)) in (session.progress, "late") else STANDINGS[code]


def left_out(sessions: Sequence[Session]) -> list[LeftOut]:
    """The people who took part and are not analysed, as a table's note names them."""
    return [
        LeftOut(s.participant, "withdrew" if s.state == "withdrawn" else _STATES[s.state])
        for s in sessions
        if s.state not in ("finished", "refused") and not only_visited(s)
    ]


@dataclass(frozen=True)
class FlowBox:
    """A box of the flow diagram, and the losses on the way to the next."""

    name: str
    count: int
    losses: list[tuple[int, str]]


def flow(sessions: Sequence[Session]) -> list[FlowBox]:
    """Build the flow diagram, from the participants who began to those who are analysed."""
    states = tally.count_states(sessions)
    steps = {
        "Began": ("visited", "refused"),
        "Took part": ("withdrawn", "unfinished", "ended", "excluded"),
        "Analysed": (),
    }
    stages, count = [], len(sessions)
    for name, lost in steps.items():
        losses = [(states[state], _STATES[state]) for state in lost if states[state]]
        if losses or name != "Began":
            stages.append(FlowBox(name, count, losses))
        count -= sum(states[state] for state in lost)
    return stages


def roster(sessions: Sequence[Session]) -> Sheet:
    """Tabulate everybody who took part, whether or not they are analysed."""
    sessions = [session for session in sessions if not only_visited(session)]
    design = list(dict.fromkeys(name for s in sessions for name in (*s.groups, *s.orders)))
    header = ["participant", "slot", "station", "kind", "state", "reason", "protocol_version"]
    counts = ["trials", "voids", "frames", "late_frames"]
    rows = [
        [
            *(s.participant, s.slot, s.station, s.kind, s.state, why(s) or None),
            s.protocol[:HASH_DIGITS] or None,
            *(getattr(s.quality, name) for name in counts),
            *map((s.orders | s.groups).get, design),
        ]
        for s in sessions
    ]
    header += [*counts, *design]
    if any(session.online for session in sessions) and "stage" not in design:
        header.append("stage")
        rows = [[*row, session.stage] for row, session in zip(rows, sessions, strict=True)]
    return header, rows


def not_analysed(sessions: Sequence[Session]) -> list[Table]:
    """Each person who began and is not analysed, with the reason."""
    rows = [
        {
            "participant": s.participant,
            "state": _STATES[s.state],
            "reason": why(s) or "—",
            "slot": s.slot,
            "trials": None if s.state == "withdrawn" else s.quality.trials,
        }
        for s in sessions
        if s.state != "finished" and not only_visited(s)
    ]
    title = "People who are not analysed"
    return [Table("not-analysed", rows, title, left_out=left_out(sessions))] if rows else []


def _background(dataset: Dataset, analysed: set[str]) -> Iterator[tuple[AnyItem, list[object]]]:
    """The closed questions asked once, except later questionnaires that the plan analyses."""
    protocol = dataset.protocol
    opening = set()
    for _, step in protocol.steps:
        if isinstance(step, Part):
            break
        if isinstance(step, Questionnaire):
            opening.add(step.questionnaire)
    for name in asked_once(protocol):
        if name in opening or name not in analysed:
            for item in protocol.questionnaires[name].items:
                if not isinstance(item, Text | Rank) and dataset.rows[name]:
                    yield item, [row.get(item.id) for row in dataset.rows[name]]


def demographics(dataset: Dataset, analysed: set[str]) -> Result:
    """Counts of each choice, and the mean and range of each number."""
    rows: list[Row] = []
    phrases = []
    for item, answers in _background(dataset, analysed):
        given = [answer for answer in answers if answer is not None]
        lines = _choices(item, given) if isinstance(item, Choice) else _numbers(item, given)
        told = (
            f"{x['answer']}: {x['n']}" if isinstance(item, Choice) else x["answer"]
            for x in lines
            if x["n"]
        )
        phrases += [f"{quoted(item.prompt)} ({'; '.join(told)})"] if given else []
        if len(given) < len(answers):
            lines.append({"answer": "no answer", "n": len(answers) - len(given)})
        rows += [{"item": item.id, "question": item.prompt, **line} for line in lines]
    if not rows:
        return Result()
    table = Table("demographics", rows, "What the analysed participants said of themselves")
    table.hidden, table.left_out = ("item", "mean", "sd", "min", "max"), dataset.left_out
    return Result([table], [f"Participants answered {joined(phrases)}."] if phrases else [])


def _choices(item: Choice, given: list[object]) -> list[Row]:
    answers = map(text_of, given)
    ticked = (x for one in answers for x in (one.split(TICKED_BESIDE) if item.several else [one]))
    counts = Counter(ticked)
    options = item.options | {key: key for key in counts if key not in item.options}
    return [{"answer": text, "n": counts[key]} for key, text in options.items()]


def _numbers(item: AnyItem, given: list[object]) -> list[Row]:
    values = [answer for answer in given if isinstance(answer, int | float)]
    if not values:
        return []
    mean, low, high = statistics.fmean(values), min(values), max(values)
    sd = statistics.stdev(values) if len(values) > 1 else None
    told = f"M = {number(mean)}"
    told += f" of {item.bounds()[1]:g}" if isinstance(item, Likert | Slider) else ""
    told += "" if sd is None else f", SD = {number(sd)}, range {low:g} to {high:g}"
    return [{"answer": told, "n": len(values), "mean": mean, "sd": sd, "min": low, "max": high}]


def _spans(numbers: list[int]) -> str:
    """Write numbers as ranges, as in ``2, 5 to 9 and 12``."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda x: x[1] - x[0])]
    spans = ([f"{run[0]} to {run[-1]}"] if run[2:] else map(str, run) for run in runs)
    return joined([text for span in spans for text in span])


def _trial_counts(dataset: Dataset) -> Iterator[str]:
    """How many trials of each part the participants have, which dropped voids make unequal."""
    for part in dataset.protocol.parts:
        if counts := Counter(row["participant"] for row in dataset.rows.get(part, ())).values():
            fewest = f"{min(counts)} to " if min(counts) < max(counts) else ""
            yield f"{fewest}{counted(max(counts), 'trial')} of “{part}”"


def balance(dataset: Dataset, sessions: Sequence[Session]) -> Result:
    """How many analysed people had each group and order, beside how many were planned."""
    protocol = dataset.protocol
    slots = tally.count_slots(sessions, protocol)
    planned = tally.planned_orders(protocol, range(1, protocol.slots + 1))
    achieved = slots.analysed_orders
    names = list(dict.fromkeys(name for name, _ in (*planned, *achieved)))
    rows = [
        {
            "balanced": name,
            "order": order,
            "planned": planned[name, order],
            "analysed": achieved[name, order],
        }
        for name in names
        for other, order in dict.fromkeys([*planned, *achieved])
        if other == name
    ]
    empty = sorted(slots.held + slots.free)
    result = Result(
        statements=[
            f"{text[0].upper()}{text[1:]}." for text in shared_slot_warnings(list(sessions))
        ]
    )
    taken = f"{len(slots.finished)} of the {counted(protocol.slots, 'planned slot')}"
    unfilled = f" (unfilled: {_spans(empty)})" if empty else ""
    result.sentences.append(f"The analysed participants fill {taken}{unfilled}.")
    if slots.held:
        result.sentences.append(f"Unfinished sessions hold {len(slots.held)} of the unfilled.")
    if slots.extra:
        freed = sum(session.freed and session.state == "finished" for session in sessions)
        why = f": {freed} stopped early, and their slots were offered again" if freed else ""
        result.sentences.append(f"The sample also has {slots.extra} outside the filled slots{why}.")
    if counts := list(_trial_counts(dataset)):
        result.sentences.append(f"Each has {joined(counts)}.")
    if not rows:
        result.sentences.append("The protocol has no groups and no counterbalanced orders.")
        return result
    uneven = [n for n in names if len({r["analysed"] for r in rows if r["balanced"] == n}) > 1]
    if uneven:
        result.statements.append(f"The sample is not balanced for {joined(uneven)}.")
    elif achieved:
        result.sentences.append("Each planned group and order was used equally often.")
    headings = {"balanced": "Counterbalanced", "order": "Group or order"}
    title = "Participants in each group and order"
    result.tables = [Table("balance", rows, title, headings=headings, left_out=left_out(sessions))]
    return result


def _tests(result: Result) -> Iterator[tuple[tuple[str, str, str], tuple[float | None, float]]]:
    for table in result.tables:
        for name, row in named_tests(table):
            yield (result.title, table.name, name), (row["p_corrected"], table.alpha)


def exclusion_check(pairs: Sequence[tuple[Result, Result]], left_out: list[LeftOut]) -> Result:
    """Compare each test's corrected p without and with the excluded participants."""
    rows: list[Row] = []
    for without, with_them in pairs:
        before, after = dict(_tests(without)), dict(_tests(with_them))
        for test, (_, alpha) in (before | after).items():
            first, second = (found.get(test, (None,))[0] for found in (before, after))
            verdicts = {p is not None and p < alpha for p in (first, second)}
            rows.append(
                {"analysis": test[0], "comparison": test[2]}
                | {"p_without": first, "p_with": second, "verdict_changes": len(verdicts) > 1}
            )
    if not rows:
        return Result(sentences=["The plan has no tests whose verdicts could be compared."])
    changed = sum(row["verdict_changes"] for row in rows)
    share = f"the verdict of {changed} of {counted(len(rows), 'test')}"
    text = f"Adding the excluded changes {share if changed else 'no verdict'}."
    headings = {"p_without": "p without them", "p_with": "p with them"}
    title = "Corrected p-values without and with the excluded participants"
    table = Table("exclusion-check", rows, title, headings=headings, left_out=left_out)
    return Result([table], sentences=[text])
