"""A plan that 0.1.0 froze gives a whole report, which says where it departs from that plan."""

import csv
import html
import json
import shutil

import pytest

import camstudy
from camstudy.analysis.plan import prepare_all
from camstudy.protocols.loader import load_protocol
from support import ROOT
from support.sessions import write_protocol

KEPT = ROOT / "tests/data/frozen-by-0.1.0"
DEPARTS = "departs from the frozen plan."


def analysed(folder, change=lambda data: None):
    data = shutil.copytree(KEPT, folder / "data")
    change(data)
    report = camstudy.analyze(data, folder / "out", warn=lambda _: None)
    return html.unescape(report.read_text("utf-8"))


def p_in(folder, name):
    with (folder / "out/tables" / f"{name}-tests.csv").open(encoding="utf-8-sig") as file:
        return float(next(csv.DictReader(file))["p"])


def test_each_departure_is_named(tmp_path):
    text = analysed(tmp_path)
    assert "frozen with camstudy 0.1.0" in text
    assert f"“Pooled” {DEPARTS} It allows for the sampling of distance" in text
    assert f"“Ranked” {DEPARTS} The plan asks for a signed-rank test" in text
    assert f"“One scene” {DEPARTS} It has `exact: true`, where the plan had `exact: false`" in text
    assert f"“Each scene” {DEPARTS}" not in text
    assert f"“Modelled” {DEPARTS} It allows" not in text
    assert "Not run" not in text
    assert p_in(tmp_path, "02-wilcoxon") == p_in(tmp_path, "01-pairwise")
    assert "using a paired t-test" in text.split("Ranked. We compared")[1][:100]


def test_a_freeze_that_a_later_release_first_stored(tmp_path):
    def store_anew(data):
        (path,) = data.glob("protocols/*/version.json")
        manifest = json.loads(path.read_text("utf-8"))
        manifest["resolved"]["camstudy"] = camstudy.__version__
        manifest["resolved"]["analysis"][0]["random"] = ["distance"]
        manifest["resolved"]["analysis"][2]["exact"] = True
        path.write_text(json.dumps(manifest), "utf-8")

    text = analysed(tmp_path, store_anew)
    assert f"“Pooled” {DEPARTS} It allows" in text
    assert f"“One scene” {DEPARTS} It has `exact: true`" in text


def test_a_freeze_with_no_data_folder_is_compared_with_the_defaults_that_it_had(cli, tmp_path):
    flow = """\
    - part: pairs
      task: choose
      scene: {kind: ball, distance_m: $distance}
      camera: {kind: bob, amplitude: $shake}
      until: {time_s: 0.05}
      factors:
        distance: {levels: [8, 10], random: true}
        shake: {levels: [0, 1], paired: true}
      ask: {prompt: "Which shook?", ranking: [1, 0]}
    """
    plan = """\
    analysis:
      - {kind: scaling, title: Scale, order_term: false}
      - {kind: psychometric, title: Curve, level: distance}
      - {kind: wilcoxon, value: correct, chance: 0.5, random: []}
    """
    path, data = write_protocol(tmp_path, flow, plan), tmp_path / "data"
    assert cli("freeze", path).code == 0
    record = tmp_path / "protocol.freeze.jsonl"
    entry = json.loads(record.read_text("utf-8")) | {"camstudy": "0.1.0"}
    record.write_text(json.dumps(entry) + "\n", "utf-8")
    assert cli("simulate", path, "--participants", 2, "--data", data).code == 0
    report = camstudy.analyze(data, tmp_path / "out", warn=lambda _: None)
    text = html.unescape(report.read_text("utf-8"))
    scale, curve = (text.split(f"“{x}” {DEPARTS}")[1].split("</p>")[0] for x in ("Scale", "Curve"))
    assert "default for `resamples`, where the plan had `resamples: 1000`" in scale
    assert "`correction: bonferroni`, which the plan did not provide for" in scale
    assert "sampling of distance" not in scale
    assert "order_term" not in scale
    assert "default for `guess`, where the plan had `guess: 0`" in curve


def test_a_plan_that_was_never_frozen_departs_from_nothing(tmp_path):
    text = analysed(tmp_path, lambda data: (data / "freeze.jsonl").unlink())
    assert DEPARTS not in text
    assert "`pairwise` was run in its place" in text


def test_check_only_warns_of_a_plan_that_is_already_frozen(cli, tmp_path):
    (stored,) = KEPT.glob("protocols/*/files/protocol.yaml")
    path = shutil.copy(stored, tmp_path)
    assert cli("check", path).code
    shutil.copy(KEPT / "freeze.jsonl", tmp_path / "protocol.freeze.jsonl")
    done = cli("check", path)
    assert done.code == 0
    assert "report will run `pairwise`" in " ".join(done.err.split())


def test_a_replaced_analysis_is_called_by_the_kind_that_was_planned(tmp_path):
    (stored,) = KEPT.glob("protocols/*/files/protocol.yaml")
    path = tmp_path / "protocol.yaml"
    path.write_text(stored.read_text("utf-8").replace("title: Ranked, ", ""), "utf-8")
    assert prepare_all(load_protocol(path))[1].title == "Wilcoxon in clips"


def test_an_exploratory_plan_is_refused(tmp_path):
    (plan := tmp_path / "more.yaml").write_text(
        "[{kind: friedman, value: comfort, within: camera}]"
    )
    with pytest.raises(camstudy.UserError, match="cannot allow for the random factor"):
        camstudy.analyze(shutil.copytree(KEPT, tmp_path / "data"), tmp_path / "out", plan=plan)
