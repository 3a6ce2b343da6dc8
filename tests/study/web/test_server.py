"""The server's promises, held with a scripted page against a real process."""

import json
import time

import pytest

import camstudy
from camstudy.participants.journals.events import new_event
from camstudy.participants.journals.journal import add_events, now
from camstudy.participants.storage.folder import DataFolder
from support.sessions import sitting, write_protocol
from support.web import DEVICE, Server, Visitor, write_pictures

PROTOCOL = """
format: 1
name: online
slots: SLOTS
flow:
  - consent: I agree.
  - questionnaire: first
    items:
      - {id: age, type: number, prompt: Age, min: 18, whole: true}
      - {id: why, type: text, prompt: Why, max_length: 20}
  - part: pairs
    task: choose
    scene: {kind: image, file: "${lens}.jpg"}
    until: {time_s: 0.3}
    factors: {lens: {levels: [narrow, wide], paired: true}}
    ask:
      layout: side_by_side
      ranking: [wide, narrow]
      criteria: {calm: Which is calmer, near: Which is nearer}
online:
  hold_min: HOLD
  screen: {min_width_px: 800}
  media: {width_px: 160, height_px: 90, rate_hz: 10}
  exits:
    finished: {code: C0FFEE, url: "https://example.org/done?id=${id}"}
    full: {code: FULL}
"""


def write_study(folder, slots=40, hold_min=45):
    write_pictures(folder)
    text = PROTOCOL.replace("SLOTS", str(slots)).replace("HOLD", str(hold_min))
    (folder / "protocol.yaml").write_text(text)
    return folder / "protocol.yaml"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    server = Server(write_study(folder), folder / "data")
    yield server
    server.kill()


def is_timed(prompt):
    return prompt.get("timed")


def is_clip(prompt):
    return prompt["type"] == "play"


def test_a_session_gives_the_lab_s_trials_and_scores_and_no_level_reaches_the_page(
    server, tmp_path
):
    visitor = Visitor(server, "a+b@prolific")
    end = visitor.go()
    assert (end["code"], end["url"]) == ("C0FFEE", "https://example.org/done?id=a%2Bb%40prolific")
    assert not any(word in json.dumps(visitor.seen) for word in ("narrow", "wide", "C0FFEE"))
    assert server.events(visitor.code, "slot")[0]["slot"] == 1
    first = [(0.5, "1"), (0.75, "enter")]
    lab = sitting(write_study(tmp_path), answers=dict.fromkeys(range(3, 7), first)).of("trial")
    for ours, theirs in zip(server.events(visitor.code, "trial"), lab, strict=True):
        assert (ours["levels"], ours["seed"]) == (theirs["levels"], theirs["seed"])
        assert ours["result"] == pytest.approx(theirs["result"])
    assert set(camstudy.open_data(server.data).trials.correct) == {0, 1}
    assert "prolific" not in json.dumps(server.events(visitor.code))
    assert Visitor(server, "a+b@prolific").prompt == end


def test_a_get_makes_no_record_and_a_clip_can_be_cached_for_ever(server):
    visitor = Visitor(server, "gets")
    name = visitor.go(is_clip)["clips"][0]["name"]
    before = sorted(server.data.rglob("*"))
    for path in ("?participant=preview", "api/study", f"media/{name}"):
        assert server.request(path)[0] == 200
    for path in ("media/..%2Fprivate%2Fsecret.txt", "static/../server.py", "private/secret.txt"):
        assert server.request(path)[0] == 404
    assert sorted(server.data.rglob("*")) == before


def test_the_experimenter_is_told_of_a_clip_that_is_gone(server):
    name = Visitor(server, "gone").go(is_clip)["clips"][0]["name"]
    clip = next(server.data.rglob(name))
    aside = clip.rename(clip.with_suffix(".aside"))
    status, _ = server.request(f"media/{name}")
    aside.rename(clip)
    assert status == 404
    assert f"{name} is gone" in server.dashboard("state", {})[1]["warnings"][-1]


def test_bad_messages_are_refused_and_change_nothing(server):
    visitor = Visitor(server, "bad")
    visitor.send(old := visitor.reply())
    visitor.send(repeated := visitor.reply(30))
    before, good = server.events(visitor.code), visitor.reply()
    assert visitor.post(repeated) == (200, {"prompt": visitor.prompt})
    cases = [
        (old, 409),
        (good | {"id": "1.1.0"}, 409),
        (good | {"value": "x" * 21}, 422),
        (good | {"value": 3}, 422),
        ({"type": "next", "id": good["id"]}, 422),
        ({"type": "void", "id": good["id"], "reason": "hidden"}, 422),
        (good | {"rt_s": float("nan")}, 400),
        (good | {"type": "finished"}, 400),
        (good | {"value": "x" * 600_000}, 413),
    ]
    assert [visitor.post(message)[0] for message, _ in cases] == [status for _, status in cases]
    assert server.request("api/message", b"[" * 10_000)[0] == 400
    assert (
        server.request("api/message", {"token": f"{visitor.code}.1.0", "message": good})[0] == 400
    )
    assert server.request("api/hello", {"participant": "../x", "device": DEVICE})[0] == 400
    assert server.events(visitor.code) == before
    assert visitor.go()["outcome"] == "finished"


def test_a_clip_cannot_be_confirmed_sooner_than_it_plays(server):
    visitor = Visitor(server, "hasty")
    visitor.go(lambda prompt: prompt.get("kind") == "text")
    began_s = time.monotonic()
    visitor.send(visitor.reply())
    visitor.send(visitor.reply())
    assert time.monotonic() - began_s >= 0.2


