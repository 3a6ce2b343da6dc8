"""The dashboard's routes, and the lab's commands on a folder that is being served."""

import asyncio
import csv
import io
import json
import re
import zipfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import camstudy
from camstudy.core.progress import quietly
from camstudy.participants.online import intake
from camstudy.participants.storage.folder import DataFolder
from camstudy.study.checks.opening import open_study
from camstudy.study.web import overview
from camstudy.study.web.server import build_site, open_reception
from support.browser import DESKTOP, PATIENCE_MS, PHONE, chromium, driving_browsers
from support.lab import sit
from support.web import Server, Visitor

PROTOCOL = """
format: 1
name: watched
title: <b>Watched</b>
slots: 24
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
    order: shuffled
    ask: {prompt: Which, options: [walk, run], correct: walk}
  - questionnaire: check
    items: [{id: sky, type: choice, prompt: Sky, options: [blue, green], correct: blue}]
exclusion: [{rule: catch, part: pick, min_correct: 1}, {rule: checks, part: check, min_correct: 1}]
online:
  screen: {min_width_px: 800}
  media: {width_px: 160, height_px: 90, rate_hz: 10}
  exits: {finished: {code: C0FFEE}, failed_checks: {code: CARELESS}}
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


def state(server):
    return server.dashboard("state", {})[1]


@contextmanager
def dashboard_page(server, **device):
    with driving_browsers() as playwright:
        page = chromium(playwright).new_page(**(device or DESKTOP))
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"http://127.0.0.1:{server.port}/dashboard")
        yield page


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
    shown = state(server)
    assert shown["slots"] == {"planned": 24, "finished": 0, "held": 1, "free": 23}
    assert shown["voids"] == [["hidden", 1]]
    visitor.go()
    shown = state(server)
    assert shown["slots"] == {"planned": 24, "finished": 1, "held": 0, "free": 23}
    assert sorted((row["planned"], row["finished"]) for row in shown["balance"]) == [
        (12, 0),
        (12, 1),
    ]
    assert "secret words" not in json.dumps(shown)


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
    (begun := Visitor(server, "begun")).send(begun.reply())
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
    assert "phone" not in told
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

    server.dashboard("pay.csv")
    told = cli("withdraw", server.data, "5fa1-leaver", "--yes").out
    for name in ("pay.csv", "backup.zip"):
        assert f"{name}, downloaded from the dashboard" in told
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
    before = sum(session.holds_slot for session in served.sessions())
    cli("exclude", copy, visitor.code, "--reason", "test")
    assert served.sessions() == served.sessions()
    after = sum(session.holds_slot for session in served.sessions())
    assert (read, after) == ([visitor.code], before - 1)


def test_in_chromium_it_asks_for_the_secret_and_typed_text_stays_text(server):
    (visitor := Visitor(server, "seen")).go()
    markup = "<img src=x onerror=alert(1)>"
    with dashboard_page(server, **PHONE) as page:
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
        monkeypatch.delattr(overview.tally, "orders")
        assert [row["planned"] for row in shown.describe()["balance"]] == [12, 12]


def test_the_list_has_the_code_that_was_given_whatever_is_decided_later(server):
    visitor = Visitor(server, "careless")
    given = visitor.go(choose=lambda prompt: 1 if prompt.get("prompt") == "Sky" else None)["code"]
    assert given == "CARELESS"
    for decision in ({"undo": True}, {"reason": "by hand"}):
        assert server.dashboard("exclude", {"code": visitor.code, **decision})[0] == 200
        assert (
            f"careless,{visitor.code},finished,CARELESS," in server.dashboard("pay.csv")[1].decode()
        )
        assert Visitor(server, "careless").prompt["code"] == given


def test_a_warning_outlasts_exclusions_by_rule(server):
    visitor = Visitor(server, "clipless")
    name = visitor.go(lambda prompt: "clips" in prompt)["clips"][0]["name"]
    clip = next(server.data.rglob(name))
    away = clip.rename(clip.with_name("away"))
    server.request(f"media/{name}")
    away.rename(clip)
    before = state(server)["warnings"]
    for number in range(6):
        (failed := Visitor(server, f"wrong{number}")).go(choose=wrongly)
        assert person(server, failed)["excluded"]
    assert state(server)["warnings"] == before and any("is gone" in text for text in before)


def test_it_warns_and_gives_no_downloads_while_the_sessions_are_moved(server):
    Visitor(server, "before-the-move").go()
    moved = (server.data / "sessions").rename(server.data / "moved")
    try:
        assert state(server)["warnings"][0] == overview.MISSING
        assert server.dashboard("pay.csv")[0] == server.dashboard("backup.zip")[0] == 422
    finally:
        moved.rename(server.data / "sessions")
    assert overview.MISSING not in state(server)["warnings"]


def test_in_chromium_a_double_click_pauses_and_an_undo_tells_of_a_retaken_slot(server):
    Visitor(server, "first").go()
    first = server.dashboard("state", {"search": "first"})[1]["people"][0]
    server.dashboard("exclude", {"code": first["code"], "reason": "A mistake"})
    (second := Visitor(server, "second")).go()
    assert person(server, second)["slot"] == first["slot"]
    with dashboard_page(server) as page:
        page.clock.install()
        page.fill("#secret", server.secret)
        page.keyboard.press("Enter")
        expect(page.locator("#pause")).to_be_visible()
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
        pauses = []
        page.on("request", lambda sent: sent.url.endswith("/pause") and pauses.append(sent))
        page.click("#pause")
        expect(page.locator("#paused")).to_be_visible()
        page.click("#pause")  # By the page's clock, no time has passed.
        page.click(f"#decide-{first['code']}")
        expect(page.locator("#retaken")).to_contain_text(f"Slot {first['slot']} has gone")
        page.click("#decide")
        expect(page.locator("#warnings")).to_contain_text(f"Slot {first['slot']} is held by")
        assert len(pauses) == 1 and state(server)["paused"]
        page.clock.run_for(1000)
        page.click("#pause")
        expect(page.locator("#paused")).to_be_hidden()


def status_for(site, path, peer, headers):
    """Ask the application itself, as if from this address. No socket is opened."""
    scope = {"type": "http", "method": "GET", "path": path, "query_string": b""}
    scope |= {"client": (peer, 50_000), "asgi": {"spec_version": "2.4"}}
    scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(site(scope, asyncio.Queue().get, send))
    return sent[0]["status"]


def test_it_answers_only_on_loopback_or_behind_tls(server, cli, tmp_path):
    cli("merge", server.data, "--into", copy := tmp_path / "copy")
    with open_study(server.arguments[0]) as study:
        site = build_site(open_reception(study, copy, None, False, quietly, print))
    bearer = {"authorization": f"Bearer {(copy / 'private/secret.txt').read_text().strip()}"}
    for peer, scheme, expected in [
        ("127.0.0.1", None, 200),
        ("::1", None, 200),
        ("::ffff:127.0.0.1", "https", 200),
        ("127.0.0.1", "http", 403),
        ("192.0.2.1", None, 403),
        ("192.0.2.1", "https", 403),
    ]:
        headers = bearer | ({"x-forwarded-proto": scheme} if scheme else {})
        for path in ("/dashboard", "/api/dashboard/pay.csv", "/api/dashboard/backup.zip"):
            assert status_for(site, path, peer, headers) == expected, (peer, scheme, path)
    assert status_for(site, "/", "192.0.2.1", {}) == 200
