"""The files of examples/going-public, and `demo --online`."""

import copy
import http.client
import os
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

from camstudy.cli import demo
from support import ROOT
from support.web import Server, Visitor
from support.web_soak import write_study

EXAMPLES = ROOT / "examples/going-public"
NGINX = shutil.which("nginx", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@contextmanager
def behind_nginx(server, home):
    """Gives the server as it is seen through the example's nginx, with only the places changed."""
    key, certificate = home / "privkey.pem", home / "fullchain.pem"
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*making.split(), *names], check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    site = (EXAMPLES / "nginx.conf").read_text()
    places = {"listen 443": f"listen 127.0.0.1:{port}", ":8000": f":{server.port}"}
    for old, new in (places | {"/etc/ssl/study": home, "/var/lib/nginx": home}).items():
        assert old in site
        site = site.replace(old, str(new))
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {home}/{kind};" for kind in kinds)
    main = f"daemon off; master_process off; pid {home}/pid; events {{}}"
    (home / "nginx.conf").write_text(f"{main} http {{ {scratch}\n{site} }}")
    public, trust = copy.copy(server), ssl.create_default_context(cafile=certificate)
    public.connect = lambda: http.client.HTTPSConnection("127.0.0.1", port, context=trust)
    public.request = lambda path, *rest: Server.request(public, f"cameras/{path}", *rest)
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", home / "nginx.conf"]) as nginx:
        try:
            for _ in range(600):
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                assert nginx.poll() is None
                time.sleep(0.05)
            yield public
        finally:
            nginx.terminate()


@linux
def test_a_study_runs_behind_nginx_with_tls_under_a_sub_path(tmp_path):
    server = Server(write_study(tmp_path), tmp_path / "data")
    try:
        with behind_nginx(server, tmp_path) as public:
            (connection := public.connect()).request("GET", "/cameras?participant=x")
            assert connection.getresponse().headers["location"].endswith("/cameras/?participant=x")
            connection.close()
            for path in ("?participant=x", "dashboard", "static/dashboard.js", "api/study"):
                assert public.request(path)[0] == 200
            visitor = Visitor(public, "far")
            clip = "media/" + visitor.go(lambda prompt: "clips" in prompt)["clips"][0]["name"]
            content = public.request(clip)
            assert content == server.request(clip)
            server.kill()
            assert (visitor.post(visitor.reply())[0], public.request(clip)) == (502, content)
            server.start()
            assert visitor.go()["code"] == "DONE"
            assert public.dashboard("state", {})[1]["slots"]["finished"] == 1
            assert public.dashboard("backup.zip")[1].startswith(b"PK")
    finally:
        server.kill()


def test_the_manual_s_first_commands_work_in_a_folder_with_no_data(cli, tmp_path, monkeypatch):
    manual = (ROOT / "docs/going-public.md").read_text("utf-8")
    write_study(tmp_path).rename(tmp_path / "protocol.yaml")
    monkeypatch.chdir(tmp_path)
    commands = manual.split("```sh")[1].split("```")[0].strip().splitlines()
    assert [cli(*command.split()[1:]).code for command in commands] == [0, 0]
    assert "frozen on" in cli("status", "data").out
    assert "/private/secret.txt" in (tmp_path / "data/.gitignore").read_text().split()
    mistyped = cli("freeze", "protocol.yaml", "--amend", "why", "--data", "dtaa")
    assert "no such folder" in mistyped.err


@linux
def test_systemd_accepts_the_unit(tmp_path):
    unit = (EXAMPLES / "camstudy.service").read_text()
    (path := tmp_path / "camstudy.service").write_text(unit.replace("/srv/study/.venv", sys.prefix))
    found = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, check=False)
    assert found.returncode == 0 and b"camstudy" not in found.stdout + found.stderr


def test_the_online_demo_opens_the_study_and_then_its_report(cli, tmp_path, monkeypatch):
    small = "width_px: 96, height_px: 54, rate_hz: 5"
    tour = demo.ONLINE_TOUR.read_text().replace("width_px: 768, height_px: 432, rate_hz: 30", small)
    for length in ("time_s: 2", "time_s: 4"):
        tour = tour.replace(length, "time_s: 0.2")
    (tmp_path / "tour.yaml").write_text(tour)
    monkeypatch.setattr(demo, "ONLINE_TOUR", tmp_path / "tour.yaml")
    opened, ends = [], []

    def sit(link):
        server = Server.__new__(Server)
        server.port = urlsplit(link).port
        try:
            ends.append(Visitor(server, "you").go()["outcome"])
        finally:
            if not ends:
                signal.raise_signal(signal.SIGINT)

    def browser(link):
        opened.append(link)
        if link.startswith("http"):
            threading.Thread(target=sit, args=[link]).start()

    monkeypatch.setattr("webbrowser.open", browser)
    done = cli("demo", "--online", "--out", tmp_path)
    assert (done.code, ends) == (0, ["finished"])
    assert opened[1] == (tmp_path / "report/report.html").as_uri()
    assert "Pilot data" in (tmp_path / "report/report.html").read_text("utf-8")
