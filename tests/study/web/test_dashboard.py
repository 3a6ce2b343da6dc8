"""The dashboard's routes, and the lab's commands on a folder that is being served."""

import csv
import io
import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

import camstudy
from camstudy.core.progress import quietly
from camstudy.participants import intake
from camstudy.participants.folder import DataFolder
from camstudy.study.checks.opening import open_study
from camstudy.study.web import overview
from camstudy.study.web.server import open_reception
from support.browser import PATIENCE_MS, PHONE, chromium, driving_browsers
from support.lab import sit
from support.web import Server, Visitor

PROTOCOL = """
format: 1
name: watched
title: <b>Watched</b>
slots: 12
groups: {side: [left, right]}
flow:
  - consent: I agree.
  - questionnaire: about
    items: [{id: note, type: text, prompt: Why}]
  - part: pick
    task: identify
    scene: {kind: image, file: picture.png}
    until: {time_s: 0.1}
    factors: {mode: [walk, run]}
    ask: {prompt: Which, options: [walk, run], correct: walk}
exclusion: [{rule: catch, part: pick, min_correct: 1}]
online:
  screen: {min_width_px: 800}
  media: {width_px: 160, height_px: 90, rate_hz: 10}
  exits: {finished: {code: C0FFEE}, unsuitable_device: {code: SMALL}}
"""


def write_study(folder):
    from PIL import Image

    Image.new("RGB", (160, 90), "teal").save(folder / "picture.png")
    (folder / "protocol.yaml").write_text(PROTOCOL)
    return folder / "protocol.yaml"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("watched")
    server = Server(write_study(folder), folder / "data")
    yield server
    server.kill()


def person(server, visitor):
    return server.dashboard("state", {"search": visitor.code})[1]["people"][0]


def wrongly(prompt):
    return 1 if prompt.get("timed") else None


def holding(folder, text):
    return [path for path in folder.rglob("*") if path.is_file() and text in path.read_bytes()]


def test_nothing_is_given_or_done_without_the_secret(server):
    asked = {"state": {}, "pause": {"paused": True}, "exclude": {"code": "x", "reason": "y"}}
    for path, body in (asked | {"pay.csv": None, "backup.zip": None}).items():
        for secret in ("", "é", server.secret[:-1]):
            assert server.dashboard(path, body, secret)[0] == 401
    assert server.dashboard("state", {})[1]["paused"] is False
    assert server.secret.encode() not in server.request("dashboard")[1]


def test_it_shows_who_is_where_and_no_answers(server):
    visitor = Visitor(server, "where")
    visitor.send(visitor.reply())
    visitor.send(visitor.reply("my secret words"))
    visitor.send({"type": "void", "id": visitor.prompt["id"], "reason": "hidden"})
    found = person(server, visitor)
    assert (found["id"], found["place"], found["live"]) == ("where", "pick", True)
    state = server.dashboard("state", {})[1]
    assert state["slots"] == {"planned": 12, "finished": 0, "held": 1, "free": 11}
    assert state["voids"] == [["hidden", 1]]
    visitor.go()
    state = server.dashboard("state", {})[1]
    assert state["slots"] == {"planned": 12, "finished": 1, "held": 0, "free": 11}
    assert [(row["planned"], row["finished"]) for row in state["balance"]] == [(6, 1), (6, 0)]
    assert "secret words" not in json.dumps(state)


def test_an_exclusion_stops_a_running_session_and_can_be_undone(server):
    visitor = Visitor(server, "excluded")
    visitor.send(visitor.reply())
    assert server.dashboard("exclude", {"code": visitor.code})[0] == 422
    assert server.dashboard("exclude", {"code": "../..", "reason": "x"})[0] == 422
    assert server.dashboard("exclude", {"code": visitor.code, "reason": "A bot"})[0] == 200
    assert person(server, visitor)["excluded"] == "A bot"
    assert visitor.send(visitor.reply())["outcome"] == "unavailable"
    assert server.dashboard("exclude", {"code": visitor.code, "undo": True})[0] == 200
    assert Visitor(server, "excluded").go()["outcome"] == "finished"


def test_a_pause_outlasts_a_restart_and_lets_previews_and_begun_sessions_through(server):
    begun = Visitor(server, "begun")
    server.dashboard("pause", {"paused": True})
    server.restart()
    assert Visitor(server, "new").prompt["outcome"] == "paused"
    assert Visitor(server, "new", preview="guess").prompt["outcome"] == "paused"
    preview = Visitor(server, "new", preview=server.dashboard("state", {})[1]["preview"]["token"])
    assert preview.go()["outcome"] == begun.go()["outcome"] == "finished"
    assert DataFolder.open(server.data).session(preview.code).kind == "pilot"
    server.dashboard("pause", {"paused": False})
    assert Visitor(server, "new").prompt["consent"]


