import errno
import json
import os

import numpy as np
import pytest

from camstudy.core.errors import UserError
from camstudy.participants.journals.journal import append_line, encode, read_journal, set_aside

EVENTS = [
    {"event": "answer", "time": f"t{n}", "questionnaire": "q", "item": "i", "value": value}
    for n, value in enumerate(["é\u2028漢\x85\r\n", 0.1 + 0.2, {"a": [1, None]}])
]
WHOLE = b"".join(map(encode, EVENTS))


def read(tmp_path, data):
    (tmp_path / "journal.jsonl").write_bytes(data)
    return read_journal(tmp_path / "journal.jsonl")


def test_a_cut_at_any_byte_keeps_the_lines_before_it_and_lets_the_journal_grow(tmp_path):
    for size in range(len(WHOLE) + 1):
        journal = read(tmp_path, WHOLE[:size])
        kept = WHOLE[: size + 1].count(b"\n")
        assert journal.whole() == EVENTS[:kept]
        assert bool(journal.notes()) == (b"\n" not in (b"\n" + WHOLE)[size : size + 2])
        set_aside(journal)
        append_line(journal.path, b"".join(map(encode, EVENTS[kept:])), sync=False)
        assert journal.path.read_bytes() == WHOLE


def test_a_torn_line_is_reported_and_kept_in_a_file_of_its_own(tmp_path):
    journal = read(tmp_path, WHOLE + b'{"event":"tri')
    assert "journal.jsonl:4: the last line was cut short" in journal.notes()[0]
    set_aside(journal)
    assert (tmp_path / "journal.torn-4.txt").read_bytes() == b'{"event":"tri'


@pytest.mark.parametrize("tail", [b"\0" * 500, b"\0" * 20 + b'ial"}\n'])
def test_zeros_left_by_a_power_cut_are_a_torn_line(tmp_path, tail):
    journal = read(tmp_path, WHOLE + tail)
    assert (journal.whole(), journal.torn) == (EVENTS, tail)


@pytest.mark.parametrize(
    "line",
    [b'{"event":"tri', b"[1]", b'{"time":"t"}', b'{"event":"slot","slot":"3"}', b'"\xe9"', WHOLE],
)
@pytest.mark.parametrize("after", [b"", b'{"event":"finished"}\n'])
def test_damage_is_an_error_that_names_the_line(tmp_path, line, after):
    with pytest.raises(UserError, match=r"journal.jsonl:4: this line is damaged"):
        read(tmp_path, WHOLE + line + b"\n" + after).whole()


def test_events_run_together_are_damage_and_not_one_torn_line(tmp_path):
    with pytest.raises(UserError, match="jsonl:1"):
        read(tmp_path, WHOLE.replace(b"}\n", b"}")).whole()


@pytest.mark.parametrize(
    "saved", [b"\xef\xbb\xbf" + WHOLE, WHOLE.replace(b"\n", b"\r\n"), WHOLE.replace(b"\n", b"\n\n")]
)
def test_an_editor_does_not_change_what_is_read(tmp_path, saved):
    assert read(tmp_path, saved).whole() == EVENTS


def test_lines_are_strict_json_whatever_a_task_gives():
    line = encode({"event": "x", "a": np.float32(0.5), "b": (np.nan, np.arange(2)), "c": "\udc80"})
    assert json.loads(line.decode()) == {"event": "x", "a": 0.5, "b": [None, [0, 1]], "c": "\udc80"}


def test_any_number_and_any_text_are_read_back_exactly(tmp_path):
    numbers = np.random.default_rng(1).integers(0, 0x7FF << 52, 5000).view(float).tolist()
    events = [{"event": "x", "v": [*numbers, 5e-324, 2**70]}, {"event": "x", "v": "\udc80"}]
    assert read(tmp_path, b"".join(map(encode, events))).whole() == events


def test_a_write_that_fails_half_way_leaves_the_journal_as_it_was(tmp_path, monkeypatch):
    path, write = read(tmp_path, WHOLE).path, os.write

    def half(handle, data):
        if len(data) < 10:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(handle, data[:-5])

    monkeypatch.setattr(os, "write", half)
    with pytest.raises(OSError, match="No space"):
        append_line(path, encode({"event": "finished"}))
    assert path.read_bytes() == WHOLE


def test_a_line_is_synced_before_append_returns(tmp_path, monkeypatch):
    path, synced = read(tmp_path, WHOLE).path, []
    monkeypatch.setattr(os, "fsync", lambda handle: synced.append(os.fstat(handle).st_size))
    append_line(path, b"{}\n")
    assert synced == [len(WHOLE) + 3]
