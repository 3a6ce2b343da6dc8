from dataclasses import replace

import pytest

import camstudy
from camstudy.analysis.dataset import read_dataset
from camstudy.analysis.report.apparatus import apparatus
from camstudy.participants.storage.folder import DataFolder

ZOOM = "t_s,x_m,y_m,z_m,yaw_deg,fov_deg\n0,0,0,1.6,0,70\n0.1,0.1,0,1.6,0,30\n"
PROTOCOL = """\
format: 1
name: lenses
flow:
  - {part: plain, task: identify, scene: museum, until: {time_s: 0.1},
     ask: &a {options: [a, b], prompt: A}}
  - {part: zoom, task: identify, scene: museum, ask: *a,
     camera: {kind: recorded, file: zoom.csv, axes: camstudy}}
  - {part: wide, task: identify, scene: museum, until: {time_s: 0.1}, view: {fov_deg: 90}, ask: *a}
"""


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    """The apparatus of one session for each display given, as if people had sat them."""
    folder = tmp_path_factory.mktemp("apparatus")
    (folder / "zoom.csv").write_text(ZOOM)
    (folder / "lenses.yaml").write_text(PROTOCOL)
    camstudy.open_study(folder / "lenses.yaml").simulate(1, data=folder / "data")
    data = DataFolder.open(folder / "data")
    (session,) = data.sessions("simulated")
    dataset = read_dataset(data, [session], "simulated")
    dataset.kind = "real"

    def tell(*displays):
        sessions = [
            replace(
                session,
                header=session.header | {"stage": display.get("stage")},
                sittings=[{"display": display, "versions": {"camstudy": "1", "psychopy": "2"}}],
            )
            for display in displays
        ]
        return " ".join(apparatus(dataset, sessions))

    return tell


def test_the_field_of_view_names_the_parts_that_had_their_own(told):
    text = told({"width_px": 800, "height_px": 600, "refresh_hz": 59.9})
    assert "through PsychoPy 2 (Peirce et al., 2019)" in text
    assert "800×600, 60 Hz" in text
    assert "field of view of 60°, except in “zoom” and “wide”," in text


def test_an_engine_is_named_and_gets_none_of_the_windows_claims(told):
    text = told({"engine": "Godot 3.2", "stage": "engine"})
    assert "A game engine, Godot 3.2, drew the scenes for participants" in text
    assert "PsychoPy" not in text
    assert "60°" not in text


def test_each_stage_counts_its_own_participants(told):
    text = told({}, {"stage": "web"}, {"stage": "web"})
    assert "shown to 1 participant through" in text
    assert "Online, 2 participants used their own device" in text


def test_people_who_were_not_analysed_were_still_shown_something(told):
    assert told().startswith("No session was analysed.")
