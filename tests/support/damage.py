"""What sync services, git and people do to data folders."""

import shutil

from camstudy.participants.recording.recorder import open_session
from camstudy.protocols.schedule import trials

CONFLICTED = "journal (conflicted copy).jsonl"


def record(data, snapshot, participant, count=None, resume=False):
    """Record a session, or `count` more trials, with frames named as a real session's are."""
    with open_session(data, snapshot, participant, "real", resume=resume) as recorder:
        recorder.append("sitting", resumed=resume)
        todo = trials(snapshot.protocol, recorder.take_slot())
        todo = todo[sum(event["event"] == "trial" for event in recorder.events) :]
        secret = f"words of {recorder.events[0]['uid']}"
        for trial in todo[:count]:
            begun = [e for e in recorder.events if e["event"] == "trial_started"]
            attempt = 1 + sum(event["step"] == trial.trial for event in begun)
            place = {"step": trial.trial, "part": "modes", "trial": trial.trial, "attempt": attempt}
            recorder.append("trial_started", **place)
            columns = {"t_s": [0.0, 0.1], "who": [secret, str(recorder.events[-1]["time"])]}
            shown = [{"frames": recorder.write_frames(f"{trial.trial:05d}-{attempt}-1", columns)}]
            result = {"response": "walk", "correct": 1, "rt_s": 0.5, "note": secret}
            recorder.append(
                "trial", **place, levels=trial.levels, result=result, presentations=shown
            )
        if count is None:
            recorder.append("finished")
    return recorder.path


def cut(session, keep=2):
    """Leave only the first lines of a session's journal."""
    journal = session / "journal.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:keep]))


def conflict(session):
    """Leave the journal's start in its place, and the whole in a conflicted copy."""
    shutil.copy(session / "journal.jsonl", session / CONFLICTED)
    cut(session)


def spoil(file):
    """Overwrite some bytes near the start of a file's content."""
    content = bytearray(file.read_bytes())
    content[30:38] = b'"\xff' * 4
    file.write_bytes(content)


def spoil_line(session):
    """Make the third line of a journal unreadable."""
    lines = (session / "journal.jsonl").read_bytes().splitlines(keepends=True)
    lines[2:3] = [b"?" + line for line in lines[2:3]]
    (session / "journal.jsonl").write_bytes(b"".join(lines))


def to_crlf(folder):
    """Change the line ends of every text file, as a clone with `core.autocrlf=true` does."""
    for file in folder.rglob("*"):
        if file.is_file() and b"\0" not in (content := file.read_bytes()):
            file.write_bytes(content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
