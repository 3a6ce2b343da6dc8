"""The dashboard, `status`, the pay list and the report agree, whatever has happened."""

import csv
import io
import random
import re
from collections import Counter
from dataclasses import dataclass
from html import unescape
from types import SimpleNamespace

import pytest

from camstudy.participants.counting import exclusion
from camstudy.participants.online.intake import Intake
from camstudy.participants.online.payment import pay_list
from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.sessions import read_session
from camstudy.participants.upkeep.withdrawal import withdraw
from camstudy.study.web.overview import Overview
from support.lab import snapshot_of
from support.online_records import Record

PROTOCOL = """
format: 1
name: counted
slots: {slots}
groups: {{side: [left, right]}}
flow:
  - consent: I agree.
  - questionnaire: check
    items: [{{id: sky, type: choice, prompt: Sky, options: [blue, green], correct: blue}}]
exclusion: [{{rule: checks, part: check, min_correct: 1}}]
online:
  hold_min: {hold_min}
  exits:
    finished: {{code: "DONE{edit}-${{id}}"}}
    failed_checks: {{code: FAILED{edit}}}
    too_few_trials: {{code: FEW{edit}}}
    stopped: {{code: STOPPED{edit}}}
    full: {{code: FULL{edit}}}
"""
LATE = "finished late, after the slot had lapsed"
STOPS = {
    "stop_key": ("pressed the stop key", "stopped", "STOPPED"),
    "too_few_trials": ("did too few trials", "too_few_trials", "FEW"),
}


@dataclass
class Person:
    """What the test knows of somebody, kept apart from camstudy's own reading."""

    record: Record
    edit: int
    standing: str = "has not consented"
    slot: int | None = None
    silent_min: int = 0
    under_way: bool = False
    finished: bool = False
    lapsed: bool = False
    excluded: bool = False
    paid: tuple[str, str] | None = None


class History:
    """Random things happen to a data folder that is being served."""

    def __init__(self, home, seed):
        self.home, self.data, self.random = home, home / "data", random.Random(seed)
        self.people, self.withdrawn, self.edits, self.slots = [], 0, 0, 2
        self.intake = None
        self.edit()

    def edit(self):
        self.edits, self.slots = self.edits + 1, self.slots + self.random.choice([0, 2])
        self.hold_min = self.random.choice([20, 45, 90])
        text = PROTOCOL.format(slots=self.slots, hold_min=self.hold_min, edit=self.edits)
        (self.home / "protocol.yaml").write_text(text)
        self.snapshot = snapshot_of(self.home / "protocol.yaml")
        self.intake = Intake(self.data, self.snapshot, None, False)
        self.folder = DataFolder.open(self.data)

    def visit(self, ago_min=0):
        record = Record(self.data, self.snapshot, f"id{self.random.getrandbits(40)}", ago_min)
        self.people.append(person := Person(record, self.edits))
        return person

    def refuse(self):
        person = self.visit()
        person.record.add("consent", step=0, given=False).add("stopped", reason="refused")
        person.standing = "refused consent"

    def arrive(self):
        free, person = self.free(), self.visit()
        if not free:
            person.record.add("stopped", reason="full")
            person.standing = "found the study full"
            return
        for other in self.people:
            if other.slot == free[0] and other.under_way and not (other.lapsed or other.excluded):
                other.record.add("lapsed")
                other.lapsed, other.standing = True, "fell silent, and the slot lapsed"
        person.slot, person.silent_min = free[0], self.random.choice([0, 0, 30, 60, 120])
        person.record.consent(person.slot, person.silent_min)
        person.under_way, person.standing = True, "has not finished"
        person.paid = "unfinished", ""

    def finish(self):
        for person in self.one(lambda p: p.under_way and not p.excluded):
            record, passed = person.record, self.random.random() < 0.6
            answer = {"questionnaire": "check", "item": "sky", "type": "choice", "step": 1}
            record.add("answer", **answer, value="blue" if passed else "green", correct=int(passed))
            session = read_session(record.journal.parent, "real")
            exclusion.apply_rules(session, record.snapshot.protocol, session.events())
            record.add("finished")
            person.under_way, person.finished, person.excluded = False, True, not passed
            person.standing = LATE if person.lapsed else "finished"
            code = f"DONE{person.edit}-{record.id}" if passed else f"FAILED{person.edit}"
            person.paid = "finished", code

    def stop(self):
        for person in self.one(lambda p: p.under_way and not p.excluded):
            person.record.add("stopped", reason=(reason := self.random.choice(list(STOPS))))
            person.standing, outcome, code = STOPS[reason]
            person.under_way, person.paid = False, (outcome, f"{code}{person.edit}")

    def exclude(self):
        for person in self.one(lambda p: p.slot):
            # The words of a reason must never be taken for an outcome.
            words = self.random.choice(["full", "sickness", "finished"])
            exclusion.exclude(self.folder, person.record.code, words)
            person.excluded = True

    def undo(self):
        for person in self.one(lambda p: p.excluded):
            exclusion.include(self.folder, person.record.code, "")
            person.excluded = False

    def withdraw(self):
        for person in self.one(lambda p: p.slot):
            withdraw(self.folder, person.record.code)
            self.people.remove(person)
            self.withdrawn += 1

    def one(self, fits):
        found = list(filter(fits, self.people))
        return self.random.sample(found, min(1, len(found)))

    def step(self):
        weights = {self.arrive: 9, self.finish: 6, self.exclude: 3, self.undo: 4, self.edit: 1}
        weights |= dict.fromkeys([self.stop, self.withdraw, self.visit, self.refuse], 1)
        self.random.choices(list(weights), list(weights.values()))[0]()

    def analysed(self):
        return [person for person in self.people if person.finished and not person.excluded]

    def free(self):
        waiting = (p for p in self.people if p.under_way and not (p.lapsed or p.excluded))
        taken = {p.slot for p in waiting if p.silent_min < self.hold_min}
        taken |= {person.slot for person in self.analysed()}
        return [slot for slot in range(1, self.slots + 1) if slot not in taken]

    def slot_counts(self):
        finished, free = len({person.slot for person in self.analysed()}), len(self.free())
        held = self.slots - finished - free
        return {"planned": self.slots, "finished": finished, "held": held, "free": free}

    def standings(self):
        excluded = {True: "finished, and excluded", False: "excluded before the end"}
        counts = Counter(excluded[p.finished] if p.excluded else p.standing for p in self.people)
        return dict(counts + Counter(withdrew=self.withdrawn))

    def dashboard(self):
        online = self.snapshot.protocol.definition
        idle = {"pilot": False, "paused": False, "live": {}, "warnings": []}
        idle["lobby"] = SimpleNamespace(count_waiting=lambda: 0)
        reception = SimpleNamespace(intake=self.intake, definition=online, sign=str, **idle)
        return Overview(reception).describe()


