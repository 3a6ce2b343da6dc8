"""The methods section's account of what showed the study: a lab window, a browser or an engine."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from camstudy.analysis.dataset import Dataset
from camstudy.analysis.display import counted, joined
from camstudy.participants.counting.displays import displays_of
from camstudy.participants.storage.sessions import Session

_FLAT_SCENES = ("video", "image")
Sitting = Mapping[str, Any]


def apparatus(dataset: Dataset, sessions: Sequence[Session]) -> Iterator[str]:
    """Sentences on the software, the displays and the field of view of the analysed sessions."""
    sittings = [sitting for session in sessions for sitting in session.sittings]
    if used := _versions(sittings, "camstudy"):
        python = _versions(sittings, "python")
        systems = joined(_distinct(sitting.get("platform") for sitting in sittings))
        where = ", ".join(filter(None, [python and f"Python {python}", systems]))
        where = f" ({where})" if where else ""
        served = all(session.online for session in sessions)
        yield f"The study was {'served' if served else 'run'} with camstudy {used}{where}."
    if not sessions or dataset.kind == "simulated":
        simulated = dataset.kind == "simulated"
        yield "Nothing was shown to anybody." if simulated else "No session was analysed."
        yield from _field_of_view(dataset, "The protocol draws scenes")
        return
    online = [session for session in sessions if session.online]
    engine = [s for s in sessions if any(map(_engine_of, s.sittings))]
    window = [s for s in sessions if not s.online and not any(map(_engine_of, s.sittings))]

    def who(some: list[Session]) -> str:
        return "participants" if len(some) == len(sessions) else counted(len(some), "participant")

    if window:
        yield from _window(window, who(window))
    if online:
        yield (
            f"Online, {who(online)} used their own device and browser, and watched clips that had "
            "been prepared in advance. Responses were timed on the browser's clock. Screen size "
            "and viewing distance were not controlled."
        )
    if window or online:
        yield from _field_of_view(dataset, "Scenes were drawn")
    if engine:
        names = _distinct(_engine_of(sitting) for s in engine for sitting in s.sittings)
        yield (
            f"A game engine, {joined(names)}, drew the scenes for {who(engine)}, and timed the "
            "frames and responses on its own clock. The field of view was the engine's, except "
            "where a part set one or had a camera of the protocol."
        )
        worn = [s for s in engine if any("headset" in _shows(one) for one in s.sittings)]
        if worn:
            count = counted(len(worn), "participant")
            yield f"A headset, with its own field of view throughout, was worn by {count}."
        yield from _displays(engine)


def _engine_of(sitting: Sitting) -> Any:
    return (sitting.get("display") or {}).get("engine")


def _shows(sitting: Sitting) -> Any:
    return (sitting.get("display") or {}).get("shows") or ()


def _distinct(values: Iterable[Any]) -> list[str]:
    return sorted({str(value) for value in values if value})


def _versions(sittings: Iterable[Sitting], program: str) -> str:
    return joined(_distinct(sitting.get("versions", {}).get(program) for sitting in sittings))


def _window(sessions: Sequence[Session], who: str) -> Iterator[str]:
    sittings = [sitting for session in sessions for sitting in session.sittings]
    shown = [sitting.get("display") or {} for sitting in sittings]
    psychopy = f"PsychoPy {_versions(sittings, 'psychopy')}".strip()
    renderers = joined(_distinct(one.get("renderer") for one in shown))
    yield (
        f"In the lab, stimuli were shown to {who} through {psychopy} (Peirce et al., 2019)"
        f"{f', and rendered by {renderers}' if renderers else ''}."
    )
    yield from _displays(sessions)
    if windowed := [one for one in shown if one.get("windowed")]:
        yield f"{'All' if windowed == shown else 'Some'} sessions ran in a window, not full screen."
    if unsynced := [one for one in shown if one.get("vsync") is False]:
        some = "all" if unsynced == shown else "some"
        yield f"In {some} sessions, frames were paced by a clock and not by the screen."
    if sticks := _distinct((one.get("joystick") or {}).get("name") for one in shown):
        yield f"The joystick was {joined(sticks)}."


def _displays(sessions: Sequence[Session]) -> Iterator[str]:
    counts = Counter(line for session in sessions for line in set(displays_of(session)))
    if list(counts.values()) == [len(sessions)]:
        yield f"The display was set to {min(counts)}."
    elif counts:
        each = [f"{line} for {counted(n, 'participant')}" for line, n in sorted(counts.items())]
        yield f"The display was set to {joined(each, mark='; ')}."


def _field_of_view(dataset: Dataset, lead: str) -> Iterator[str]:
    protocol, display = dataset.protocol, dataset.protocol.definition.display
    scenes = (part.scene for part in protocol.parts.values())
    if all((x.get("kind") if isinstance(x, dict) else x) in _FLAT_SCENES for x in scenes):
        return
    text = f"{lead} with a vertical field of view of {display.fov():.3g}°"
    if display.distance_m:
        text += (
            f", that of a picture {display.screen_height_m:g} m high at {display.distance_m:g} m"
        )
    own = {name for name, part in protocol.parts.items() if part.view.get("fov_deg")}
    own |= dataset.parts_that_log("view_fov_deg")
    if names := [f"“{name}”" for name in protocol.parts if name in own]:
        text += f", except in {joined(names)}, where the view or a zooming camera set its own"
    yield f"{text}."
