"""Kills sessions and fills their disk, then holds the records against a witness.

Each sitting is a process of its own, running the real session loop and recorder. The witness sits
at the station and tells this process, through a pipe, each answer that it gives and when the screen
moves on from it. The journal plays no part in that evidence.
"""

import argparse
import errno
import json
import os
import random
import select
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pandas  # noqa: F401  Loaded once, so that the kills fall in sessions and not in imports.

from camstudy.analysis.dataset import read_dataset
from camstudy.core.errors import UserError
from camstudy.participants.observers import Observer, Reply
from camstudy.participants.recording.recorder import open_session
from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.items import Choice, Text
from camstudy.study.checks.opening import open_study
from camstudy.study.desktop.stage import run_on_hardware
from camstudy.study.session.loop import versions
from camstudy.study.simulation.hardware import SimulatedHardware

PROTOCOL = """\
format: 1
name: soak
slots: 500
flow:
  - consent: Will you take part?
  - part: pick
    task: identify
    scene: museum
    camera: linear
    until: {time_s: 0.3}
    factors: {f: [a, b, c, d]}
    repeats: 2
    ask: {prompt: "Which?", options: [a, b, c, d, e, f, g, h, i]}
  - part: judge
    task: rate
    scene: museum
    camera: linear
    until: {time_s: 0.3}
    repeats: 3
    ask: {items: [{id: x, type: number, prompt: X}, {id: y, type: number, prompt: Y}]}
  - questionnaire: end
    items: [{id: n, type: number, prompt: N}, {id: words, type: text, prompt: Words}]
"""
QUESTIONS = 8 + 3 * 2 + 2
DISK_MB = 16
FINISHED, REFUSED, CRASHED = 0, 3, 4


class Witness(SimulatedHardware, Observer):
    """Answers at random, and says so. Numbers and words are never the same twice."""

    def __init__(self, study, say, chance, fill_at, fill):
        Observer.__init__(self, 1, 1)
        SimulatedHardware.__init__(self, self, study.lens)
        self.say, self.chance, self.fill_at, self.fill = say, chance, fill_at, fill
        self.typed = self.entered = None

    def answer(self, situation, item):
        value = self.chance.randrange(10**8, 10**9)
        if isinstance(item, Choice):
            value = self.chance.choice(list(item.options))
        self.typed = situation.source, str(situation.occasion), item.id, value
        if isinstance(item, Text):
            self.typed = *self.typed[:3], f"w{value}"
        return Reply(self.typed[3], 0.5)

    def poll(self):
        events = super().poll()
        if self.typed and any(event.name == "enter" for event in events):
            self.entered, self.typed = self.typed, None
            self.say("entered", *self.entered)
            self.tick()
        return events

    def show(self, page):
        # Enter is seen only after the last digit's page, so any page from now on is the next.
        if self.entered:
            self.say("confirmed", *self.entered)
            self.entered = None
            self.tick()
        return super().show(page)

    def tick(self):
        self.fill_at -= 1
        if self.fill_at == 0:
            self.fill()


def fill_really(disk):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass


def fill_in_effect(disk):
    """Where no small disk can be mounted: refuse whatever would add to the bytes now in use."""

    def used():
        return sum(path.stat().st_size for path in disk.rglob("*") if path.is_file())

    def checked(handle, size=used(), fsync=os.fsync):  # noqa: B008
        if used() > size:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        fsync(handle)

    os.fsync = checked


class Soak:
    def __init__(self, study, data, chance, fill=None):
        self.study, self.data, self.chance, self.fill = study, data, chance, fill
        self.said = {}
        self.tally = Counter()
        self.name = None

    def sitting(self, kill_after_s=None, fill_at=0):
        """Run or resume the present participant in a new process; its exit status."""
        self.name = self.name or f"p{len(self.said) + 1}"
        said, seed = self.said.setdefault(self.name, []), self.chance.random()
        read, write = os.pipe()
        if (pid := os.fork()) == 0:
            os._exit(self._child(write, random.Random(seed), fill_at))
        os.close(write)
        # The pipe holds all that one sitting says, and is hung up when the process ends.
        ended = select.poll()
        ended.register(read, select.POLLHUP)
        if kill_after_s is not None and not ended.poll(kill_after_s * 1000):
            os.kill(pid, signal.SIGKILL)
        with os.fdopen(read) as pipe:
            heard = [json.loads(line) for line in pipe]
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        if status == -signal.SIGKILL:
            self.tally["kills"] += 1
            self.tally["unconfirmed"] += bool(heard) and heard[-1][0] == "entered"
            self.tally["opening"] += not heard
        elif heard and heard[-1][0] == "entered":
            # Without a kill there is no excuse: an answer counts from the press of Enter.
            heard.append(["confirmed", *heard[-1][1:]])
        said += heard
        if status == CRASHED:
            raise SystemExit(f"the session of {self.name} crashed")
        if status == FINISHED:
            self.name = None
        return status

    def _child(self, pipe, chance, fill_at):
        def say(*words):
            os.write(pipe, json.dumps(words).encode() + b"\n")

        begun = (self.data / "sessions/real" / self.name).exists()
        try:
            with open_session(self.data, self.study.snapshot, self.name, "real", resume=begun) as r:
                say("opened")
                run_on_hardware(self.study, r, Witness(self.study, say, chance, fill_at, self.fill))
        except BaseException as error:
            if isinstance(error, UserError) and "already finished" in error.message:
                return FINISHED
            if isinstance(error, UserError) and os.strerror(errno.ENOSPC) in error.message:
                return REFUSED
            traceback.print_exc()
            return CRASHED
        return FINISHED

    def faults(self):
        """Let the last person finish, then compare the tables with what the witness said."""
        if self.name and self.sitting() != FINISHED:
            yield f"{self.name} could not finish"
        folder = DataFolder.open(self.data)
        sessions = folder.sessions()
        expected = [(name, "finished", slot) for slot, name in enumerate(self.said, 1)]
        if [(s.participant, s.state, s.slot) for s in sessions] != expected:
            yield "not everybody has finished, each in a slot of their own"
        for session in sessions:
            said = self.said[session.participant]
            self.tally["answers"] += sum(words[0] == "confirmed" for words in said)
            tables = read_dataset(folder, [session], "real").rows
            yield from (f"{session.participant}: {f}" for f in judge(said, tables, session))