def payments(table):
    rows = csv.DictReader(io.StringIO(table))
    return {row["id"]: (row["outcome"], row["completion_code"]) for row in rows}


def check_dashboard(history):
    shown, slots, analysed = history.dashboard(), history.slot_counts(), history.analysed()
    assert shown["slots"] == slots
    assert dict(shown["endings"]) == history.standings()
    assert sum(row["held"] for row in shown["balance"]) == slots["held"]
    assert sum(row["finished"] for row in shown["balance"]) == len(analysed)
    assert shown["extra"] == len(analysed) - slots["finished"]
    assert not shown["extra"] or any("tips the balance" in text for text in shown["warnings"])
    assert shown["found"] == history.withdrawn + sum(bool(p.slot) for p in history.people)


def check_status(history, cli):
    shown = cli("status", history.data, "--pay", history.home / "pay.csv").out
    told = "{finished} of {planned} finished, {held} held by unfinished sessions, {free} free"
    assert f"Slots: {told.format_map(history.slot_counts())}" in shown
    table = shown.partition("Where people stand\n")[2].partition("\n\n")[0]
    listed = {words: int(n) for words, n in re.findall(r"^(.+?) +(\d+)$", table, re.MULTILINE)}
    assert listed == (history.standings() if history.people else {})
    table = (history.home / "pay.csv").read_text("utf-8")
    assert payments(table) == {p.record.id: p.paid for p in history.people if p.paid}
    served = pay_list(history.folder, history.intake.sessions(), "downloaded")
    assert served.splitlines() == table.splitlines()


def check_report(history, cli):
    out = history.home / "report"
    assert cli("analyze", history.data, "--out", out).code == 0
    report, slots = unescape((out / "report.html").read_text("utf-8")), history.slot_counts()
    assert f"fill {slots['finished']} of the {slots['planned']} planned slots" in report
    assert re.findall(r"Unfinished sessions hold (\d+)", report) == (
        [str(slots["held"])] if slots["held"] else []
    )
    assert f"{len(history.analysed())} of {slots['planned']} planned" in report
    table = next(out.rglob("*online-endings.csv")).read_text("utf-8")
    rows = csv.DictReader(io.StringIO(table))
    assert {row["ending"]: int(row["n"]) for row in rows} == history.standings()
    unlisted = [person.record.code for person in history.people if not person.slot]
    listed = report + (out / "participants.csv").read_text("utf-8")
    assert not [code for code in unlisted if code in listed]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(6))
def test_every_count_is_the_same_over_a_random_history(seed, tmp_path, cli, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda handle: None)
    history = History(tmp_path, seed)
    for step in range(1, 41):
        history.step()
        check_dashboard(history)
        check_status(history, cli)
        if step % 20 == 0:
            check_report(history, cli)
