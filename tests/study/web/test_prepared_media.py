import re
import shutil
import subprocess
import sys

import av
import numpy as np
import pytest
from PIL import Image

from camstudy.core.errors import UserError
from camstudy.core.stream import Stream
from camstudy.protocols.media import MediaSettings
from camstudy.protocols.schedule import trials
from camstudy.stimuli.io.video import Clip
from camstudy.stimuli.presentation import Presentation
from camstudy.study.checks.opening import open_study
from camstudy.study.session.staircases import start_staircase
from camstudy.study.web.media import needs, preparing
from camstudy.study.web.media.tiles import tiling
from support.videos import write_counter

HEAD = """
format: 1
name: online
slots: 2
display: {quality: low}
online: {media: {width_px: 160, height_px: 90, rate_hz: 10, takes: 3}}
"""
PAIRS = """
flow:
  - part: pairs
    task: choose
    scene: {kind: video, file: "${method}/clip.mp4"}
    factors: {method: {levels: [ours, theirs], paired: true}}
    ask: {prompt: Which, layout: side_by_side}
"""
PLUGIN = """
from camstudy import Camera, Model, Params, Pose, Scene, Stream, box

class Yard(Scene):
    kind = "yard"
    def model(self):
        return Model([box((1, 1, 4), "#ff0000")], sky=("#000000", "#000000"))

class WanderParams(Params):
    size: float = 0.0

class Wander(Camera):
    kind, Params, t_s = "wander", WanderParams, 0.0
    measures = {"turn": "Its rate of turn."}
    def step(self, dt_s, controls):
        self.t_s += dt_s
        self.marks = int(self.t_s > 0.25)
        return Pose(-5, 0, 1, heading_deg=self.summary()["turn"] * self.t_s)
    def summary(self):
        return {"turn": self.params.size * Stream(self.seed).uniform(1, 2)}
"""
DRAWN = """
plugins: [yard.py]
flow:
  - part: turns
    task: detect
    scene: yard
    camera: {kind: wander, size: $size}
    until: {time_s: 0.5}
    factors: {size: [0, 30]}
    repeats: 8
    order: shuffled
    ask: {signal: true}
"""
STAIRS = """
plugins: [yard.py]
flow:
  - part: stairs
    task: identify
    scene: yard
    camera: {kind: wander, size: $size}
    until: {time_s: 0.1}
    factors: {size: {staircase: STAIRCASE}}
    repeats: 3
    ask: {prompt: Moved, options: [a, b], correct: a}
"""


def study_in(folder, text):
    (folder / "yard.py").write_text(PLUGIN)
    (folder / "p.yaml").write_text(HEAD + text)
    return open_study(folder / "p.yaml")


def prepared(study):
    folder = study.protocol.path.parent / "data" / "media"
    return preparing.prepare_media(study, folder, study.protocol.definition.online.media)


@pytest.fixture
def pairs(tmp_path):
    write_counter(tmp_path / "ours" / "clip.mp4", 25, 25)
    write_counter(tmp_path / "theirs" / "clip.mp4", 10, 5)
    return study_in(tmp_path, PAIRS)


@pytest.fixture
def display(xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)


def test_two_videos_share_a_file_and_each_keeps_its_frame_times(pairs):
    library = prepared(pairs)
    assert len(library.clips()) == 2
    for trial in trials(pairs.protocol, 1):
        (media,) = library.ahead(trial)
        assert media is library.find(pairs.recipes(trial))
        clip = Clip(library.path(media.name))
        assert clip.size() == (media.width_px, media.height_px) == (130, 32)
        assert clip.times_s()[-1] == pytest.approx(1) == media.duration_s
        assert len(clip.times_s()) - 1 == media.n_frames == 25 + 2
        for t_s, frame in zip(clip.times_s(), clip.frames(), strict=False):
            due = {"ours": int(t_s * 25 + 1e-6), "theirs": min(int(t_s * 10 + 1e-6), 4)}
            seen = [round(frame[16, int((x + w / 2) * 130), 1] / 10) for x, _, w, _ in media.tiles]
            assert seen == [due[trial.levels[side]] for side in ("first", "second")]