def test_a_second_tab_takes_over_and_the_trial_under_way_is_voided(server):
    first = Visitor(server, "tabs")
    first.go(is_timed)
    second = Visitor(server, "tabs")
    assert first.post(first.reply()) == (409, pytest.approx(first.post({"type": "ping"})[1]))
    assert first.post(first.reply())[1]["error"] == "replaced"
    assert "Welcome back" in second.prompt["text"]
    second.go(is_clip)
    second.send({"type": "void", "id": second.prompt["id"], "reason": "stalled"})
    assert second.post({"type": "error", "text": "TypeError: x"})[0] == 200
    second.go()
    reasons = [event["reason"] for event in server.events(first.code, "void")]
    assert (reasons, len(server.events(first.code, "trial"))) == (["interrupted", "stalled"], 2)
    assert server.events(first.code, "browser_error")[0]["text"] == "TypeError: x"


def test_answers_that_were_confirmed_while_the_server_was_down_count_once(server):
    asked, timed, later, reloading = (Visitor(server, f"down{n}") for n in range(4))
    asked.go(lambda prompt: prompt.get("kind") == "number")
    for visitor in timed, later, reloading:
        visitor.go(is_timed)
    later.send(later.reply(1))
    server.restart()
    asked.send(asked.reply(44))
    timed.send(timed.reply(1))
    reloaded = Visitor(server, "down3", [*reloading.earlier, reloading.reply(1)])
    reloaded.earlier = [*reloading.earlier, reloading.reply(1)]
    for visitor in asked, timed, later, reloaded:
        assert visitor.go()["outcome"] == "finished"
        assert not server.events(visitor.code, "void")
        items = [(e["step"], e["item"]) for e in server.events(visitor.code, "item")]
        assert len(set(items)) == len(items) and {name for _, name in items} == {"calm"}
    assert [event["value"] for event in server.events(asked.code, "answer")] == [44, "Fine"]
    for visitor in timed, later, reloaded:
        assert [e["result"]["chose_first"] for e in server.events(visitor.code, "trial")] == [0, 1]


def test_slots_come_after_consent_lapse_in_silence_and_follow_the_lab_s_commands(tmp_path, cli):
    server = Server(write_study(tmp_path, slots=1, hold_min=0.03), data := tmp_path / "data")
    try:
        assert Visitor(server, "phone", width_px=400).prompt["outcome"] == "unsuitable_device"
        assert Visitor(server, "no").go(choose=lambda prompt: 1)["outcome"] == "refused"
        silent, hopeful = Visitor(server, "silent"), Visitor(server, "hopeful")
        silent.send(silent.reply())
        for _ in range(100):
            time.sleep(0.2)
            if (replacement := Visitor(server, "replacement")).prompt["type"] != "wait":
                break
        assert replacement.go()["outcome"] == "finished"
        assert hopeful.go()["code"] == "FULL"
        assert silent.go()["outcome"] == "finished"
        held = [s for s in DataFolder.open(data).scan() if s.holds_slot]
        assert [(s.slot, s.lapsed) for s in held] == [(1, True), (1, False)]
        for visitor in silent, replacement:
            assert cli("exclude", data, visitor.code, "--reason", "test").code == 0
        assert Visitor(server, "hopeful").go()["outcome"] == "finished"
    finally:
        server.kill()


def test_questions_during_a_clip_are_refused_even_if_its_clips_are_ready(tmp_path, cli):
    write_study(tmp_path)
    part = "- part: p\n  task: explore\n  scene: {kind: image, file: wide.jpg}\n"
    part += "  until: {time_s: 2}\n"
    for during, code in ("", 0), ("  during: {every_s: 1, items: [{id: ill, prompt: Ill}]}\n", 1):
        done = cli("prepare", write_protocol(tmp_path, part + during), "--data", tmp_path / "data")
        assert (done.code, "cannot run online" in done.err) == (code, bool(code))


CHECKED = """
format: 1
name: checked
slots: 4
flow:
  - questionnaire: quiz
    items: [{id: sky, type: choice, prompt: The sky is, options: [blue, green], correct: blue}]
  - part: look
    task: identify
    scene: {kind: image, file: wide.jpg}
    until: {time_s: 0.2}
    ask: {prompt: Which lens, options: [wide, narrow], correct: wide}
exclusion:
  - {rule: checks, part: quiz, min_correct: 1}
  - {rule: catch, part: look, min_correct: 1}
online:
  media: {width_px: 160, height_px: 90, rate_hz: 10}
  exits: {finished: {code: C0FFEE}, failed_checks: {code: CARELESS}}
"""


def test_the_answers_and_not_an_exclusion_s_words_say_who_failed_the_checks(tmp_path):
    (protocol := write_study(tmp_path)).write_text(CHECKED)
    server = Server(protocol, tmp_path / "data")

    def sit(name, wrong, reason):
        visitor = Visitor(server, name)
        code = visitor.go(choose=lambda prompt: int(prompt.get("prompt") == wrong))["code"]
        path = next(server.data.glob(f"sessions/*/{visitor.code}/decisions.jsonl"))
        assert json.loads(path.read_text("utf-8"))["by"] == "rule"
        path.unlink()
        reworded = new_event("excluded", time=now(), number=1, by="rule", reason=reason)
        add_events(path, [reworded])
        return code, Visitor(server, name).prompt["code"]

    try:
        assert sit("careless", "The sky is", "other words") == ("CARELESS", "CARELESS")
        assert sit("caught", "Which lens", "attention checks: no") == ("C0FFEE", "C0FFEE")
    finally:
        server.kill()
