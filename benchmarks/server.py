"""The web server under load on loopback, beside oTree.

oTree listens on every interface and calls out, so it runs only in a network namespace that has
nothing but loopback. It is installed into .tools/otree first. The load comes from this process,
on the same computer.
"""

import asyncio
import json
import os
import random
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median, quantiles

from _common import Row, report
from PIL import Image

OTREE = "6.0.15"
TOOLS = Path(__file__).resolve().parents[1] / ".tools"
ISOLATED = [
    "unshare",
    "--map-root-user",
    "--net",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "-",
]
EACH = 20
"""The trials of a session, and also the questions after them."""
EVERY_S = 3.0
DEVICE = {"width_px": 1920, "height_px": 1080}
PROTOCOL = f"""\
format: 1
name: load
slots: SLOTS
flow:
  - consent: Will you take part?
  - part: pick
    task: identify
    scene: {{kind: image, file: picture.png}}
    until: {{time_s: 0.1}}
    factors: {{f: [a, b, c, d]}}
    repeats: {EACH // 4}
    ask: {{prompt: "Which?", options: [a, b, c, d], correct: $f}}
  - questionnaire: end
    items: {json.dumps([{"id": f"q{n}", "prompt": "Well?", "points": 4} for n in range(EACH)])}
online:
  media: {{width_px: 160, height_px: 90, rate_hz: 60}}
"""
OTREE_FILES = {
    "settings.py": """\
SESSION_CONFIGS = [dict(name="pick", app_sequence=["pick"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1.0, participation_fee=0.0)
LANGUAGE_CODE, REAL_WORLD_CURRENCY_CODE, USE_POINTS, SECRET_KEY = "en", "USD", True, "benchmark"
""",
    "pick/__init__.py": f"""\
from otree.api import *
class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "pick", None, {EACH + 1}
class Subsession(BaseSubsession): pass
class Group(BaseGroup): pass
class Player(BasePlayer):
    answer = models.IntegerField(choices=[1, 2, 3, 4])
class Ask(Page):
    form_model, form_fields = "player", ["answer"]
page_sequence = [Ask]
""",
    "pick/Ask.html": "{{ block content }}{{ formfields }}{{ next_button }}{{ endblock }}",
    "_static/empty": "",
}


class Client:
    """One kept connection. It is written by hand so that the load costs little CPU itself."""

    def __init__(self, port: int) -> None:
        self.port, self.streams = port, None

    async def request(self, path: str, body: str | None = None, headers: str = ""):
        """As a browser does, it connects again if the server has closed a kept connection."""
        if self.streams:
            with suppress(ConnectionError, asyncio.IncompleteReadError):
                return await self._exchange(path, body, headers)
            self.close()
        return await self._exchange(path, body, headers)

    async def _exchange(self, path: str, body: str | None, headers: str):
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        start = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\n{headers}"
        length = f"Content-Length: {len(body or '')}"
        writer.write(f"{start}Host: 127.0.0.1:{self.port}\r\n{length}\r\n\r\n{body or ''}".encode())
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        found = {name.lower(): value for name, _, value in (x.partition(": ") for x in lines)}
        if "content-length" in found:
            content = await reader.readexactly(int(found["content-length"]))
        else:
            content = await reader.readuntil(b"0\r\n\r\n")
        return int(first.split()[1]), found, content

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None


class Participant(Client):
    """Takes part in our study. ``waits_s`` collects the time to each acknowledgement."""

    async def post(self, path: str, body: dict) -> None:
        began_s = time.perf_counter()
        status, _, content = await self.request(path, json.dumps(body))
        assert status == 200, content
        self.waits_s.append(time.perf_counter() - began_s)
        vars(self).update(json.loads(content))

    async def send(self, **message: object) -> None:
        message["id"] = self.prompt["id"]
        await self.post("/api/message", {"token": self.token, "message": message})

    async def join(self) -> None:
        self.waits_s: list[float] = []
        await self.post("/api/hello", {"participant": secrets.token_hex(8), "device": DEVICE})
        await self.send(type="answer", value=0, confirm_s=1)

    async def answer(self) -> None:
        """Answer a question. In a trial, first report that its clip was played."""
        if self.prompt["type"] == "play":
            await self.send(type="played", shown=[{"onset_s": 1, "duration_s": 0.1}])
        await self.send(type="answer", value=1, rt_s=1, confirm_s=1)