@pytest.mark.parametrize("rates_hz", [(30, 25), (30, 24), (30, 30000 / 1001), (60, 50)])
def test_videos_of_different_rates_are_joined_so_that_a_screen_drops_no_frame(tmp_path, rates_hz):
    rates_hz = dict(zip(("ours", "theirs"), rates_hz, strict=True))
    for method, rate_hz in rates_hz.items():
        write_counter(tmp_path / method / "clip.mp4", rate_hz, 24)
    study = study_in(tmp_path, PAIRS)
    library, trial = prepared(study), next(iter(trials(study.protocol, 1)))
    (media,) = library.ahead(trial)
    clip = Clip(library.path(media.name))
    assert np.diff(clip.times_s()).min() > 1 / 60 - 1e-4
    assert media.duration_s == pytest.approx(24 / min(rates_hz.values()), abs=1 / 120)
    for side, (x, _, w, _) in zip(("first", "second"), media.tiles, strict=True):
        seen = [round(frame[16, int((x + w / 2) * 130), 1] / 10) for frame in clip.frames()]
        onsets_s = [clip.times_s()[seen.index(number)] for number in range(24)]
        due_s = np.arange(24) / rates_hz[trial.levels[side]]
        assert onsets_s == pytest.approx(due_s, abs=1 / 120 + 1e-4)


