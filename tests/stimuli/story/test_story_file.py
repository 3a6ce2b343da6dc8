"""Reading a story, its mistakes, and the problems that acting it out finds."""

import pytest

from camstudy.core.errors import UserError, each
from camstudy.core.params import Files
from camstudy.stimuli.controls import Controls
from camstudy.stimuli.scene import SCENES
from support.story import STORY, present, run, write_story

VIEWPOINT = "{at_m: [5, 4], heading_deg: 0}"


def mistakes(path):
    with pytest.raises(UserError) as caught:
        present(path)
    return each(caught.value)


def line_of(path, text):
    lines = path.read_text("utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@pytest.mark.parametrize(
    ("old", "new", "message", "remedy"),
    [
        ("kind: table", "kind: tabel", "unknown furniture `tabel`", "`table`"),
        ("kind: ball", "kind: bal", "unknown prop", "`ball`"),
        ("who: ann, take", "who: anne, take", "no actor called `anne`", "`ann`"),
        ("take: ball", "take: table", "no prop called `table`", "`ball`"),
        ("take: ball", "tkae: ball", "unknown key `tkae`", "`take`"),
        ("take: ball", "take: ball, stand: true", "both `stand` and `take`", "two actions"),
        ("take: ball", "for_s: 7", "does nothing", "walk"),
        ("take: ball", "put: ball", "where to", "`to"),
        ("take: ball", "take: ball, to: bob", "takes no `to`", "Remove"),
        ("take: ball", "show: ball", "not holding `ball`", "take: ball"),
        ("take: ball", "sit: table", "no seat called", "`stool`"),
        ("take: ball", "stand: true", "already standing", "Remove"),
        ("take: ball", "close: trunk", "already closed", "Remove"),
        ("at_s: 2,", "at_s: 20,", "after the story's end", "duration_s"),
        ("see: [ball]", "see: [ann.hand]", "no target called", "_hand`"),
        ("say: Hello", "say: Hello, my friend", "unknown key `my friend`", "quotes"),
        ("bob: {at_m: [9, 6]}", "bob: {}", "nowhere", "at_m"),
        ("bob: {at_m: [9, 6]}", "table: {at_m: [9, 6]}", "cannot be a name", "different names"),
        ("[9, 6]}", "[9, 6], top_color: red}", "not a colour", "#rrggbb"),
        ("[9, 6]}", "[9, 6], top_color: }", "colour is empty", "starts a comment"),
        ("take: ball", "walk: table", "no names", "to: table"),
        ("take: ball", "walk: [1, 2, 0]", "no point on the floor", "[x, y]"),
        ("bob: {at_m: [9, 6]}", "bob: {at_m: [9]}", "too short", "Add"),
        ("duration_s: 8", "duration_s: 1e9", "not allowed", "900"),
        ("room: {size_m: [10, 8]}", "model: none.glb", "no file `none.glb`", "Check"),
    ],
)
def test_a_mistake_names_its_file_line_and_remedy(tmp_path, old, new, message, remedy):
    path = write_story(tmp_path, (old, new))
    (error,) = mistakes(path)
    assert error.place.startswith(f"{path}:{line_of(path, new)}:")
    assert message in error.message
    assert remedy in error.remedy


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (["at_s: 1, who: bob, say: Hi"], "the caption is busy with line 17 until 1.50 s"),
        (["at_s: 1, who: bob, walk: [9, 3]", "at_s: 2, who: bob, turn: 90"], "`bob` is busy"),
        (["at_s: 1, who: bob, sit: stool", "at_s: 4, who: bob, walk: [5, 5]"], "`bob` is seated"),
        (["at_s: 5, who: bob, take: ball"], "`ann` has `ball`"),
        (["at_s: 2.1, who: ann, put: ball, to: table"], "`ball` is busy"),
        (["at_s: 5, who: ann, put: ball, to: trunk"], "`trunk` is closed"),
        (["at_s: 5, who: ann, give: ball, to: ann"], "no other actor called `ann`"),
    ],
)
def test_the_script_must_be_possible(tmp_path, script, message):
    (error,) = mistakes(write_story(tmp_path, script=script))
    assert message in error.message


def test_events_neither_overlap_nor_outlast_the_story_and_all_mistakes_come_together(tmp_path):
    second = f"  late: {{at_s: 5, for_s: 9, see: [ann], viewpoints: [{VIEWPOINT}]}}\n"
    overlap, late = mistakes(write_story(tmp_path, text=STORY + second))
    assert "before the event `lift` has ended" in overlap.message
    assert "beyond the story's end" in late.message


@pytest.mark.parametrize("text", ["", "- a list", "just words"])
def test_another_kind_of_file_is_refused(tmp_path, text):
    (tmp_path / "other.yaml").write_text(text)
    assert "not a story" in mistakes(tmp_path / "other.yaml")[0].message


def test_a_misspelt_shipped_story_is_suggested():
    assert "`golden-bird`" in mistakes("golden-brid")[0].remedy


def test_a_shipped_story_is_hashed_like_any_file_and_recorded_without_its_folder():
    spec = SCENES.spec("story", files=(files := Files()))
    assert (
        [file.name for file in files.named] == [spec.as_data()["story"]] == ["golden-bird-2.yaml"]
    )


