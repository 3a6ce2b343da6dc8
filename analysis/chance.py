"""How often a guess is right in a protocol's part."""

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
    return staircase.guess if staircase and staircase.method == "quest+" else None
