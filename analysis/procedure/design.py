"""The sample, why it has that size, and how participants are assigned."""

import math

from camstudy.analysis.display import alpha_text, counted, joined, term
from camstudy.analysis.procedure.words import PRESENT, Tense, levels_text
from camstudy.participants.counting.exclusion import describe_rule
from camstudy.protocols.protocol import Protocol
from camstudy.protocols.schedule import ROUNDS, cycle
from camstudy.protocols.sickness import keeps_stoppers

ALPHA = 0.05
POWER = 0.8


def describe_design(protocol: Protocol, say: Tense = PRESENT) -> list[str]:
    """The groups, the counterbalancing and the source of random orders."""
    sentences = []
    if groups := protocol.definition.groups:
        factors = joined([f"{term(name)} ({levels_text(x)})" for name, x in groups.items()])
        how = "in rotation"
        if protocol.definition.allocation == "random":
            how = f"at random, in permuted blocks of {ROUNDS * len(protocol.groups)},"
        template = "Participants [are|were] assigned {} to the groups defined by {}."
        sentences.append(say(template, how, factors))
    elif protocol.crossings:
        sentences.append(say("All factors [vary|varied] within participants."))
    if (slots := cycle(protocol)) > 1:
        template = (
            "One cycle of the counterbalancing [takes|took] {} participants. Anybody who "
            "drop[s|ped] out or [is|was] excluded [is|was] to be replaced by a participant with "
            "the same order of conditions."
        )
        sentences.append(say(template, slots))
        if keeps_stoppers(protocol):
            template = "Those who stop[|ped] for sickness or by the stop key [are|were] kept."
            sentences.append(say(template))
    template = "Random orders [are|were] generated for each participant from the seed {}."
    return [*sentences, say(template, protocol.seed)]


def describe_sample_size(
    protocol: Protocol, say: Tense = PRESENT, analysed: int | None = None, family: int = 1
) -> list[str]:
    """The planned size, the author's reason for it, and the effects that it can detect.

    The effects are for ``analysed`` participants, if given. ``family`` is the number of tests in
    the largest corrected family.
    """
    planned, per_cycle = protocol.slots, cycle(protocol)
    text = say("We plan[|ned] a sample of {}", counted(planned, "participant"))
    if per_cycle > 1 and planned % per_cycle == 0:
        text += f", which makes {counted(planned // per_cycle, 'whole counterbalancing cycle')}"
    sentences = [f"{text}."]
    if reason := " ".join(protocol.definition.slots_reason.split()):
        sentences.append(reason)
    n = planned if analysed is None else analysed
    if n < 3:
        return sentences
    who = counted(n, "participant") if analysed is None else f"the {n} participants analysed"
    text = (
        f"By a sensitivity analysis (Lakens, 2022), {who} give {POWER:.0%} power to detect an "
        f"effect of dz = {detectable(n):.2f} in a two-sided paired or one-sample t-test at "
        f"{alpha_text(ALPHA)}"
    )
    if family > 1:
        text += (
            f", or dz = {detectable(n, alpha=ALPHA / family):.2f} after Bonferroni correction for "
            f"{family} tests, the largest family here"
        )
    sentences.append(f"{text}.")
    if any(factor.random for part in protocol.parts.values() for factor in part.factors.values()):
        sentences.append("That is for the scenes shown; tests with random factors have less power.")
    for name, levels in protocol.definition.groups.items():
        if (each := n // len(levels)) > 1:
            sentences.append(
                f"Between two levels of {term(name)}, with {each} participants in each, an "
                f"uncorrected test has that power for d = {detectable(each, groups=2):.2f}."
            )
    return sentences


def detectable(n: int, groups: int = 1, alpha: float = ALPHA) -> float:
    """The standardised effect that a two-sided t-test finds with 80% power, given n in a group."""
    from scipy.special import nctdtrinc, stdtrit

    df = groups * (n - 1)
    shift = nctdtrinc(df, 1 - POWER, stdtrit(df, 1 - alpha / 2))
    return float(shift / math.sqrt(n / groups))


def describe_rules(protocol: Protocol) -> list[str]:
    """Describe each exclusion rule in plain English."""
    return [describe_rule(rule.model_dump()) for rule in protocol.definition.exclusion]