class OtreeParticipant(Client):
    """Submits a page with one question, and loads the next."""

    async def follow(self, path: str, body: str | None = None) -> None:
        form = "Content-Type: application/x-www-form-urlencoded\r\n"
        status, found, content = await self.request(path, body, form)
        if status in (302, 303, 307):
            return await self.follow(re.sub(r"^http://[^/]+", "", found["location"]))
        assert status == 200 and body is None and b'name="answer"' in content, (status, path)
        self.page = path
        return None

    async def answer(self) -> None:
        await self.follow(self.page, "answer=1")


@contextmanager
def running(command: list, **options: object):
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, 9)


@contextmanager
def serving(home: Path, data: str):
    """Gives the port and the process ID of `camstudy serve`."""
    command = [sys.executable, "-m", "camstudy", "serve", "load.yaml", "--data", data, "--port=0"]
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with running(command, cwd=home, text=True, **quiet) as server:
        yield int(re.search(r":(\d+)/", server.stdout.readline())[1]), server.pid


async def answers_a_second(people: list) -> float:
    """Everybody gives ``EACH`` answers as fast as the server takes them."""

    async def hurry(person) -> None:
        for _ in range(EACH):
            await person.answer()

    began_s = time.perf_counter()
    await asyncio.gather(*map(hurry, people))
    return EACH * len(people) / (time.perf_counter() - began_s)


async def steady(port: int, secret: str, count: int, answers: int) -> list[float]:
    """The waits of people who each finish a trial every 3 s, while a dashboard is open."""
    people, chance = [Participant(port) for _ in range(count)], random.Random(1)
    for person in people:
        await person.join()
        person.waits_s.clear()

    async def sit(person: Participant, due_s: float) -> None:
        for number in range(answers):
            await asyncio.sleep(due_s + number * EVERY_S - time.perf_counter())
            await person.answer()
        person.close()

    async def watch(client: Client) -> None:
        for _ in range(answers):
            bearer = f"Authorization: Bearer {secret}\r\n"
            assert (await client.request("/api/dashboard/state", "{}", bearer))[0] == 200
            await asyncio.sleep(EVERY_S)

    now_s = time.perf_counter()
    sitting = (sit(person, now_s + chance.uniform(0, EVERY_S)) for person in people)
    await asyncio.gather(watch(Client(port)), *sitting)
    return [wait_s for person in people for wait_s in person.waits_s]


async def our_rates(port: int, count: int) -> tuple[float, float]:
    """Trials a second, and then questions a second."""
    people = [Participant(port) for _ in range(count)]
    for person in people:
        await person.join()
    return await answers_a_second(people), await answers_a_second(people)


