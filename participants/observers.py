"""Simulated observers. They do what the protocol declares, and are no evidence about people."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any, NamedTuple

from camstudy.core.stream import Stream
from camstudy.protocols.behaviour import Behaviour, Simulate
from camstudy.protocols.factors import Factor, text_of
from camstudy.protocols.items import (
    TICKED_BESIDE,
    TIE,
    AnyItem,
    Choice,
    ChoiceOrTie,
    Likert,
    Number,
    Rank,
    Slider,
    ticks_several,
)
from camstudy.protocols.parts import PAIR_COLUMNS

RT_SPREAD = 0.3
"""SD of the logarithm of one person's response times."""
JOD_SD = 1 / NormalDist().inv_cdf(0.75)
"""SD, in JOD, of the difference between two impressions."""
Numeric = Likert | Slider | Number
Assumed = Mapping[str, Mapping[str, float]]
"""By part or questionnaire: values for keys of `simulate` that it does not declare."""
COMMENT = "Simulated answer."
AT_EASE = Simulate(ratings=-1e9, noise=0, spread=0)
"""How every observer behaves outside parts and questionnaires: it never feels sick."""
WILLING = Simulate(bias={"no": 0})
"""How every observer takes the offer of some last questions."""


@dataclass(frozen=True)
class Situation:
    """The place in a session where a question is asked, and the behaviour declared for it."""

    source: str
    """The part or questionnaire."""
    occasion: object
    """Distinguishes this time of asking from others in the same part or questionnaire."""
    declared: Simulate
    levels: Mapping[str, Any]
    above_threshold: float | None = None
    """With a staircase: the level minus the declared threshold, as a fraction of the range."""
    check: bool = False
    """Whether the right answers here test attention, and are plain to anybody who looks."""
    right: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """In an attention check: the values that pass it, by column."""
    elapsed_s: float = 0.0
    """For a question during a trial: how long the motion has run."""
    factors: Mapping[str, Factor] = field(default_factory=dict)
    """The factors of the part that the question belongs to."""

    def cell(self) -> tuple[list[str], list[str]]:
        """The levels that make up the condition, and those of the random factors."""
        condition, sampled = [], []
        for column, level in sorted(self.levels.items()):
            factor = self.factors.get(column.partition(".")[0])
            if factor and factor.random:
                if column in self.factors:
                    sampled.append(f"{column}={text_of(level)}")
            elif not factor or factor.levels:
                condition.append(f"{column}={text_of(level)}")
        return condition, sampled


class Reply(NamedTuple):
    """An answer, and how long it took."""

    value: Any
    rt_s: float


