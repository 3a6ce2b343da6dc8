import csv
import hashlib
import io
import shutil
from collections import Counter
from itertools import groupby, pairwise, permutations

import pytest

from camstudy.core.errors import UserError
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.schedule import cycle, orders, trials
from support import ROOT
from support.sessions import write_protocol

PINNED = ROOT / "tests" / "data" / "schedules"


def part(rest, name="p"):
    return f"- {{part: {name}, task: identify, scene: museum, {rest}}}\n"


def load(tmp_path, flow, head=""):
    return load_protocol(write_protocol(tmp_path, flow, head))


def sequence(protocol, slot, name):
    return [trial.levels[name] for trial in trials(protocol, slot)]


@pytest.mark.parametrize("n", range(2, 9))
@pytest.mark.parametrize("what", ["blocks", "trials", "parts"])
def test_williams_balances_position_and_carry_over(tmp_path, n, what):
    levels = list(range(n))
    flows = {
        "blocks": part(f"factors: {{a: {{levels: {levels}, blocked: williams}}}}"),
        "trials": part(f"factors: {{a: {levels}}}, order: williams"),
        "parts": "- order: williams\n  of:\n"
        + "".join("  " + part(f"factors: {{a: [{i}]}}", f"p{i}") for i in levels),
    }
    protocol = load(tmp_path, flows[what])
    each = 2 if n % 2 else 1
    assert cycle(protocol) == n * each
    rows = [sequence(protocol, slot, "a") for slot in range(1, n * each + 1)]
    positions = Counter(place for row in rows for place in enumerate(row))
    assert positions == {(i, j): each for i in levels for j in levels}
    assert Counter(p for row in rows for p in pairwise(row)) == dict.fromkeys(
        permutations(levels, 2), each
    )


def test_each_repeat_runs_through_every_condition(tmp_path):
    protocol = load(
        tmp_path, part("factors: {a: [x, y, z], b: [1, 2]}, repeats: 4, order: shuffled")
    )
    shown = [(t.levels["a"], t.levels["b"]) for t in trials(protocol, 1)]
    runs = [tuple(shown[i : i + 6]) for i in range(0, 24, 6)]
    assert all(len(set(run)) == 6 for run in runs) and len(set(runs)) > 1
    assert trials(protocol, 1) != trials(protocol, 2)


def test_groups_are_crossed_with_orders(tmp_path):
    blocked = "factors: {a: {levels: [x, y], blocked: williams}}"
    protocol = load(tmp_path, part(blocked) + part(blocked, "q"), "groups: {arm: [l, r]}\n")
    dealt = [tuple(orders(protocol, slot).values()) for slot in range(1, 9)]
    assert cycle(protocol) == 4 and len(set(dealt)) == 8
    for column in (1, 2):
        assert len({(row[0], row[column]) for row in dealt[:4]}) == 4


def test_a_step_can_be_for_one_group(tmp_path):
    protocol = load(tmp_path, part("only: {arm: l}") + part("", "q"), "groups: {arm: [l, r]}\n")
    assert [[t.part for t in trials(protocol, slot)] for slot in (1, 2)] == [["p", "q"], ["q"]]


def test_permutations_give_every_distinct_order_then_the_last_trial(tmp_path):
    protocol = load(
        tmp_path, part("factors: {c: [r, a]}, repeats: 2, order: permutations, then: [{c: m}]")
    )
    rows = {"".join(sequence(protocol, slot, "c")) for slot in range(1, 7)}
    assert rows == {"".join(order) + "m" for order in permutations("rraa")}


def test_exclusion_rules(tmp_path):
    protocol = load(
        tmp_path,
        part("factors: {a: [1, 2, 3], b: [1, 2, 3]}, exclude: [{a: $b}, {a: 1, b: [2, 3]}]"),
    )
    shown = sorted((t.levels["a"], t.levels["b"]) for t in trials(protocol, 1))
    assert shown == [(2, 1), (2, 3), (3, 1), (3, 2)]


def test_pairs_come_in_both_orders_equally_often(tmp_path):
    protocol = load(tmp_path, part("factors: {c: {levels: [x, y, z], paired: true}}, repeats: 3"))
    shown = Counter((t.levels["first"], t.levels["second"]) for t in trials(protocol, 1))
    assert shown == dict.fromkeys(permutations("xyz", 2), 3)


@pytest.mark.parametrize("limit", [1, 2])
def test_no_level_runs_past_its_limit(tmp_path, limit):
    factors = f"factors: {{a: [x, y], b: {list(range(12))}}}, repeats: 3, max_run: {{a: {limit}}}"
    protocol = load(tmp_path, part(factors))
    for slot in range(1, 20):
        levels = sequence(protocol, slot, "a")
        assert len(levels) == 72
        assert max(len(list(run)) for _, run in groupby(levels)) == limit


def test_an_impossible_limit_is_a_mistake(tmp_path):
    factors = "factors: {a: [x, y], b: [1, 2, 3]}, exclude: [{a: y, b: [1, 2]}], max_run: {a: 1}"
    with pytest.raises(UserError, match=r"max_run: no order"):
        trials(load(tmp_path, part(factors)), 1)


@pytest.mark.parametrize("name", ["design", "everything"])
def test_pinned_schedules_never_change(cli, tmp_path, name):
    """These were written by the first release. A difference breaks every running study."""
    protocol = shutil.copy(PINNED / f"{name}.yaml", tmp_path)
    shutil.copy(ROOT / "tests/data/format-1/freeze.jsonl", tmp_path / f"{name}.freeze.jsonl")
    pinned = (PINNED / f"{name}.csv").read_text("utf-8")
    assert cli("plan", protocol, "--csv", "--slots", 4).out == pinned


def test_pinned_trial_seeds_never_change():
    digest = hashlib.sha256(b"4\x1f1\x1fmodes\x1fseeds\x1f0").digest()
    first = trials(load_protocol(PINNED / "design.yaml"), 1)[0]
    assert first.seed == int.from_bytes(digest[:8], "big") % 2**31


def test_plan_has_a_row_for_each_trial(cli):
    rows = list(csv.DictReader(io.StringIO(cli("plan", PINNED / "design.yaml", "--csv").out)))
    assert list(rows[0]) == ["slot", "part", "block", "trial", "sf", "mode", "ratio"]
    assert len(rows) == 12 * 108
    assert "Slot 2; modes.sf: 3, 2, 1" in cli("plan", PINNED / "design.yaml", "--slots", 2).out
