"""Samples, attention checks and mixed orders, counted from the schedules alone."""

import hashlib
from collections import Counter
from itertools import pairwise

import pytest

from camstudy.core.errors import UserError
from camstudy.protocols.loader import load_protocol
from camstudy.protocols.schedule import trials
from camstudy.protocols.schedule_table import schedule_header, schedule_rows
from support.sessions import write_protocol


def load(folder, more, clips=4, methods="ours, a, b, c", how="paired: true", head=""):
    flow = f"""
    - part: pairs
      task: choose
      scene: museum
      factors:
        clip: {[f"s{i}" for i in range(clips)]}
        method: {{levels: [{methods}], {how}}}
    """
    flow += "".join(f"  {line}\n    " for line in more.splitlines())
    return load_protocol(write_protocol(folder, flow, head))


def hands(protocol, slots):
    return [[t.levels for t in trials(protocol, slot)] for slot in range(1, slots + 1)]


def spread(values, every):
    counts = Counter(values)
    return max(counts[one] for one in every) - min(counts[one] for one in every)


def ordered(cell):
    return cell["clip"], cell["first"], cell["second"]


def unordered(cell):
    return cell["clip"], cell["pair"]


@pytest.mark.parametrize(
    ("clips", "methods", "size", "slots"),
    [(4, "ours, a, b, c", 12, 6), (20, "a, b, c, d, e, f", 40, 16), (5, "a, b, c", 7, 32)],
)
def test_a_sample_is_even_at_every_slot_and_within_each_person(
    tmp_path, clips, methods, size, slots
):
    protocol = load(tmp_path, f"sample: {size}", clips, methods)
    crossing, so_far = protocol.crossings["pairs"], []
    for hand in hands(protocol, slots):
        so_far += hand
        for key in (ordered, unordered):
            assert spread(map(key, so_far), set(map(key, crossing.crossed))) <= 1
        assert len(set(map(unordered, hand))) == len(hand) == size
        for column in ("clip", "pair"):
            assert spread((c[column] for c in hand), crossing.levels[column]) <= 1
        left, right = (Counter(cell[side] for cell in hand) for side in ("first", "second"))
        assert spread((left + right).elements(), crossing.levels["method"]) <= 1
        assert max(abs(left[one] - right[one]) for one in left + right) <= 2


def test_a_sample_is_pinned_and_does_not_depend_on_the_planned_slots(tmp_path):
    few, many = (load(tmp_path, "sample: 5", 3, head=f"slots: {n}\n") for n in (2, 500))
    late = trials(many, 7)
    assert late == trials(few, 7)
    assert ", ".join(" ".join(ordered(t.levels)) for t in late) == (
        "s0 c b, s2 c a, s0 b ours, s1 a ours, s1 ours c"
    )
    assert hands(load(tmp_path, "sample: 5", 3, head="seed: 2\n"), 3) != hands(few, 3)


@pytest.mark.parametrize(("clips", "pinned"), [(8, "ca9e75e147bf"), (150, "72553063e4e7")])
def test_long_passes_are_pinned(tmp_path, clips, pinned):
    """The search for even hands has limits that only a large design meets."""
    dealt = hands(load(tmp_path, "sample: 18", clips), 60)
    assert hashlib.sha256(repr(dealt).encode()).hexdigest()[:12] == pinned


def test_a_pair_returns_only_once_all_have_come_and_then_in_the_other_order(tmp_path):
    for hand in hands(load(tmp_path, "sample: 8", 2, "a, b, c"), 3):
        assert len(set(map(unordered, hand))) == 6
        assert len(set(map(ordered, hand))) == 8


def test_against_keeps_one_methods_pairs_and_exclusions_are_dealt_evenly(tmp_path):
    more = "sample: 4\nexclude: [{clip: s0, first: a}]"
    protocol = load(tmp_path, more, 2, how="paired: true, against: b")
    seen = Counter(ordered(cell) for hand in hands(protocol, 11) for cell in hand)
    assert len(seen) == 11
    assert set(seen.values()) == {4}
    assert all("b" in cell for cell in seen)


def test_each_group_is_dealt_the_whole_design(tmp_path):
    protocol = load(tmp_path, "sample: 4", 2, "a, b, c", head="groups: {room: [dark, lit]}\n")
    dealt = hands(protocol, 6)
    for own in (dealt[::2], dealt[1::2]):
        assert len({ordered(cell) for hand in own for cell in hand}) == 12


CHECKS = """sample: 12
checks:
  - {clip: s0, first: ours, second: broken, correct: ours}
  - {clip: other, first: broken, second: ours, correct: ours}"""


def test_checks_fall_apart_from_each_other_and_are_no_levels(tmp_path):
    protocol, places = load(tmp_path, CHECKS), set()
    assert schedule_header(protocol)[-1] == "check"
    assert "broken" not in protocol.crossings["pairs"].levels["method"]
    for slot in range(1, 13):
        rows = schedule_rows(protocol, slot)
        early, late = (row[3] for row in rows if row[-1])
        assert len(rows) == 14
        assert 1 < early <= 7 < late
        assert all(("broken" in row) == row[-1] for row in rows)
        places.add(early)
    assert len(places) > 2


def test_a_factor_called_check_keeps_its_column(tmp_path):
    protocol = load(tmp_path, "  check: [1, 2]\nsample: 3")
    assert schedule_header(protocol)[-2:] == ["check", "attention_check"]


@pytest.mark.parametrize(("more", "longest"), [("", 4), ("\nmax_run: {first: 3}", 3)])
def test_a_mixed_order_does_not_alternate(tmp_path, more, longest):
    protocol = load(tmp_path, f"repeats: 20\norder: mixed{more}", 1, "a, b")
    orders = ["".join(cell["first"] for cell in hand) for hand in hands(protocol, 10)]
    assert all(order.count("a") == 20 for order in orders)
    same = [a == b for order in orders for a, b in list(pairwise(order))[::2]]
    assert 0.3 < sum(same) / len(same) < 0.6
    assert any("a" * longest in order for order in orders)
    assert not more or not any("aaaa" in order or "bbbb" in order for order in orders)


@pytest.mark.parametrize("methods", ["a, b", "a, b, c", "a, b, c, d, e, f"])
def test_levels_shown_together_take_each_place_equally(tmp_path, methods):
    protocol = load(tmp_path, "", 6, methods, "together: true")
    dealt, levels = hands(protocol, 6), methods.split(", ")
    for place in protocol.parts["pairs"].places:
        assert spread((cell[place] for cell in dealt[0]), levels) == 0
        assert spread((c[place] for hand in dealt for c in hand if c["clip"] == "s0"), levels) == 0


@pytest.mark.parametrize(
    ("more", "how", "said"),
    [
        ("sample: 0", "paired: true", "sample"),
        ("sample: 3\norder: williams", "paired: true", "same conditions"),
        ("", "paired: true, against: our", "`ours`"),
        ("", "against: ours", "paired: true"),
        ("", "paired: true, together: true", "`levels` alone"),
        ("checks: [{first: a, second: b, correct: a}]", "paired: true", "clip, first, second"),
        ("checks: [{clip: [1], first: a, second: b}]", "paired: true", "a level must be"),
        (CHECKS + "\npractice: true", "paired: true", "practice cannot"),
    ],
)
def test_mistakes_are_named(tmp_path, more, how, said):
    with pytest.raises(UserError, match=said):
        load(tmp_path, more, how=how)
