"""Small studies and their records, written through the recorder with nothing shown."""

from camstudy.participants.recording.recorder import open_session
from camstudy.participants.storage.folder import DataFolder
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.schedule import groups_of, orders, trials
from camstudy.protocols.snapshot import take_snapshot

PROTOCOL = """\
format: 1
name: small
slots: {slots}
flow:
  - consent: Will you take part?
  - part: modes
    task: identify
    scene: museum
    camera: {{kind: gait, mode: $mode, speed_factor: $sf}}
    until: {{time_s: 0.2}}
    factors:
      sf: {{levels: [1, 2], blocked: williams}}
      mode: [walk, run]
    order: shuffled
    ask: {{prompt: "How?", options: {{walk: Walking, run: Running}}, correct: $mode}}
  - questionnaire: about
    items:
      - {{id: fun, type: likert, prompt: Was it fun?, points: 3, labels: ["No", "Yes"]}}
      - {{id: note, type: text, prompt: Anything else?}}
analysis:
  - {{kind: accuracy, part: modes, by: [sf]}}
"""
DISPLAY = {"width_px": 1920, "height_px": 1080, "refresh_hz": 59.95}


def study(folder, more="", slots=4, name="protocol.yaml"):
    """Write the small protocol with more lines at its end, and give its snapshot."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(PROTOCOL.format(slots=slots) + more, encoding="utf-8")
    return snapshot_of(folder / name)


def snapshot_of(path):
    return take_snapshot(load_protocol(path), {})


def sit(data, snapshot, participant, kind="real", *, count=None, end="finished", **how):
    """Record a session, or `count` more trials of it. Gives its recorder, closed."""
    options = {key: how.pop(key) for key in ("station", "resume", "slot") if key in how}
    with open_session(data, snapshot, participant, kind, **options) as recorder:
        recorder.append("sitting", resumed=False, display=how.pop("display", DISPLAY))
        recorder.append("consent", step=0, given=end != "refused")
        if end != "refused":
            slot, protocol = recorder.take_slot(), snapshot.protocol
            recorder.append(
                "design", groups=groups_of(protocol, slot), orders=orders(protocol, slot)
            )
            done = sum(event["event"] == "trial" for event in recorder.events)
            note = how.pop("note", f"words of {participant}")
            for trial in trials(protocol, slot)[done:][:count]:
                answer(recorder, trial, **how)
        if end == "finished":
            asked = {"step": 5, "questionnaire": "about", "rt_s": 1.0}
            recorder.append("answer", **asked, item="fun", type="likert", value=1 + slot % 3)
            recorder.append("answer", **asked, item="note", type="text", value=note)
            recorder.append("finished")
        elif end:
            recorder.append("stopped", reason=end)
    return recorder


def answer(recorder, trial, right=None, rt_s=0.6, late=0):
    """Record one trial. By default the answers differ between slots."""
    place = {"step": trial.trial, "part": trial.part, "block": trial.block, "trial": trial.trial}
    recorder.append("trial_started", **place, attempt=1)
    frames = recorder.write_frames(f"{trial.part}-{trial.trial}", {"t_s": [0.0, 0.1]})
    expected = trial.levels["mode"]
    correct = trial.seed % 3 > 0 if right is None else right
    response = expected if correct else {"walk": "run", "run": "walk"}[expected]
    recorder.append(
        "trial",
        **place,
        task="identify",
        attempt=1,
        practice=False,
        order=trial.trial,
        exposure=1,
        levels=trial.levels,
        result={"response": response, "expected": expected, "correct": int(correct), "rt_s": rt_s},
        presentations=[{"frames": frames, "n_frames": 10, "late_frames": late, "duration_s": 0.2}],
    )


def states(data, kind=None):
    """Each participant's state and slot."""
    return {s.participant: (s.state, s.slot) for s in DataFolder.open(data).sessions(kind)}


def contents(folder):
    """Every file's bytes, by its name within the folder. Locks are no part of a record."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files if p.suffix != ".lock"}


def holding(folder, text):
    """The files under a folder that hold this text."""
    return [name for name, content in contents(folder).items() if text.encode() in content]
