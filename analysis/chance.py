"""How often a guess is right in a protocol's part."""

from camstudy.analysis.meanings import meanings_of
from camstudy.protocols.items import Choice
from camstudy.protocols.protocol import Protocol


def guess_rate(protocol: Protocol, name: str) -> float | None:
    """The share of ``correct`` that guessing gives, or None if the protocol does not settle it.

    A rate written on the staircase wins over the task's number of alternatives.
    """
    if not (crossing := protocol.crossings.get(name)):
        return None
    part = crossing.part
    staircase = part.factors[part.adaptive].staircase if part.adaptive else None
    if staircase and "guess" in staircase.model_fields_set:
        return staircase.guess
    if part.task == "choose" and not part.ask.get("tie"):
        return 0.5
    if part.task == "identify" and isinstance(options := part.ask.get("options"), dict | list):
        return 1 / len(options)
    items = meanings_of(protocol, name).items.values()
    scored = [x for x in items if isinstance(x, Choice) and x.correct is not None]
    if len({len(x.options) for x in scored}) == 1 and not any(x.several for x in scored):
        return 1 / len(scored[0].options)
    return staircase.guess if staircase and staircase.method == "quest+" else None
