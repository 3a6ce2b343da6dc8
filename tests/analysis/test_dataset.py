import pytest

from camstudy.analysis.dataset import Dataset, read_dataset
from camstudy.analysis.tabulation import questionnaire_rows, trial_rows
from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.schedule import trials
from support.reports import DESIGN, protocol_in, sit, trial_event


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("dataset")
    protocol = protocol_in(root)
    sit(root / "data", protocol, "NA", 1, hand="l")
    sit(root / "data", protocol_in(root, DESIGN.replace("How?", "How, then?")), "007", 3, age=None)
    sit(root / "data", protocol, "trial-run", 2, kind="pilot")
    return DataFolder.open(root / "data")


@pytest.fixture(scope="module")
def dataset(folder):
    return read_dataset(folder, folder.sessions("real"), "real")


def test_trials_have_who_where_levels_and_results_but_no_practice(dataset):
    header, rows = dataset.trials()
    assert header[:6] == ["participant", "slot", "station", "arm", "part", "block"]
    assert header[10:16] == ["mode", "response", "expected", "correct", "rt_s", "steps"]
    assert [row[:5] for row in rows] == 8 * [["NA", 1, None, "left", "modes"]] + 8 * [
        ["007", 2, None, "right", "modes"]
    ]
    assert len({row[header.index("protocol_version")] for row in rows}) == 2


def test_analyses_get_the_protocols_order_labels_and_personal_answers(dataset):
    data = dataset.data("modes")
    assert data.participants == ["NA", "007"]
    assert data.levels("mode") == data.levels("response") == ["walk", "run"]
    assert data.label("response", "run") == "Running"
    assert data.scores("correct", ["mode"]).values.tolist() == [[1, 0.25], [1, 0.75]]
    assert data.where({"hand": ["l"]}).participants == ["NA"]
    assert not data.has("remark")


def test_details_and_frames_belong_to_their_row(dataset):
    data = dataset.data("modes").where({"participant": ["007"], "trial": ["3"]})
    (label,) = data.frame.index
    assert data.details(label)[0]["onset_s"] == 3
    assert data.frames(label)["x_m"].tolist() == [0, 3]


def test_a_questionnaire_is_wide_for_analyses_and_long_for_the_file(dataset):
    assert [(row["age"], row["hand"]) for row in dataset.rows["about"]] == [(21, "l"), (None, "r")]
    header, rows = dataset.answers()
    assert [row[header.index("item")] for row in rows] == 2 * ["age", "hand", "remark"]
    assert dataset.free_text["about"] == ["remark"]


def test_kinds_never_mix(folder):
    with pytest.raises(ValueError, match="trial-run is a pilot session"):
        read_dataset(folder, folder.sessions(), "real")
    header, rows = read_dataset(folder, folder.sessions("pilot"), "pilot").trials()
    assert (header[-1], rows[0][-1]) == ("pilot", True)


def test_lost_trials_and_people_with_no_rows_are_stated(tmp_path):
    protocol = protocol_in(tmp_path)
    void = {"event": "void", "part": "modes", "reason": "focus_lost", "action": "drop"}
    shown = {"event": "trial", **trial_event(trials(protocol, 1)[0], True, 1)}
    dataset = Dataset(protocol, "simulated")
    dataset.add({"participant": "a"}, lambda: [void, void | {"part": "warm-up"}, shown])
    dataset.add({"participant": "b"}, list)
    data = dataset.data("modes")
    assert [(one.participant, one.rows) for one in data.left_out] == [("b", None), ("a", 1)]
    assert data.simulated
    assert dataset.voids == {"focus_lost": 1}


@pytest.mark.parametrize(("onsets", "duration_s", "late"), [((0, 5), 4, 2), ((0, 0), 2, 1)])
def test_two_presentations_in_sequence_or_side_by_side(onsets, duration_s, late):
    shown = [
        {"onset_s": onset, "duration_s": 2, "late_frames": 1, "summary": {"error_deg": i}}
        for i, onset in enumerate(onsets)
    ]
    (row,) = trial_rows(
        [{"event": "trial", "levels": {}, "result": {}, "presentations": shown}], {}
    )
    assert (row["first_error_deg"], row["second_error_deg"]) == (0, 1)
    assert (row["duration_s"], row["late_frames"]) == (duration_s, late)


def test_a_questionnaire_about_each_trial_has_a_row_for_each():
    def answer(trial, value):
        about = {"of_part": "runs", "trial": trial, "levels": {"camera": f"c{trial}"}}
        return {"event": "answer", "questionnaire": "q", "item": "ease", "value": value, **about}

    shown = {"event": "trial", "part": "runs", "trial": 2, "attempt": 2, "exposure": 3}
    rows = questionnaire_rows([answer(1, 2), shown, answer(2, 3), answer(2, 5)], {})["q"]
    assert (rows[1]["attempt"], rows[1]["exposure"]) == (2, 3)
    assert [(row["camera"], row["ease"]) for row in rows] == [("c1", 2), ("c2", 5)]
