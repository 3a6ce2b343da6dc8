"""Running ``camstudy stats`` in tests."""

import json
import shlex

import pytest

from support import ROOT

OWN = ROOT / "tests" / "data" / "stats"
RECONSTRUCTED = ROOT / "tests" / "data" / "reconstructed"


def stats(cli, kind, path, options=""):
    """The JSON of a run that must succeed."""
    done = cli("stats", kind, path, *shlex.split(options), "--json")
    assert done.code == 0, done.err
    return json.loads(done.out)


def rows(result, table):
    return result["tables"][table]["rows"]


def one(found, **levels):
    """The only row with these levels."""
    (row,) = (row for row in found if levels.items() <= row.items())
    return row


def agree(row, expected, rel, near_zero=0.0):
    assert expected
    assert {name: row[name] for name in expected} == pytest.approx(expected, rel=rel, abs=near_zero)


def table_file(folder, header, lines):
    """A CSV file of these rows."""
    path = folder / "table.csv"
    text = "\n".join(",".join("" if x is None else str(x) for x in line) for line in lines)
    path.write_text(f"{header}\n{text}\n", encoding="utf-8")
    return path
