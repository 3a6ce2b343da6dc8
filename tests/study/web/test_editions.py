"""After an edit and a restart, people finish on the version that they began with."""

import shutil

from camstudy.participants.storage.folder import DataFolder
from camstudy.participants.storage.recruits import Recruits
from support.web import Server, Visitor, write_small

PLUGIN = """
from camstudy import Camera, Pose

class Unused(Camera):
    kind = "unused"
    def step(self, dt_s, controls):
        return Pose(0, 0, HEIGHT)
"""


def is_trial(prompt):
    return prompt["type"] == "play"


def clip_of(visitor):
    return visitor.go(is_trial)["clips"][0]["name"]


def test_people_keep_their_clips_texts_and_exits_and_newcomers_get_the_edit(tmp_path):
    with Server(write_small(tmp_path, {"slots: 2": "slots: 6"}), tmp_path / "data") as server:
        reading = Visitor(server, "reading")
        done, playing, away = (Visitor(server, name).consent() for name in ("a", "b", "c"))
        old_clip, old_end = clip_of(playing), done.go()
        changes = {"Yuor": "Your", "C0FFEE": "NEW", "slots: 2": "slots: 6\ntext: {button: Next}"}
        write_small(tmp_path, changes | {"online:": "online:\n  id_from: pid"})
        shutil.copy(tmp_path / "narrow.jpg", tmp_path / "wide.jpg")
        server.restart()
        assert "2 unfinished sessions began with an earlier version" in server.warnings()

        def button(query):
            return server.request("api/study", {"query": query})[1]["strings"]["button"]

        assert (button("?participant=c"), button("?pid=new")) == ("Continue", "Next")
        assert server.request(f"media/{old_clip}")[0] == 200
        back, new = Visitor(server, "c"), Visitor(server, "new").consent()
        assert back.go(lambda prompt: prompt.get("kind"))["prompt"] == "Yuor age"
        assert new.prompt["prompt"] == reading.consent().prompt["prompt"] == "Your age"
        assert clip_of(back) == old_clip != clip_of(new)
        codes = [visitor.go()["code"] for visitor in (playing, back, new, reading)]
        assert codes == ["C0FFEE", "C0FFEE", "NEW", "NEW"]
        assert Visitor(server, "a").prompt == old_end
        assert not server.events(playing.code, "void") and back.code == away.code
    assert [s.quality.trials for s in DataFolder.open(server.data).sessions()] == [2] * 5


def test_whoever_was_told_full_begins_once_there_are_more_slots(tmp_path, cli):
    with Server(write_small(tmp_path, {"slots: 2": "slots: 1"}), tmp_path / "data") as server:
        consenting = Visitor(server, "consenting")
        Visitor(server, "first").go()
        assert Visitor(server, "late").prompt["code"] == consenting.go()["code"] == "FULL"
        write_small(tmp_path, {"slots: 2": "slots: 3"})
        server.restart()
        back = [Visitor(server, name).consent() for name in ("late", "consenting")]
        server.restart()
        assert [Visitor(server, name).code for name in ("late", "consenting")] == [
            visitor.code for visitor in back
        ]
        assert {Visitor(server, name).go()["code"] for name in ("late", "consenting")} == {"C0FFEE"}
        pay = server.dashboard("pay.csv")[1].decode()
        assert [pay.count(f"\n{name},") for name in ("late", "consenting")] == [1, 1]
        again = "began again with a later version, and is counted there"
        assert dict(server.dashboard("state", {})[1]["endings"]) == {"finished": 3, again: 2}
    held = [s.slot for s in DataFolder.open(server.data).sessions() if s.holds_slot]
    assert held == [1, 2, 3]
    assert cli("withdraw", server.data, "late", "--yes").code == 0
    assert "late" not in Recruits(server.data).ids.values()


def test_stored_python_runs_only_if_it_is_the_study_s_own_or_is_trusted(tmp_path):
    plugged = {"flow:": "plugins: [own.py]\nflow:"}
    (plugin := tmp_path / "own.py").write_text(PLUGIN.replace("HEIGHT", "1"))
    with Server(write_small(tmp_path, plugged), tmp_path / "data") as server:
        for name in ("typo", "code"):
            Visitor(server, name).consent()
        write_small(tmp_path, plugged | {"Yuor": "Your"})
        server.restart()
        assert Visitor(server, "typo").go()["code"] == "C0FFEE"
        plugin.write_text(PLUGIN.replace("HEIGHT", "2"))
        server.restart()
        assert Visitor(server, "code").prompt["outcome"] == "unavailable"
        assert "--trust-plugins" in server.warnings()
        server.arguments += ("--trust-plugins",)
        server.restart()
        assert Visitor(server, "code").go()["code"] == "C0FFEE"


def test_somebody_at_the_consent_goes_on_or_begins_again_if_their_version_is_full(tmp_path):
    early = {"flow:": "flow:\n  - instructions: Hello."}
    with Server(write_small(tmp_path, early), tmp_path / "data") as server:
        readers = [Visitor(server, name) for name in ("quick", "slow")]
        for reader in readers:
            reader.go(lambda prompt: prompt.get("consent"))
        Visitor(server, "first").go()
        write_small(tmp_path, early | {"slots: 2": "slots: 3"})
        server.restart()
        assert [reader.go()["type"] for reader in readers] == ["end", "wait"]
        assert (again := Visitor(server, "slow")).go()["outcome"] == "finished"
        assert [server.events(v.code, "slot")[0]["slot"] for v in (readers[0], again)] == [2, 3]
