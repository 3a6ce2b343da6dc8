"""Kills a real server and fills its disk under scripted participants on loopback.

Each participant remembers what was acknowledged, as a page does, and sends the rest again. The
records must then match those memories, in which the journal has played no part.
"""

import argparse
import http.client
import multiprocessing
import os
import random
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from PIL import Image

from support.web import DEVICE, Server, Visitor

PROTOCOL = """\
format: 1
name: web-soak
slots: SLOTS
flow:
  - consent: Will you take part?
  - part: pick
    task: identify
    scene: &picture {kind: image, file: picture.png}
    until: {time_s: 0.1}
    factors: {f: [a, b, c]}
    ask: {prompt: "Which?", options: [a, b, c, d, e, f, g, h, i]}
  - part: judge
    task: rate
    scene: *picture
    until: {time_s: 0.1}
    repeats: 2
    ask: {items: [{id: x, type: number, prompt: X}, {id: y, type: number, prompt: Y}]}
  - questionnaire: end
    items: [{id: n, type: number, prompt: N}, {id: words, type: text, prompt: Words}]
online:
  media: {width_px: 160, height_px: 90, rate_hz: 10}
  exits: {finished: {code: DONE}}
"""
COLUMNS = {"pick": ["response"], "judge": ["x", "y"], "end": ["n", "words"]}
AT_ONCE = 5
DISK_MB = 64
PATIENCE_S = 120


def write_study(folder, slots=10):
    Image.new("RGB", (160, 90), "teal").save(folder / "picture.png")
    (folder / "protocol.yaml").write_text(PROTOCOL.replace("SLOTS", str(slots)))
    return folder / "protocol.yaml"


def _serve(arguments, setup):
    from camstudy.cli import main

    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    exec(setup)
    main(arguments)


class ForkedServer(Server):
    """`camstudy serve`, forked from a process that has its libraries, so that it starts quickly."""

    def __init__(self, protocol, data, setup=""):
        self.forks, self.setup = multiprocessing.get_context("forkserver"), setup
        loaded = ["camstudy.study.web.server", "camstudy.study.checks.opening", "camstudy.cli"]
        loaded += ["av", "charset_normalizer", "filelock", "pandas", "typer", "uvicorn", "uvloop"]
        self.forks.set_forkserver_preload([*loaded, "support.web"])
        # While the server is down, this keeps the port from going to another program.
        self.keeper = socket.socket()
        self.keeper.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.keeper.bind(("127.0.0.1", 0))
        self.protocol, self.data, self.port = protocol, data, self.keeper.getsockname()[1]
        self.start()

    def start(self):
        arguments = ["serve", str(self.protocol), f"--data={self.data}", f"--port={self.port}"]
        self.process = self.forks.Process(target=_serve, args=(arguments, self.setup), daemon=True)
        self.process.start()

    def kill(self):
        self.process.kill()
        self.process.join()


class Witness(Visitor):
    """Sits one session, through whatever happens to the server."""

    def __init__(self, soak, name, chance):
        self.soak, self.server, self.name, self.chance = soak, soak.server, name, chance
        self.earlier, self.acknowledged = [], []

    def insist(self, path, body):
        """Send a request until it is answered, and give the answer."""
        for _ in range(int(PATIENCE_S / 0.03)):
            try:
                status, reply = self.server.request(path, body)
            except (OSError, http.client.HTTPException, ValueError) as error:
                self.soak.count("down" if isinstance(error, ConnectionRefusedError) else "cut")
            else:
                if status not in (425, 429, 503):
                    # A message that was stored before a restart is stale when it comes again.
                    assert status == 200 or reply["error"] == "stale", (
                        f"{self.name} was refused: {reply}"
                    )
                    return reply
                self.soak.count(status)
            time.sleep(0.03)
        raise AssertionError(f"{self.name} got no answer")

    def load(self, pending):
        hello = {"participant": self.name, "device": DEVICE, "pending": pending}
        reply = self.insist("api/hello", hello)
        self.token, self.code = reply["token"], reply["token"].split(".")[0]
        return reply["prompt"]

    def deliver(self, message):
        """Mostly send it once; sometimes twice, and sometimes from a page that was reloaded."""
        body = {"token": self.token, "message": message, "earlier": self.earlier}
        if (luck := self.chance.random()) < 0.1:
            self.insist("api/message", body)
            self.soak.count("repeated")
        if 0.07 < luck < 0.13:
            return self.load([*self.earlier, message])
        return self.insist("api/message", body)["prompt"]

    def sit(self):
        self.prompt = self.load([])
        while (prompt := self.prompt)["type"] != "end":
            number, pick = self.chance.randrange(10**8, 10**9), self.chance.randrange(9)
            values = {"number": number, "text": f"w{number}", "choice": pick}
            value = None if prompt.get("consent") else values.get(prompt.get("kind"))
            self.prompt = self.deliver(message := self.reply(value))
            same = prompt["trial"] and self.prompt.get("trial") == prompt["trial"]
            self.earlier = [*self.earlier, message] if same else []
            if value is not None:
                self.acknowledged.append("abcdefghi"[pick] if value is pick else value)
                self.soak.count("answers")
            time.sleep(self.chance.uniform(0, self.soak.think_s))
        assert self.prompt["code"] == "DONE", f"{self.name} ended with {self.prompt}"
        events = self.server.events(self.code)
        assert any(e["event"] == "finished" for e in events), f"{self.name} has a code too early"
        kept = Counter(event["value"] for event in events if event["event"] in ("item", "answer"))
        assert max(kept.values()) == 1, f"{self.name} has an answer twice: {kept}"