class Observer:
    """One simulated person. A reply depends only on the seed, the person and the situation.

    A null observer ignores every declaration: it guesses, and rates all conditions alike.
    """

    def __init__(
        self, seed: int, person: int, null: bool = False, assumed: Assumed | None = None
    ) -> None:
        self.key = (seed, person, "observer")
        self.null = null
        self.assumed = assumed or {}
        self._traits: dict[tuple[str, ...], float] = {}

    def answer(self, situation: Situation, item: AnyItem) -> Reply:
        """The reply to a question: an option's key, a list of them, a number or some text."""
        stream, how = self._occasion(situation, item.id)
        value: Any = COMMENT[: getattr(item, "max_length", None)]
        right = _plainly_right(situation, item)
        if ticks_several(item):
            value = self._tick(situation, item, stream, how)
        elif right and isinstance(item, Choice):
            wrong = [option for option in item.options if option not in right] or right
            value = stream.choice(right if stream.uniform() < how.attention else wrong)
        elif right and isinstance(item, Numeric) and stream.uniform() < how.attention:
            value = int(number) if (number := float(right[0])).is_integer() else number
        elif isinstance(item, Rank):
            felt = self._impressions(situation, item, stream, how)
            value = sorted(felt, key=felt.__getitem__, reverse=True)
            if situation.right and stream.uniform() < how.attention:
                value = _ranked_rightly(situation, item, value)
        elif isinstance(item, ChoiceOrTie):
            value = self._choose_or_tie(situation, item, stream, how)
        elif isinstance(item, Choice):
            value = self._choose(situation, item, stream, how)
        elif isinstance(item, Numeric):
            value = self._rate(situation, item, stream, how)
        return Reply(value, self._rt_s(stream, how))

    def detect(self, situation: Situation, signal: bool) -> Reply:
        """Decide whether the observer presses the key after the event, and how quickly."""
        stream, how = self._occasion(situation, "detect")
        if pressed := situation.right.get("response"):
            signal = "1" in pressed
        accuracy = how.attention if situation.check else self._accuracy(situation, how, 0.5)
        right = stream.uniform() < accuracy
        return Reply(right == signal, self._rt_s(stream, how))

    def setting(self, situation: Situation, values: Sequence[float]) -> float:
        """Choose among the values of an adjusted factor. The start has no effect."""
        stream, how = self._occasion(situation, "adjust")
        last = len(values) - 1
        place = last / 2
        if (liked := how.setting) is not None:
            place = min(range(last + 1), key=lambda i: abs(values[i] - liked))
        place += last * self._stray(situation, stream, how)
        return values[min(max(round(place), 0), last)]

    def reproduction(self, situation: Situation, standard: float) -> float:
        """Decide how far to go, after being carried a distance or an angle."""
        stream, how = self._occasion(situation, "reproduce")
        return standard * how.gain * math.exp(self._stray(situation, stream, how))

    def _stray(self, situation: Situation, stream: Stream, how: Behaviour) -> float:
        """This person's lasting deviation from the median person, plus this trial's own."""
        lasting = how.spread * self._trait("aim", situation.source)
        return how.scatter * (lasting + self._departure(situation, how) + stream.normal())

    def hands(self, trial_seed: int) -> int:
        """Return the seed for this person's simulated steering in one trial."""
        return Stream(*self.key, "hands", trial_seed).below(2**31)

    def _occasion(self, situation: Situation, name: str) -> tuple[Stream, Behaviour]:
        stream = Stream(*self.key, situation.source, situation.occasion, name)
        guessing = self.null and all(situation.declared is not one for one in (AT_EASE, WILLING))
        how = _UNDECLARED if guessing else situation.declared.at(situation.levels)
        assumed = self.assumed.get(situation.source)
        return stream, how.model_copy(update=assumed) if assumed else how

    def _trait(self, *name: str) -> float:
        """Return a stable individual difference of this person, as a standard normal deviate."""
        if name not in self._traits:
            self._traits[name] = Stream(*self.key, "trait", *name).normal()
        return self._traits[name]

    def _departure(self, situation: Situation, how: Behaviour, option: str = "") -> float:
        """Return how far this person, and these sampled scenes, differ in this condition.

        The order of a pair is no part of a condition, and an option's appeal has no opponent.
        """
        if not how.effect_spread and not how.item_spread:
            return 0.0
        condition, sampled = situation.cell()
        if any(factor.paired for factor in situation.factors.values()):
            skipped = PAIR_COLUMNS if option else ("first", "second")
            condition = [x for x in condition if re.split("[.=]", x)[0] not in skipped]
        cell = (situation.source, option, *condition)
        shared = sum(Stream(self.key[0], "item", level, *cell).normal() for level in sampled)
        return how.effect_spread * self._trait("effect", *cell) + how.item_spread * shared

    def _rt_s(self, stream: Stream, how: Behaviour) -> float:
        return how.rt_s * math.exp(
            0.3 * how.spread * self._trait("pace") + stream.normal(0, RT_SPREAD)
        )

    def _accuracy(self, situation: Situation, how: Behaviour, chance: float) -> float:
        if self.null:
            return chance
        skill = how.spread * self._trait("skill", situation.source) + self._departure(
            situation, how
        )
        if situation.above_threshold is not None:
            seen = NormalDist().cdf(situation.above_threshold / how.width + skill)
            return chance + (1 - chance) * seen
        odds = how.accuracy * math.exp(min(skill, 50))
        return odds / (odds + 1 - how.accuracy) if how.accuracy < 1 else 1.0

    def _appeals(self, situation: Situation, item: Choice | Rank, how: Behaviour) -> list[float]:
        """Return each option's appeal to this person, or nothing if no appeals are declared."""
        declared = how.preferences | how.criteria.get(item.id, {})
        return [
            declared.get(option, 0.0)
            + how.spread * self._trait("taste", situation.source, option)
            + self._departure(situation, how, option)
            for option in (item.options if declared else ())
        ]

    def _impressions(
        self, situation: Situation, item: Choice | Rank, stream: Stream, how: Behaviour
    ) -> dict[str, float]:
        """Add this occasion's noise to the appeals: Thurstone's for JOD, and Luce's for logits."""

        def noise() -> float:
            if how.unit == "jod":
                return stream.normal(0, JOD_SD / math.sqrt(2))
            return -math.log(-math.log(stream.uniform() or 0.5))

        appeals = self._appeals(situation, item, how) or [0.0] * len(item.options)
        return {option: one + noise() for option, one in zip(item.options, appeals, strict=True)}

    def _choose_or_tie(
        self, situation: Situation, item: ChoiceOrTie, stream: Stream, how: Behaviour
    ) -> str:
        """Call it a tie when the two impressions are close."""
        pair = item.model_copy(update={"options": dict(list(item.options.items())[:2])})
        if not self._appeals(situation, pair, how):
            tied = stream.uniform() < how.ties
            return TIE if tied else self._choose(situation, pair, stream, how)
        (first, a), (second, b) = self._impressions(situation, pair, stream, how).items()
        share = (1 + how.ties) / 2
        margin = math.log(share / (1 - share))
        if how.unit == "jod":
            margin = JOD_SD * NormalDist().inv_cdf(share)
        return TIE if abs(a - b) < margin else first if a > b else second

    def _choose(self, situation: Situation, item: Choice, stream: Stream, how: Behaviour) -> str:
        options = list(item.options)
        weights = [how.bias.get(option, 1.0) for option in options]
        if appeal := self._appeals(situation, item, how):
            if how.unit == "jod":
                felt = self._impressions(situation, item, stream, how)
                return max(felt, key=felt.__getitem__)
            weights = [math.exp(one - max(appeal)) for one in appeal]
        elif item.correct is not None and not self.null:
            right = options.index(text_of(item.correct))
            if stream.uniform() < self._accuracy(situation, how, 1 / len(options)):
                return options[right]
            del options[right], weights[right]
        point = stream.uniform(0, sum(weights))
        for option, weight in zip(options, weights, strict=True):
            if (point := point - weight) < 0:
                return option
        return stream.choice(options)

    def _tick(
        self, situation: Situation, item: Choice, stream: Stream, how: Behaviour
    ) -> list[str]:
        """Tick each option by itself: its appeal is the logit of that, or its bias the odds."""
        appeals = self._appeals(situation, item, how)
        odds = [math.exp(min(one, 50)) for one in appeals]
        odds = odds or [how.bias.get(option, 1.0) for option in item.options]
        chances = {option: x / (1 + x) for option, x in zip(item.options, odds, strict=True)}
        ticks = {option: stream.uniform() < chance for option, chance in chances.items()}
        wanted, share = _ticks_asked_for(situation, item), how.attention
        if not wanted and item.correct is not None:
            right = item.right_options()
            judged = item.options if item.match == "exactly" else right
            wanted = {option: option in right for option in judged}
            if not (situation.check or item.screen_out):
                share = self._accuracy(situation, how, 0.5 ** len(wanted))
        if wanted:
            passes = stream.uniform() < share
            ticks |= {option: tick == passes for option, tick in wanted.items()}
        ticked = [option for option in item.options if ticks[option]]
        free = [option for option in item.options if option not in wanted] or list(item.options)
        if not ticked and item.required:
            return stream.choice(
                [[x] for x in free if chances[x] == max(map(chances.__getitem__, free))]
            )
        return ticked

    def _rate(self, situation: Situation, item: Numeric, stream: Stream, how: Behaviour) -> float:
        low, high = item.bounds()
        mean = how.ratings.get(item.id) if isinstance(how.ratings, dict) else how.ratings
        if mean is None:
            ends = [end for end in (low, high) if math.isfinite(end)]
            mean = sum(ends) / len(ends) if ends else 0.0
        value = mean + how.spread * self._trait("rating", situation.source)
        value += self._departure(situation, how)
        value += how.rise_per_min * situation.elapsed_s / 60 + stream.normal(0, how.noise)
        if isinstance(item, Slider):
            return min(item.values(), key=lambda one: abs(one - value))
        if isinstance(item, Number) and not item.whole:
            return min(max(round(value, 2), low), high)
        whole = round(min(max(value, low), high))
        return whole + (whole < low) - (whole > high)


