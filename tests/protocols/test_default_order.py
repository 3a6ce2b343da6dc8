"""The orders and groups that a protocol gets when it says little, counted from the schedules."""

from collections import Counter
from itertools import pairwise

import pytest

from camstudy.protocols.loader import load_protocol
from camstudy.protocols.schedule import cycle, first_slots, groups_of, orders, trials
from support.sessions import write_protocol

RATE = "task: rate, ask: {items: [{id: fun, prompt: Fun}]}"
PAIRS = "factors: {speed: [1, 2], clip: {levels: [sway, glide], paired: true}}, repeats: 25"


def load(folder, rest, head=""):
    return load_protocol(write_protocol(folder, f"- {{part: p, scene: museum, {rest}}}\n", head))


@pytest.mark.parametrize("n", [2, 3, 4, 6])
@pytest.mark.parametrize("repeats", [1, 2])
def test_a_few_conditions_come_equally_often_in_each_place(tmp_path, n, repeats):
    protocol = load(tmp_path, f"{RATE}, factors: {{a: {list(range(n))}}}, repeats: {repeats}")
    rows = [[t.levels["a"] for t in trials(protocol, slot)] for slot in range(1, 13)]
    places = Counter(place for row in rows for place in enumerate(row))
    assert len(places) == n * n * repeats and set(places.values()) == {12 // n}


def test_check_counts_the_default_orders(tmp_path, cli):
    flow = "- {part: walk, task: explore, scene: course, camera: free, until: {time_s: 1},\n"
    flow += "   factors: {vignette: [0, 0.6]}, view: {vignette: $vignette}}"
    out = cli("check", write_protocol(tmp_path, flow)).out
    assert "walk: 2 orders, each in 6 slots" in out and "no warnings" in out


def guessed(protocol):
    """The share of answers found by naming the side that has come less in each run of four."""
    hits = []
    for slot in range(1, 101):
        sides = [t.levels["first"] == "sway" for t in trials(protocol, slot)]
        for i, side in enumerate(sides):
            before = sides[i - i % 4 : i]
            lead = 2 * sum(before) - len(before)
            hits.append((lead < 0) == side if lead else 0.5)
    return sum(hits) / len(hits)


def test_earlier_answers_do_not_give_the_next_away(tmp_path):
    scored = f"task: choose, {PAIRS}, ask: {{prompt: Which, ranking: [sway, glide]}}"
    assert guessed(load(tmp_path, scored)) == pytest.approx(0.5, abs=0.015)
    assert guessed(load(tmp_path, f"{scored}, order: shuffled")) == pytest.approx(0.71, abs=0.015)


@pytest.mark.parametrize(
    ("rest", "order"),
    [
        ("task: identify, factors: {a: [1, 2]}, repeats: 2", "mixed"),
        ("task: mine, factors: {a: [1, 2]}, repeats: 2, max_run: {a: 2}", "mixed"),
        ("task: rate, ask: {items: [{correct: $a}]}, factors: {a: [1, 2]}, repeats: 2", "mixed"),
        ("task: identify, factors: {a: [1, 2]}", "williams"),
        (
            f"{RATE}, factors: {{a: [1, 2, 3], b: {{levels: [1, 2, 3], blocked: fixed}}}}",
            "williams",
        ),
        (f"{RATE}, factors: {{a: [1, 2, 3, 4, 5, 6, 7]}}", "shuffled"),
        (f"{RATE}, factors: {{a: [1, 2]}}, repeats: 7", "shuffled"),
        (f"{RATE}, factors: {{a: [1, 2, 3]}}, sample: 2", "shuffled"),
        (f"{RATE}, factors: {{a: [1, 2]}}, max_run: {{a: 1}}", "shuffled"),
        (f"{RATE}, factors: {{a: [1, 2]}}, practice: true", "shuffled"),
    ],
)
def test_the_rule_is_pinned(tmp_path, rest, order):
    assert load(tmp_path, rest).crossings["p"].order == order


def randomised(folder, head=""):
    head = f"groups: {{arm: [l, m, r]}}\nallocation: random\n{head}"
    return load(folder, f"{RATE}, factors: {{a: [x, y, z, w]}}", head)


def arms(protocol, slots):
    return "".join(groups_of(protocol, slot)["arm"] for slot in range(1, slots + 1))


def test_random_allocation_balances_groups_and_their_orders(tmp_path):
    protocol = randomised(tmp_path)
    dealt = arms(protocol, 600)
    assert all(sorted(dealt[i : i + 6]) == list("llmmrr") for i in range(0, 600, 6))
    assert max(Counter(pairwise(dealt)).values()) < 0.16 * 600
    assert cycle(protocol) == 12
    assert len({tuple(orders(protocol, slot).values()) for slot in range(1, 13)}) == 12
    assert sorted(dealt[slot - 1] for slot in first_slots(protocol)) == list("lmr")


def test_random_allocation_is_pinned_and_depends_on_the_seed_alone(tmp_path):
    dealt = arms(randomised(tmp_path), 18)
    assert dealt == arms(randomised(tmp_path, "slots: 500\n"), 18) == "lrrmlmllrrmmrmlmrl"
    assert dealt != arms(randomised(tmp_path, "seed: 2\n"), 18)