class WebSoak:
    def __init__(self, server, seed, think_s):
        self.server, self.seed, self.think_s = server, seed, think_s
        self.tally, self.people, self.numbers = Counter(), [], count(1)
        self.recruiting, self.lock = True, threading.Lock()

    def count(self, what):
        with self.lock:
            self.tally[what] += 1

    def wait_for(self, what, more=1):
        goal, until_s = self.tally[what] + more, time.monotonic() + PATIENCE_S
        while self.tally[what] < goal and self.recruiting:
            assert time.monotonic() < until_s, f"waited in vain for: {what}"
            time.sleep(0.005)

    def recruit(self):
        try:
            while self.recruiting:
                number = next(self.numbers)
                person = Witness(self, f"id{number}", random.Random(f"{self.seed} {number}"))
                self.people.append(person)
                person.sit()
        finally:
            self.recruiting = False

    def run(self, harass):
        """Let people sit while `harass` goes on, and list the faults."""
        try:
            with ThreadPoolExecutor(AT_ONCE) as pool:
                sitting = [pool.submit(self.recruit) for _ in range(AT_ONCE)]
                try:
                    harass(self)
                finally:
                    self.recruiting = False
        finally:
            self.server.kill()
        return [repr(one.exception()) for one in sitting if one.exception()] or list(self.faults())

    def faults(self):
        from camstudy.analysis.dataset import read_dataset
        from camstudy.participants.storage.folder import DataFolder

        folder = DataFolder.open(self.server.data)
        sessions = {session.participant: session for session in folder.sessions()}
        if [s.slot for s in sessions.values()] != list(range(1, len(self.people) + 1)):
            yield "not everybody has one session, in a slot of their own"
        for person in self.people:
            session = sessions[person.code]
            protocol = folder.version(session.protocol).load()
            rows = read_dataset(folder, [session], "real", protocol).rows
            found = [row.get(c) for name, own in COLUMNS.items() for row in rows[name] for c in own]
            if found != person.acknowledged or len(found) != 9:
                yield f"{person.code}: the tables have {found}, not {person.acknowledged}"
            for trial in self.server.events(person.code, "trial"):
                shown = trial["presentations"][0]
                if not shown["frames"] or len(session.frames(shown["frames"])) < 1:
                    yield f"{person.code}: a trial lacks its frames"


def kill(soak, times, chance):
    for _ in range(times):
        if chance.random() < 0.9:  # The others fall while the server starts.
            soak.wait_for("answers", chance.randint(1, 8))
        time.sleep(chance.uniform(0, 0.03))
        soak.server.restart()
        soak.count("kills")


def fill(soak, times, chance, disk):
    """Fill `disk`. Without one, forbid the server's files to grow."""
    import resource

    from support.soak import fill_really

    unlimited = resource.RLIM_INFINITY
    for number in range(times):
        soak.wait_for("answers", chance.randint(1, 20))
        if disk:
            fill_really(disk)
        else:
            resource.prlimit(soak.server.process.pid, resource.RLIMIT_FSIZE, (0, unlimited))
        soak.wait_for(503, 2 * AT_ONCE)
        if disk and number % 4 == 3:  # It must also start on a full disk.
            soak.server.restart()
            soak.wait_for(503, 2 * AT_ONCE)
        if disk:
            (disk / "filler").unlink()
        else:
            resource.prlimit(soak.server.process.pid, resource.RLIMIT_FSIZE, (unlimited,) * 2)
        soak.count("fills")


def main(setup=""):
    """`setup` is code for the server to run first, with which a test puts a fault into it."""
    from support.soak import on_small_disk

    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--fills", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--mounted", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    chance, disk = random.Random(options.seed), options.mounted
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        if options.fills and not disk and (command := on_small_disk(home, DISK_MB)):
            again = [sys.executable, "-m", "support.web_soak", *sys.argv[1:], "--mounted", home]
            return subprocess.call([*command, *again])

        def harass(soak):
            soak.wait_for("answers")
            kill(soak, options.kills, chance)
            fill(soak, options.fills, chance, disk)

        protocol = write_study(home, slots=60 + 3 * options.kills + 5 * options.fills)
        server = ForkedServer(protocol, (disk or home) / "data", setup)
        faults = (soak := WebSoak(server, options.seed, think_s=0.01)).run(harass)
    tally = soak.tally
    print(
        f"The server: {tally['kills']} kills, which cut off {tally['cut']} requests, and "
        f"{tally['fills']} full disks ({'a real tmpfs' if disk else 'simulated'}) in "
        f"{len(soak.people)} sessions: {tally['answers']} acknowledged answers, "
        f"{tally['repeated']} messages sent twice on purpose, {len(faults)} faults"
    )
    for fault in faults:
        print(fault, file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