def _plainly_right(situation: Situation, item: AnyItem) -> Sequence[str]:
    """The answers that pass an attention check or a screening item. Empty for other questions."""
    right = situation.right.get(item.id) or situation.right.get("response", ())
    if not isinstance(item, Choice):
        return [one for one in right if one.lstrip("-").replace(".", "", 1).isdecimal()]
    if not right and item.correct is not None and (situation.check or item.screen_out):
        right = item.right_options()
    return [one for one in right if one in item.options]


def _ticks_asked_for(situation: Situation, item: Choice) -> dict[str, bool]:
    """By option: whether a trial's attention check wants it ticked. Those left out are free."""
    if whole := situation.right.get(item.id) or situation.right.get("response"):
        ticked = whole[0].split(TICKED_BESIDE)
        if set(ticked) <= item.options.keys():
            return {option: option in ticked for option in item.options}
    asked = {option: situation.right.get(f"{item.id}_{option}") for option in item.options}
    return {option: "1" in values for option, values in asked.items() if values}


def _ranked_rightly(situation: Situation, item: Rank, ranking: list[str]) -> list[str]:
    """Move the options that an attention check is about to the places that it asks for."""
    wanted = {best: 1 for best in situation.right.get("response", ())[:1] if best in ranking}
    for option in ranking:
        if (ranks := situation.right.get(f"{item.id}_{option}")) and ranks[0].isdecimal():
            wanted[option] = int(ranks[0])
    ranking = [option for option in ranking if option not in wanted]
    for option in sorted(wanted, key=wanted.__getitem__):
        ranking.insert(wanted[option] - 1, option)
    return ranking


_UNDECLARED = Behaviour()
