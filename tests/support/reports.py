"""A small study with scripted answers, recorded without a session, for the analysis to read."""

import csv

from camstudy.participants.recording.recorder import open_session
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.schedule import groups_of, orders, trials
from camstudy.protocols.snapshot import take_snapshot

HOSTILE = '=1+1 <script>document.title="run"</script> 50% & _x_ $y$ \\input{/z} ~^# [1] é 日本'

DESIGN = """\
format: 1
name: small
title: A small study
slots: 4
groups: {arm: [left, right]}
flow:
  - consent: May we?
  - questionnaire: about
    items:
      - {id: age, type: number, prompt: Age?, required: false}
      - {id: hand, type: choice, prompt: Hand?, options: {l: Left, r: Right}}
      - {id: remark, type: text, prompt: Any remark?}
  - &part
    part: modes
    task: identify
    scene: museum
    camera: {kind: gait, mode: $mode}
    until: {time_s: 0.2}
    factors:
      mode: {levels: [walk, run], blocked: williams}
    repeats: 4
    ask: {prompt: How?, options: {walk: Walking, run: Running}, correct: $mode}
  - {<<: *part, part: warm-up, practice: true, repeats: 1, factors: {mode: [walk]}}
"""
ITEM_TYPES = {"age": "number", "hand": "choice", "remark": "text"}
PLAN = """\
analysis:
  - {kind: accuracy, by: mode, published: {source: A paper, rows: [{mode: walk, mean: 0.95}]}}
  - {kind: pairwise, value: correct, within: mode}
"""


def protocol_in(folder, text=DESIGN + PLAN):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "protocol.yaml").write_text(text, encoding="utf-8")
    return load_protocol(folder / "protocol.yaml")


def trial_event(trial, right, order):
    mode = trial.levels["mode"]
    response = mode if right else {"walk": "run", "run": "walk"}[mode]
    shown = {"frames": None, "onset_s": order, "duration_s": 0.2, "n_frames": 12}
    return {
        "step": order,
        "part": trial.part,
        "task": "identify",
        "block": trial.block,
        "trial": trial.trial,
        "attempt": 1,
        "practice": trial.practice,
        "order": trial.trial,
        "exposure": 1,
        "levels": trial.levels,
        "result": {"response": response, "expected": mode, "correct": int(right), "rt_s": 0.5},
        "presentations": [shown | {"late_frames": int(order == 1), "summary": {"steps": 3}}],
    }


def sit(data, protocol, participant, runs_right, kind="real", ending="finished", **answers):
    """Record somebody who names every walk, and this many of the four runs."""
    snapshot = take_snapshot(protocol, {})
    with open_session(data, snapshot, participant, kind) as recorder:
        display = {"width_px": 1920, "height_px": 1080, "refresh_hz": 59.95}
        recorder.append("sitting", versions={"camstudy": "0.1.0"}, display=display)
        recorder.append("consent", step=0, given=ending != "refused")
        if ending == "refused":
            return
        slot = recorder.take_slot()
        recorder.append("design", groups=groups_of(protocol, slot), orders=orders(protocol, slot))
        for item, value in ({"age": 20 + slot, "hand": "r", "remark": None} | answers).items():
            asked = {"item": item, "type": ITEM_TYPES[item], "value": value}
            recorder.append("answer", step=1, questionnaire="about", **asked)
        for order, trial in enumerate(trials(protocol, slot), 1):
            runs_right -= trial.levels["mode"] == "run"
            event = trial_event(trial, trial.levels["mode"] == "walk" or runs_right >= 0, order)
            name = recorder.write_frames(f"{order}", {"x_m": [0.0, float(order)]})
            event["presentations"][0]["frames"] = name
            recorder.append("trial", **event)
        if ending == "finished":
            recorder.append("finished")
        else:
            recorder.append("stopped", reason=ending)


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