def test_a_changed_file_is_read_again(tmp_path):
    path = write_story(tmp_path)
    assert present(path).end_s == 8
    path.write_text(STORY.replace("duration_s: 8", "duration_s: 12"))
    assert present(path).end_s == 12


def test_a_story_needs_no_actors_or_events(tmp_path):
    (tmp_path / "bare.yaml").write_text(STORY.partition("actors:")[0])
    shown = present(tmp_path / "bare.yaml")
    assert [frame.t_s for frame in shown.play(10)][-1] == pytest.approx(8)
    assert shown.scene.problems() == []
    assert shown.scene.placements().keys() == {"trunk.lid"}
    assert shown.summary()["visible_share"] is None


def problems(path, **camera):
    return [error.message for error in present(path, **camera).scene.problems()]


def test_a_sound_story_has_no_problems(tmp_path):
    assert problems(write_story(tmp_path)) == []


@pytest.mark.parametrize(
    ("viewpoint", "message"),
    [
        ("{at_m: [7, 4], heading_deg: 0}", "blocked: it is within 0.25 m of `table`"),
        ("{at_m: [6.5, 4], heading_deg: 0}", "blocked: it is within 0.25 m of `table`"),
        ("{at_m: [0.1, 4], heading_deg: 0}", "blocked: it is within 0.25 m of a wall"),
        ("{at_m: [-2, 4], heading_deg: 0}", "blocked: it is outside the room"),
        ("{at_m: [9, 6.1], heading_deg: 0}", "blocked: it is where `bob` is"),
        ("{at_m: [5, 4], heading_deg: 120}", "for 100% of it, `ball` is out of frame"),
        ("{at_m: [8.6, 3.85], heading_deg: 170}", "`ball` is behind `ann`"),
        ("{at_m: [7.4, 7.5], heading_deg: -90}", "takes 4.3 s, and there are 4.0 s"),
    ],
)
def test_a_bad_viewpoint_is_reported_at_its_line(tmp_path, viewpoint, message):
    path = write_story(tmp_path, (VIEWPOINT, viewpoint))
    error = present(path).scene.problems()[0]
    assert message in error.message
    assert error.place == f"{path}:{line_of(path, viewpoint)}: events.lift.viewpoints[0]"


def test_furniture_can_hide_an_event_lengthen_the_way_or_cut_it_off(tmp_path):
    def with_wall(x_m, width_m, **camera):
        wall = f"wall: {{kind: box, at_m: [{x_m}, 4], size_m: [0.1, {width_m}, 2]}}"
        (message,) = problems(write_story(tmp_path, furniture=[wall]), **camera) or [""]
        return message

    assert "behind a wall or furniture" in with_wall(6, 2)
    assert "cannot be reached in time" in with_wall(3.5, 6)
    assert with_wall(3.5, 6, speed_m_s=3) == ""
    assert "cut off" in with_wall(3.5, 8)


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("at_s: 0, who: bob, walk: [9, 3], for_s: 0.5", "walk at 6.0 m/s"),
        ("at_s: 0, who: bob, walk: [[9, 1], [9.6, 2]]", "`bob` walks into `trunk`"),
        ("at_s: 0, who: bob, walk: [11, 6]", "walks into a wall"),
        ("at_s: 0, who: bob, walk: [[7.8, 4], [9, 3]]", "walks into `ann`"),
        ("at_s: 6.5, who: ann, put: ball, to: stool", "the reach of `ann` falls"),
        ("at_s: 6.5, who: ann, sit: stool", "`ann` is 3.0 m from `stool`"),
    ],
)
def test_what_a_body_cannot_do_is_reported(tmp_path, action, message):
    assert message in "; ".join(problems(write_story(tmp_path, script=[action])))


def test_a_viewer_who_begins_in_the_furniture_is_reported(tmp_path):
    (message,) = problems(write_story(tmp_path, ("{at_m: [2, 4]}", "{at_m: [7, 4]}")))
    assert "the viewer begins within" in message


HALL = """\
mtllib hall.mtl
v 0 0 0
v 10 0 0
v 10 8 0
v 0 8 0
f 1 2 3 4
v 3.5 3 0
v 3.5 5 0
v 3.5 5 2.5
v 3.5 3 2.5
f 5 6 7 8
"""


def test_a_model_is_a_set_that_blocks_hides_and_is_stored(tmp_path):
    (tmp_path / "hall.obj").write_text(HALL)
    (tmp_path / "hall.mtl").write_text("newmtl plain\nKd 1 1 1\n")
    path = write_story(tmp_path, ("room: {size_m: [10, 8]}", "model: {file: hall.obj, up: z}"))
    files = Files(tmp_path)
    SCENES.spec({"kind": "story", "story": path.name}, files=files)
    assert {file.name for file in files.named} == {path.name, "hall.obj", "hall.mtl"}

    shown = present(path, mode="regular")
    assert shown.scene.problems() == []
    assert run(shown, controls=Controls(forward=1))[-1]["x_m"] == pytest.approx(3.25)
    assert shown.summary()["visible_share"] == 0
    (wall,) = (one for one in shown.details()["plan"]["obstacles"] if not one["name"])
    assert [x for x, _ in wall["outline_m"]] == pytest.approx([3.5] * 4, abs=0.07)
