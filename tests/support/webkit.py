"""WebKitGTK, which is Safari's engine, behind the few calls of Playwright's that a test needs."""

import http.client
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

from support.desktop import Desktop

KEYS = {"Enter": "\ue006", "Tab": "\ue004"}
"""WebDriver's codes for the keys that type no character."""


class WebKitPage:
    def __init__(self, port):
        self.port, self.session, self.keyboard = port, "", self
        wanted = {"timeouts": {"script": 120_000}}
        opened = self._call("", {"capabilities": {"alwaysMatch": wanted}})
        self.session = f"/{opened['sessionId']}"

    def _call(self, path, body):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=180)
        try:
            connection.request("POST", f"/session{self.session}{path}", json.dumps(body))
            reply = connection.getresponse()
            value = json.load(reply)["value"]
            assert reply.status == 200, value
            return value
        finally:
            connection.close()

    def goto(self, url):
        self._call("/url", {"url": url})

    def evaluate(self, function, argument=None):
        script = f"return ({function})(arguments[0])"
        return self._call("/execute/sync", {"script": script, "args": [argument]})

    def press(self, key):
        strokes = [{"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")]
        self._call("/actions", {"actions": [{"type": "key", "id": "keys", "actions": strokes}]})


@contextmanager
def webkit(home):
    """A page in a browser with a display of its own, which keeps its files in `home`."""
    if not shutil.which("WebKitWebDriver"):
        pytest.skip("needs WebKitWebDriver")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    desktop = Desktop("1024x768")
    settings = {"DISPLAY": desktop.display, "HOME": str(home), "GDK_BACKEND": "x11"}
    driver = subprocess.Popen(
        ["WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"],
        env=os.environ | settings | {"NO_AT_BRIDGE": "1"},
        start_new_session=True,
    )
    try:
        for _ in range(1200):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield WebKitPage(port)
    finally:
        os.killpg(driver.pid, signal.SIGKILL)
        driver.wait()
        desktop.close()