@pytest.mark.parametrize("rates_hz", [(25, 25), (50, 25), (120, 120)])
def test_videos_whose_frames_coincide_keep_their_times(tmp_path, rates_hz):
    for method, rate_hz in zip(("ours", "theirs"), rates_hz, strict=True):
        write_counter(tmp_path / method / "clip.mp4", rate_hz, rate_hz // 5)
    library = prepared(study_in(tmp_path, PAIRS))
    times_s = Clip(library.path(library.clips()[0].name)).times_s()
    assert np.diff(times_s) == pytest.approx(1 / rates_hz[0])


def test_a_clip_is_tagged_h264_and_tells_nothing(pairs):
    library = prepared(pairs)
    media = library.clips()[0]
    content = library.path(media.name).read_bytes()
    with av.open(library.path(media.name)) as file:
        codec = file.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
        assert (codec.colorspace, codec.color_primaries, codec.color_range) == (1, 1, 1)
    assert content.index(b"moov") < content.index(b"mdat")
    assert re.fullmatch(r"[0-9a-f]{32}\.mp4", media.name)
    assert not re.search(rb"ours|theirs|event", content + repr(media.for_browser()).encode())
    assert library.path(f"../clips/{media.name}") is None


def test_only_what_is_changed_or_damaged_is_made_again(pairs, tmp_path):
    library = prepared(pairs)
    kept, damaged = (library.path(media.name) for media in library.clips())
    made_ns, content = kept.stat().st_mtime_ns, damaged.read_bytes()
    damaged.write_bytes(content[:-1])
    prepared(pairs)
    assert (kept.stat().st_mtime_ns, damaged.read_bytes()) == (made_ns, content)
    write_counter(tmp_path / "theirs" / "clip.mp4", 10, 20)
    again = prepared(study_in(tmp_path, PAIRS))
    assert [media.duration_s for media in again.clips()] == [2, 2]


def test_an_image_changes_at_its_exact_event(tmp_path):
    Image.new("RGB", (400, 400), (200, 60, 30)).save(tmp_path / "a.png")
    Image.new("RGB", (40, 20), "white").save(tmp_path / "b.png")
    flow = """
flow:
  - part: change
    task: detect
    scene: {kind: image, file: a.png, changes_to: b.png, event_s: 0.25, background: "#323232"}
    until: {time_s: 0.55}
    ask: {signal: true}
"""
    library = prepared(study_in(tmp_path, flow))
    (media,) = library.clips()
    assert (media.event_s, media.duration_s, media.background) == (0.25, 0.55, "#323232")
    clip = Clip(library.path(media.name))
    frames = dict(zip(clip.times_s(), clip.frames(), strict=False))
    assert frames[0.2][45, 45].tolist() == pytest.approx([200, 60, 30], abs=3)
    assert frames[0.25][[5, 45], 45, 0].tolist() == pytest.approx([50, 255], abs=3)


def test_takes_are_recorded_and_served_without_opengl(tmp_path, cli, display):
    (tmp_path / "lab").mkdir()
    study = study_in(tmp_path / "lab", DRAWN)
    library, takes = prepared(study), set()
    assert len(library.clips()) == 1 + 3
    for trial in trials(study.protocol, 1):
        (recipe,), (media,), logs = study.recipes(trial), library.ahead(trial), []
        (record,) = media.records(lambda n, columns, to=logs: to.append(columns) or "f", onset_s=2)
        takes.add((trial.levels["size"], record["take"]))
        lab = Presentation(type(recipe)(**vars(recipe) | {"seed": record["seed"]}))
        assert logs[0]["heading_deg"] == pytest.approx([f.pose.heading_deg for f in lab.play(10)])
        assert (record["summary"], record["onset_s"]) == (lab.summary(), 2)
        assert (media.event_s, media.n_frames) == (0.3, 6)
        first, *_, last = (f[45, :, 0] > 60 for f in Clip(library.path(media.name)).frames())
        moved_px = np.flatnonzero(last).mean() - np.flatnonzero(first).mean()
        assert moved_px == pytest.approx(78 * np.tan(np.radians(lab.pose.heading_deg)), abs=2)
    assert takes == {(0, None), (30, 1), (30, 2), (30, 3)}

    server = shutil.copytree(tmp_path / "lab", tmp_path / "server")
    code = "import sys; sys.modules['pyglet'] = None; from camstudy.cli import main; main()"
    command = [sys.executable, "-c", code, "prepare", "p.yaml", "--data", "data"]
    done = subprocess.run(command, cwd=server, capture_output=True, text=True, check=False)
    assert "4 clips are ready" in done.stdout, done.stderr
    (server / "yard.py").write_text(PLUGIN.replace("#ff0000", "#00ff00"))
    done = subprocess.run(command, cwd=server, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "Then copy DIR/media here" in done.stderr


@pytest.mark.parametrize(
    "staircase",
    [
        "{method: up-down, min: 0.01, max: 3}",
        "{method: up-down, min: 0, max: 3, scale: linear, start: 2, steps: [0.4, 0.15], up: 2}",
        "{method: quest+, min: 0.1, max: 3, grid: 9}",
    ],
)
def test_every_level_that_a_staircase_reaches_is_foreseen(tmp_path, staircase):
    study = study_in(tmp_path, STAIRS.replace("STAIRCASE", staircase))
    foreseen, reached = set(needs.staircase_levels(study, "stairs")), set()
    for person in range(30):
        stairs = start_staircase(study.protocol.parts["stairs"].factors["size"].staircase)
        answers = Stream(person)
        for _ in range(100):
            reached.add(level := stairs.level())
            stairs.update(level, answers.uniform() < 0.5 + person / 60)
    assert reached <= foreseen and len(reached) > 0.7 * len(foreseen)


def test_a_staircase_is_rendered_ahead(tmp_path, display):
    staircase = "{method: quest+, min: 10, max: 40, grid: 3}"
    study = study_in(tmp_path, STAIRS.replace("STAIRCASE", staircase))
    library, trial = prepared(study), trials(study.protocol, 2)[0]
    assert library.ahead(trial) == []
    (media,) = library.ahead(trial, trial.levels | {"size": 20.0})
    assert media.presentations[0]["camera"]["size"] == 20
    with pytest.raises(UserError, match="not rendered ahead"):
        library.ahead(trial, trial.levels | {"size": 21.0})


@pytest.mark.parametrize(
    "flow, said",
    [
        (
            DRAWN.replace("{kind: wander, size: $size}", "{kind: gait, drive: throttle}"),
            "the part `turns` cannot run online: it needs `control.throttle`",
        ),
        (DRAWN.replace("time_s: 0.5", "time_s: 901").replace("0, 30", "30"), "over 15 minutes"),
        (
            STAIRS.replace("STAIRCASE", "{method: up-down, min: 1, max: 9, steps: [0.1, 0.0317]}"),
            "more than 200 levels",
        ),
    ],
)
def test_what_cannot_run_online_is_refused_by_name(tmp_path, cli, flow, said):
    study_in(tmp_path, flow)
    for command in (["check", "--online"], ["prepare", "--data", tmp_path / "data"]):
        done = cli(*command, tmp_path / "p.yaml")
        assert done.code == 1 and said in done.err
    assert not (tmp_path / "data").exists()


def test_check_gives_the_download_and_names_lost_detail(pairs, cli, tmp_path):
    done = cli("check", "--online", tmp_path / "p.yaml")
    stated_mb = float(re.search(r"about ([\d.]+) MB for each participant", done.out)[1])
    real_mb = sum(media.size_bytes for media in prepared(pairs).clips()) / 1e6
    assert stated_mb == pytest.approx(real_mb, rel=0.1)
    assert "and 1 warning" in done.out and "the lengths differ" in done.err
    (tmp_path / "p.yaml").write_text(HEAD.replace("160", "66") + PAIRS)
    assert "64 × 32 pixels at 32 × 16" in cli("check", "--online", tmp_path / "p.yaml").err


@pytest.mark.parametrize("count", range(1, 7))
@pytest.mark.parametrize("picture", [None, (1920, 1080), (333, 777)])
def test_tiles_fit_and_do_not_overlap(count, picture):
    laid = tiling([picture] * count, MediaSettings())
    assert laid.size[0] <= 1280 and laid.size[1] <= 720
    assert not (np.array([laid.size, laid.tile, *laid.corners]) % 2).any()
    whole = laid.joined([np.ones((*laid.tile[::-1], 3), np.uint8)] * count)
    assert whole.sum() == 3 * count * laid.tile[0] * laid.tile[1]