async def otree_rate(home: Path, count: int) -> float:
    for name, text in OTREE_FILES.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "oTree must be isolated"
    environment = {"PATH": str(TOOLS / "otree/bin"), "OTREE_PRODUCTION": "1"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with running(["otree", "prodserver", "127.0.0.1:8000"], cwd=home, env=environment, **quiet):
        session = json.dumps({"session_config_name": "pick", "num_participants": count})
        for _ in range(600):
            await asyncio.sleep(0.1)
            with suppress(ConnectionRefusedError):
                made = json.loads((await Client(8000).request("/api/sessions", session))[2])
                break
        people = [OtreeParticipant(8000) for _ in range(count)]
        for person in people:
            await person.follow(re.sub(r"^http://[^/]+", "", made["session_wide_url"]))
            person.close()  # It would be closed for being idle.
        return await answers_a_second(people)


async def whole_session_s(port: int) -> float:
    """The time for each answer of one session, with its start, its slot and its end."""
    person = Participant(port)
    await person.join()
    while person.prompt["type"] != "end":
        await person.answer()
    person.close()
    return sum(person.waits_s) / (2 * EACH)


def store_copies(source: Path, data: Path, count: int) -> None:
    """Make a data folder with so many finished sessions, each a copy of one in ``source``."""
    shutil.copytree(source, data, ignore=shutil.ignore_patterns("sessions", "recruits", ".working"))
    model = next(j for j in source.glob("sessions/*/*/*.jsonl") if '"finished"' in j.read_text())
    text, frames = model.read_text(), list(model.parent.glob("frames/*"))
    (links := data / "private/recruits").mkdir()
    for slot in range(1, count + 1):
        (place := data / f"sessions/real/web-{slot}" / "frames").mkdir(parents=True)
        for file in frames:
            os.link(file, place / file.name)
        own = re.sub(
            r'"uid":"\w+"', f'"uid":"{slot}"', text.replace(model.parent.name, f"web-{slot}")
        )
        (place.parent / model.name).write_text(re.sub(r'"slot":\d+', f'"slot":{slot}', own))
        (links / f"web-{slot}.json").write_text(json.dumps({"format": 1, "id": str(slot)}))
    os.sync()


def write_study(home: Path, slots: int) -> None:
    Image.new("RGB", (160, 90), "teal").save(home / "picture.png")
    (home / "load.yaml").write_text(PROTOCOL.replace("SLOTS", str(slots)))


def run(home: Path, quick: bool, isolated: bool) -> list[Row]:
    crowd, rounds, hurrying, stored = (100, 2, 10, 500) if quick else (500, 10, 50, 5000)
    write_study(home, stored + 100)
    with serving(home, "data") as (port, pid):
        trials, questions = asyncio.run(our_rates(port, hurrying))
        secret = (home / "data/private/secret.txt").read_text().strip()
        waits_s = asyncio.run(steady(port, secret, crowd, rounds))
        peak_mb = (
            int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1e3
        )
    slow_ms, usual_ms = 1000 * quantiles(waits_s, n=100)[-1], 1000 * median(waits_s)
    who = f"{crowd} people online, each finishing a trial every {EVERY_S:g} s"
    waited = f"{slow_ms:.0f} ms (median {usual_ms:.0f} ms)"
    rows = [
        (f"{who}: acknowledgement, 99th percentile", "under 100 ms", waited, slow_ms < 100),
        (f"{who}: the server's peak memory", "under 1 GB", f"{peak_mb:.0f} MB", peak_mb < 1000),
    ]
    theirs = asyncio.run(otree_rate(home / "otree", hurrying)) if isolated else None
    for what, ours in (("Questions", questions), ("Trials, with a clip and its frames,", trials)):
        name = f"{what} answered a second ({ours:.0f}), against oTree {OTREE}'s pages"
        if theirs:
            rows.append(
                (f"{name} ({theirs:.0f})", "3×", f"{ours / theirs:.1f}×", ours >= 3 * theirs)
            )
        else:
            rows.append((name, "3×", "not measured: no network namespace", False))
    store_copies(home / "data", home / "few", 100)
    store_copies(home / "data", home / "many", stored)
    with serving(home, "few") as (few, _), serving(home, "many") as (many, _):
        pairs = [[asyncio.run(whole_session_s(port)) for port in (few, many)] for _ in range(9)]
    few_s, many_s = map(median, zip(*pairs, strict=True))
    name = f"Time per answer with {stored:,} stored sessions, against 100 ({1000 * few_s:.1f} ms)"
    return [*rows, (name, "under 1.2×", f"{many_s / few_s:.2f}×", many_s < 1.2 * few_s)]


def install_otree() -> None:
    if not list(TOOLS.glob(f"otree/lib/*/site-packages/otree-{OTREE}.dist-info")):
        uv, home = [sys.executable, "-m", "uv", "--quiet"], TOOLS / "otree"
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, home], check=True)
        subprocess.run([*uv, "pip", "install", "--python", home, f"otree=={OTREE}"], check=True)


def measure(quick: bool = False) -> list[Row]:
    import flood

    return [*under_load(quick), *flood.measure()]


def under_load(quick: bool) -> list[Row]:
    with tempfile.TemporaryDirectory() as home:
        if not shutil.which("unshare") or subprocess.call([*ISOLATED, "true"]):
            return run(Path(home), quick, isolated=False)
        install_otree()
        code = f"print(server.json.dumps(server.run(server.Path({home!r}), {quick}, True)))"
        command = [*ISOLATED, sys.executable, "-c", f"import server; {code}"]
        return json.loads(subprocess.check_output(command, cwd=Path(__file__).parent))


if __name__ == "__main__":
    report(measure())