def judge(said, tables, session):
    """Each way in which a session's records differ from what the witness said."""
    lines = (session.path / "journal.jsonl").read_text(encoding="utf-8").splitlines()
    events = [json.loads(line) for line in lines]
    kept = Counter(event["value"] for event in events if event["event"] in ("answer", "item"))
    last, settled = {}, set()
    for what, *answer in (words for words in said if words[1:]):
        question, value = tuple(answer[:3]), answer[3]
        if what == "entered" and question in settled:
            yield f"{question} was asked again after its answer was confirmed"
        if what == "confirmed" and question[0] != "pick" and kept[value] != 1:
            yield f"the confirmed answer {value} is in the journal {kept[value]} times"
        last[question] = value
        settled |= {question} if what == "confirmed" else set()
    columns = {"pick": ["response"], "judge": ["x", "y"], "end": ["n", "words"]}
    found = [row[c] for name, own in columns.items() for row in tables[name] for c in own]
    if found != list(last.values()) or len(found) != QUESTIONS:
        yield f"the tables have {found}, and the answers were {list(last.values())}"
    for shown in (one for e in events if e["event"] == "trial" for one in e["presentations"]):
        if len(session.frames(shown["frames"], ["t_s"])) != shown["n_frames"]:
            yield f"{shown['frames']} lacks frames"


def kill(study, folder, count, chance):
    soak, started_s = Soak(study, folder, chance), time.perf_counter()
    soak.sitting()
    whole_s = time.perf_counter() - started_s
    while soak.tally["kills"] < count:
        soak.sitting(kill_after_s=chance.uniform(0, whole_s))
    faults, tally = list(soak.faults()), soak.tally
    print(
        f"{tally['kills']} kills ({tally['opening']} while opening, {tally['unconfirmed']} between "
        f"Enter and the next screen) in {len(soak.said)} sessions: {tally['answers']} confirmed "
        f"answers, {len(faults)} faults"
    )
    return faults


def fill(study, disk, count, chance, really):
    how = fill_really if really else fill_in_effect
    soak, stops = Soak(study, disk / "data", chance, lambda: how(disk)), 0
    while stops < count:
        stops += soak.sitting(fill_at=chance.randint(1, QUESTIONS)) == REFUSED
        (disk / "filler").unlink(missing_ok=True)
    faults = list(soak.faults())
    print(
        f"{stops} stops on a full disk ({'a real tmpfs' if really else 'simulated'}) in "
        f"{len(soak.said)} sessions: {soak.tally['answers']} confirmed answers, "
        f"{len(faults)} faults"
    )
    return faults


def on_small_disk(disk, size_mb=DISK_MB):
    """The start of a command that sees a small disk of its own there, if the system allows one."""
    script = f'mount -t tmpfs -o size={size_mb}m tmpfs "$0" && exec "$@"'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
    with suppress(OSError):
        if subprocess.run([*command, "true"], capture_output=True, check=False).returncode == 0:
            return command
    return None


def main():
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--fills", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mounted", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    chance, failed, faults = random.Random(options.seed), False, []
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        (home / "soak.yaml").write_text(PROTOCOL)
        (disk := options.mounted or home / "disk").mkdir(exist_ok=True)
        with open_study(home / "soak.yaml") as study:
            assert study.snapshot and versions()
            if options.kills:
                faults += kill(study, home / "data", options.kills, chance)
            if options.fills and not options.mounted and (command := on_small_disk(disk)):
                again = [sys.executable, "-m", "support.soak", *sys.argv[1:], "--kills=0"]
                sys.stdout.flush()
                failed = subprocess.call([*command, *again, "--mounted", disk]) != 0
            elif options.fills:
                faults += fill(study, disk, options.fills, chance, bool(options.mounted))
    for fault in faults:
        print(fault, file=sys.stderr)
    return int(failed or bool(faults))


if __name__ == "__main__":
    sys.exit(main())