def test_the_list_to_pay_by_does_not_tell_whose_data_are_left_out(server, cli, tmp_path):
    (failed := Visitor(server, "=failed")).go(choose=wrongly)
    Visitor(server, "passed").go()
    Visitor(server, "phone", width_px=300)
    assert person(server, failed)["state"] == "excluded"
    text = server.dashboard("pay.csv")[1].decode()
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(text))}
    told = {id: (row["outcome"], row["completion_code"], row["note"]) for id, row in rows.items()}
    assert told["'=failed"] == told["passed"] == ("finished", "C0FFEE", "finished")
    assert told["phone"] == ("unsuitable_device", "SMALL", "had an unsuitable device")
    status = cli("status", server.data, "--pay", tmp_path / "pay.csv")
    assert (tmp_path / "pay.csv").read_text() == text
    assert "had an unsuitable device" in status.out and "1920 px or more" in status.out


def test_a_backup_merges_with_the_links_and_a_withdrawal_erases_them(server, cli, tmp_path):
    (leaver := Visitor(server, "5fa1-leaver")).go()
    Visitor(server, "5fa1-stayer").go()
    Visitor(server, "5fa1-running").go(lambda prompt: prompt.get("timed"))
    Visitor(server, "5fa1-phone", width_px=300)
    zipfile.ZipFile(io.BytesIO(server.dashboard("backup.zip")[1])).extractall(tmp_path)
    copy = tmp_path / "copy"
    merged = cli("merge", tmp_path / "watched", "--into", copy)
    assert (merged.code, merged.err) == (0, "")
    assert cli("merge", server.data, "--into", copy).code == 0
    assert all(holding(copy, id) for id in (b"5fa1-leaver", b"5fa1-phone"))
    assert not holding(tmp_path, server.secret.encode())
    assert cli("export", server.data, "--out", tmp_path / "export").code == 0
    assert not holding(tmp_path / "export", b"5fa1") + holding(tmp_path / "export", b"web-")

    assert cli("withdraw", server.data, "5fa1-leaver", "--yes").code == 0
    assert (person(server, leaver)["state"], person(server, leaver)["id"]) == ("withdrawn", "")
    assert cli("merge", copy, "--into", server.data).code == 0
    assert cli("merge", server.data, "--into", copy).code == 0
    assert not holding(server.data, b"5fa1-leaver") + holding(copy, b"5fa1-leaver")
    assert holding(server.data, b"5fa1-stayer")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_lab_and_online_sessions_merge_and_are_told_apart(server, cli, tmp_path):
    Visitor(server, "laptop", width_px=1366, browser="Firefox 140").go()
    Visitor(server, "tiny", width_px=300)
    with open_study(server.arguments[0]) as study:
        sit(tmp_path / "lab", study.snapshot, "p01", right=True)
    both = tmp_path / "both"
    assert cli("merge", server.data, tmp_path / "lab", "--into", both).code == 0
    stages = camstudy.open_data(both).trials.groupby("participant").stage.first()
    assert (stages.pop("p01"), set(stages)) == ("lab", {"web"})
    report = camstudy.analyze(both, tmp_path / "report").read_text("utf-8")
    for words in ("1 in the lab", "had an unsuitable device", "Firefox", "1280 to 1919 px"):
        assert words in report


def test_only_journals_that_changed_are_read_again(server, cli, tmp_path, monkeypatch):
    (visitor := Visitor(server, "reread")).go()
    cli("merge", server.data, "--into", copy := tmp_path / "copy")
    with open_study(server.arguments[0]) as study:
        served = intake.Intake(copy, study.snapshot, None, False)
    read, original = [], intake.read_session
    monkeypatch.setattr(intake, "read_session", lambda p, k: read.append(p.name) or original(p, k))
    before = served.count_slots()["free"]
    cli("exclude", copy, visitor.code, "--reason", "test")
    assert served.sessions() == served.sessions()
    assert (read, served.count_slots()["free"]) == ([visitor.code], before + 1)


def test_in_chromium_it_asks_for_the_secret_and_typed_text_stays_text(server):
    (visitor := Visitor(server, "seen")).go()
    markup = "<img src=x onerror=alert(1)>"
    with driving_browsers() as playwright:
        page = chromium(playwright).new_page(**PHONE)
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"http://127.0.0.1:{server.port}/dashboard")
        for secret, words in (("guess", "not the study's secret"), (server.secret, "<b>Watched")):
            page.fill("#secret", secret)
            page.keyboard.press("Enter")
            expect(page.get_by_text(words)).to_be_visible()
        page.fill("#search", "seen")
        expect(page.locator("#people tbody tr")).to_have_count(1)
        page.click(f"#decide-{visitor.code}")
        page.fill("#reason", markup)
        page.keyboard.press("Enter")
        expect(page.locator("#people")).to_contain_text(markup)
        assert page.locator("img, b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
        with page.expect_download() as download:
            page.click("#pay")
        assert f"seen,{visitor.code},finished" in download.value.path().read_text()
        with page.context.expect_page() as opened:
            page.click("#preview")
        expect(opened.value).to_have_url(re.compile(r"/\?preview=\w{32}&participant=preview-"))


def test_a_refresh_plans_no_slot_while_people_wait(server, cli, tmp_path, monkeypatch):
    cli("merge", server.data, "--into", copy := tmp_path / "copy")
    with open_study(server.arguments[0]) as study:
        shown = overview.Overview(open_reception(study, copy, None, False, quietly, print))
        monkeypatch.delattr(overview, "orders")
        assert [row["planned"] for row in shown.describe()["balance"]] == [6, 6]
