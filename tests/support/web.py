"""A real server on loopback, and a scripted stand-in for the participant's page."""

import http.client
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from support import CAMSTUDY, ROOT

DEVICE = {"width_px": 1920, "height_px": 1080, "refresh_hz": 60, "browser": "Script 1"}
SMALL = """
format: 1
name: small
slots: 2
flow:
  - consent: I agree.
  - questionnaire: first
    items: [{id: age, type: number, prompt: Yuor age}]
  - part: look
    task: identify
    scene: {kind: image, file: wide.jpg}
    until: {time_s: 0.1}
    repeats: 2
    ask: {prompt: Which lens, options: [wide, narrow]}
online:
  screen: {min_width_px: 800, min_height_px: 600}
  media: {width_px: 160, height_px: 90, rate_hz: 10}
  exits:
    finished: {code: C0FFEE, url: "https://example.org/done?id=${id}"}
    full: {code: FULL}
    unsuitable_device: {code: DEVICE}
"""


def write_pictures(folder):
    for name in ("narrow.jpg", "wide.jpg"):
        shutil.copy(ROOT / "examples/own-clips/clips" / name, folder)


def write_small(folder, changes=()):
    """A study of a consent, a question and two trials. `changes` maps old texts to new ones."""
    write_pictures(folder)
    text = SMALL
    for old, new in dict(changes).items():
        assert old in text
        text = text.replace(old, new)
    (folder / "protocol.yaml").write_text(text)
    return folder / "protocol.yaml"


def with_limits(**limits):
    """The command `camstudy`, with constants set: `study_web_lobby={"RETRY_S": 1}`."""
    lines = ["import importlib, camstudy.cli"]
    for module, values in limits.items():
        found = f"importlib.import_module('camstudy.{module.replace('_', '.')}')"
        lines += [
            f"assert vars({found}).keys() >= {set(values)}",
            f"vars({found}).update({values})",
        ]
    return [sys.executable, "-c", "\n".join([*lines, "camstudy.cli.main()"])]


def eventually(attempt):
    """Try until something true comes, and give it."""
    for _ in range(600):
        if found := attempt():
            return found
        time.sleep(0.1)
    raise AssertionError("it did not happen within a minute")


class Server:
    """`camstudy serve` in a process of its own. It keeps its port when it is started again."""

    def __init__(self, protocol, data, *options, command=CAMSTUDY):
        self.command = command
        self.arguments, self.data, self.port = (protocol, "--data", data, *options), Path(data), 0
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def start(self):
        command = [*self.command, "serve", *map(str, self.arguments), "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8")
        link = self.process.stdout.readline()
        assert link.startswith("Link: "), "the server did not start"
        self.port = int(link.split(":")[3].split("/")[0])

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def restart(self):
        self.kill()
        self.start()

    @property
    def secret(self):
        return (self.data / "private/secret.txt").read_text().strip()

    def dashboard(self, path, body=None, secret=None):
        bearer = {"Authorization": f"Bearer {self.secret if secret is None else secret}"}
        return self.request(f"api/dashboard/{path}", body, bearer)

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def request(self, path, body=None, headers=()):
        """Gives the status, and the JSON or bytes. With a body it is a POST."""
        connection = self.connect()
        try:
            data = body if body is None or isinstance(body, bytes) else json.dumps(body)
            connection.request("GET" if body is None else "POST", f"/{path}", data, dict(headers))
            reply = connection.getresponse()
            is_json = "json" in reply.headers.get("content-type", "")
            return reply.status, json.load(reply) if is_json else reply.read()
        finally:
            connection.close()

    def warnings(self):
        return "\n".join(self.dashboard("state", {})[1]["warnings"])

    def events(self, code, kind=None):
        journal = next(self.data.glob(f"sessions/*/{code}/journal.jsonl"))
        found = map(json.loads, journal.read_text("utf-8").splitlines())
        return [event for event in found if kind in (None, event["event"])]


class Visitor:
    """Replies to prompts as a page does. It picks the first option unless it is told otherwise."""

    def __init__(self, server, participant, pending=(), preview="", key=None, **device):
        """Without a `key`, each participant has one browser."""
        self.server, self.earlier, self.seen = server, [], []
        hello = {"participant": participant, "device": DEVICE | device, "pending": list(pending)}
        hello["key"] = f"of {participant.strip()}"[:100] if key is None else key
        status, reply = server.request("api/hello", hello | {"preview": preview})
        assert status == 200, reply
        self.token, self.prompt = reply["token"], reply["prompt"]
        self.code = self.token.split(".")[0]

    def reply(self, value=None):
        """The message that would answer the open prompt."""
        prompt, message = self.prompt, {"id": self.prompt["id"]}
        if prompt["type"] == "page":
            return message | {"type": "next"}
        if prompt["type"] == "play":
            shown = [
                {"onset_s": 10.0 * n, "duration_s": clip["duration_s"]}
                for n, clip in enumerate(prompt["clips"], len(self.earlier))
            ]
            return message | {"type": "played", "shown": shown}
        usual = {"choice": 0, "text": "Fine", "rank": list(range(len(prompt.get("options", ()))))}
        usual["several"] = [0]
        value = usual.get(prompt["kind"], prompt.get("min") or 1) if value is None else value
        return message | {"type": "answer", "value": value, "rt_s": 0.5, "confirm_s": 0.75}

    def post(self, message):
        body = {"token": self.token, "message": message, "earlier": self.earlier}
        return self.server.request("api/message", body)

    def consent(self):
        """Agree, and so take a slot. Gives the visitor."""
        self.send(self.reply())
        return self

    def send(self, message):
        """Send a message until it is no longer too soon, and go on to the next prompt."""
        for _ in range(1200):
            status, reply = self.post(message)
            if status != 425:
                break
            time.sleep(0.1)
        assert status == 200, reply
        self.seen.append(self.prompt)
        same = self.prompt["trial"] and reply["prompt"].get("trial") == self.prompt["trial"]
        self.earlier, self.prompt = [*self.earlier, message] if same else [], reply["prompt"]
        return self.prompt

    def go(self, until=lambda prompt: False, choose=lambda prompt: None):
        """Reply until the end, a wait, or a prompt that `until` accepts."""
        while self.prompt["type"] not in ("end", "wait") and not until(self.prompt):
            self.send(self.reply(choose(self.prompt)))
        return self.prompt
