"""One trial of a part: its task, what is shown, and how its conditions are made."""

from collections.abc import Iterator, Mapping
from typing import Any

from camstudy.analysis.display import counted, joined, term
from camstudy.analysis.procedure.words import (
    ORDERS,
    Tense,
    amount,
    kind_text,
    levels_text,
    quoted,
    settings_text,
    whole,
)
from camstudy.protocols.crossing import Crossing
from camstudy.protocols.factors import Factor, Staircase, text_of
from camstudy.protocols.parts import Part

_TASKS = {
    "identify": "watch[|ed] one presentation, then [choose|chose] an answer and confirm[|ed] it",
    "detect": "press[|ed] a key when they notice[|d] a change",
    "choose": "watch[|ed] two presentations and [choose|chose] one",
    "rank": "watch[|ed] several presentations together and put them in order",
    "rate": "rate[|d] one presentation",
    "adjust": "change[|d] a value from a random start while watching its effect, and "
    "confirm[|ed] it",
    "reproduce": "[are|were] carried through {1}, and then cover[|ed] the same themselves",
    "explore": "move[|d] freely through the scene",
}
_CARRIED = {"distance": "a distance", "angle": "an angle"}
_LAYOUTS = {"sequence": "one after the other", "side_by_side": "side by side"}


def task(part: Part, say: Tense) -> Iterator[str]:
    """What participants do and are asked."""
    carried = _CARRIED.get(str(part.ask.get("measure", "distance")), "a distance or an angle")
    does = say(_TASKS.get(part.task, "[do|did] the task {0}"), quoted(part.task), carried)
    yield f"In each trial of {quoted(part.part)}, participants {does}."
    ask = part.ask
    if isinstance(prompt := ask.get("prompt"), str) and "$" not in prompt:
        options = ask.get("options")
        shown = list(options.values()) if isinstance(options, dict) else options
        answers = f" ({levels_text(shown)})" if isinstance(shown, list) else ""
        yield say("The prompt [is|was] {}", _ended(quoted(prompt) + answers))
    items = ask.get("items")
    if isinstance(items, list) and (asked := [_item(x) for x in items if isinstance(x, dict)]):
        verb = "item [is|was]" if len(asked) == 1 else "items [are|were]"
        yield say(f"The {verb} {{}}", _ended(whole(asked)))
    if part.task == "choose" and (layout := _LAYOUTS.get(str(ask.get("layout", "sequence")))):
        yield say("The presentations [are|were] shown {}.", layout)
    if part.compared:
        yield from _comparison(ask, say)
    if during := part.during:
        asked = [quoted(item.prompt) for item in during.items]
        yield say(
            "Every {:g} s, the motion pause[s|d] for {}", during.every_s, _ended(whole(asked))
        )


def _ended(text: str) -> str:
    """Add a full stop, unless the text closes with a quoted sentence."""
    return text if text.endswith((".”", "?”", "!”")) else f"{text}."


def _item(item: Mapping[str, Any]) -> str:
    prompt = str(item.get("prompt", ""))
    text = term(str(item.get("id"))) if "$" in prompt else quoted(prompt)
    return text + (f" ({item['points']} points)" if isinstance(item.get("points"), int) else "")


def _comparison(ask: Mapping[str, Any], say: Tense) -> Iterator[str]:
    if isinstance(criteria := ask.get("criteria"), dict):
        asked = [f"{quoted(prompt)} ({term(name)})" for name, prompt in criteria.items()]
        yield say("The questions about each showing [are|were] {}.", whole(asked))
    if ask.get("tie"):
        template = "Participants [can|could] also answer {}, which count[s|ed] as a tie."
        yield say(template, quoted(ask["tie"]))
    if ask.get("reference") is not None:
        template = "Each pair [is|was] shown with {} as a labelled reference."
        yield say(template, text_of(ask["reference"]))
    if ask.get("loop") is True:
        yield say("After one whole showing, the presentations loop[|ed] until the answer.")


def presentation(part: Part, say: Tense) -> Iterator[str]:
    """The scene, the camera, what is done to the view, what is heard, and what ends it."""
    scene, camera = kind_text(part.scene), kind_text(part.camera)
    kind = part.scene.get("kind") if isinstance(part.scene, dict) else part.scene
    if kind in ("video", "image"):
        yield say("The stimuli [are|were] {}s.", kind)
    elif kind == "external" and "camera" not in part.model_fields_set:
        yield say("A game engine suppl[ies|ied] the scene and the camera.")
    elif scene == camera:
        yield say("The scene and the camera [are|were] {}.", scene)
    else:
        yield say("The scene [is|was] {}, and the camera [is|was] {}.", scene, camera)
    if effects := list(_view(part.view)):
        yield say("The view [has|had] {}.", whole(effects))
    for key, name in (("sound", "Sound"), ("rumble", "The game pad's rumble")):
        if settings := getattr(part, key, None):
            yield say("{} [is|was] on ({}).", name, settings_text(settings))
    if ends := list(_endings(part.until, say)):
        verb = "start[s|ed] over" if part.adjusted else "end[s|ed]"
        first = say(", whichever [comes|came] first") if ends[1:] else ""
        yield say(f"Each presentation {verb} {{}}{{}}.", " or ".join(ends), first)


def _view(view: Mapping[str, Any]) -> Iterator[str]:
    for key, name in (("fov_deg", "a vertical field of view"), ("delay_s", "an input delay")):
        if value := view.get(key):
            yield f"{name} {_of(key, value)}"
    if isinstance(vignette := view.get("vignette"), dict):
        yield f"a vignette ({settings_text(vignette)})"
    elif isinstance(vignette, str):
        yield f"a vignette {_of('', vignette)}"
    elif vignette:
        yield f"a vignette over {vignette:.0%} of its diagonal angle"
    if crosshair := view.get("crosshair"):
        yield "a crosshair" + (f" {_of('', crosshair)}" if isinstance(crosshair, str) else "")


def _of(key: str, value: object) -> str:
    return ("" if "$" in str(value) else "of ") + amount(key, value)


def _endings(until: str | Mapping[str, Any], say: Tense) -> Iterator[str]:
    if isinstance(until, str):
        yield f"at a point {amount('', until)}"
        return
    for key, name in (("time_s", "a time"), ("distance_m", "a distance")):
        if value := until.get(key):
            yield f"after {f'{name} ' * ('$' in str(value))}{amount(key, value)}"
    if (pressed := until.get("key")) is not None:
        name = f"a key {amount('', pressed)}" if "$" in str(pressed) else str(pressed).title()
        yield say("when the participant press[es|ed] {}", name)
    if goal := until.get("goal"):
        some = ", in some conditions" * isinstance(goal, str)
        yield say("when the participant reach[es|ed] the goal{}", some)


def conditions(crossing: Crossing, say: Tense) -> Iterator[str]:
    """The factors and their levels, with pairs, blocks and staircases."""
    part = crossing.part
    named = [f"{term(n)} ({levels_text([*f.levels])})" for n, f in part.factors.items() if f.levels]
    if part.conditions:
        named.append(f"the {counted(len(crossing.rows), 'row')} of {part.conditions.name}")
    if named:
        verb = "cross[|ed]" if len(named) > 1 else "[are|were] given by"
        omitted = ", with some combinations left out" if part.exclude else ""
        yield say(f"The conditions {verb} {{}}{{}}.", whole(named), omitted)
    for name, factor in part.factors.items():
        yield from _factor(term(name), factor, say)
        if factor.staircase:
            # The keys of a named level are columns too, and divide nothing further.
            per = [x for x in crossing.staircases_per if "." not in x]
            yield from _staircase(name, factor.staircase, per, say)


def _factor(name: str, factor: Factor, say: Tense) -> Iterator[str]:
    if factor.paired:
        against = "" if factor.against is None else f" with {text_of(factor.against)}"
        yield say("Levels of {} [are|were] shown in pairs{}, in both orders.", name, against)
    if factor.together:
        yield say("All levels of {} [are|were] shown at once, placed by a Williams square.", name)
    if factor.blocked:
        template = "Trials [are|were] blocked by {}, with the blocks {}."
        yield say(template, name, ORDERS[factor.blocked])
    if span := factor.adjust:
        template = "Participants set {} between {:g} and {:g}, in {} steps on a {} scale."
        yield say(template, name, span.min, span.max, span.steps, _scale(span.scale))


def _scale(scale: str) -> str:
    return "logarithmic" if scale == "log" else scale


def _staircase(name: str, stairs: Staircase, per: list[str], say: Tense) -> Iterator[str]:
    method = f"{stairs.up}-up {stairs.down}-down staircase (Levitt, 1971)"
    method = "QUEST+ staircase (Watson, 2017)" if stairs.method == "quest+" else method
    yield say(
        "The level of {} [is|was] set by a {}, between {:g} and {:g} on a {} scale{}.",
        term(name),
        method,
        stairs.min,
        stairs.max,
        _scale(stairs.scale),
        f", with a separate staircase for each {joined([*map(term, per)])}" if per else "",
    )
    if stairs.method == "quest+":
        yield say(
            "It [chooses|chose] among {} evenly spaced levels by least expected entropy, assuming "
            "a cumulative normal function with a guess rate of {:g}, a lapse rate of {:g}, and a "
            "flat prior on its threshold and slope.",
            stairs.grid,
            stairs.guess,
            stairs.lapse,
        )
        return
    steps = [f"{step:g}" for step in stairs.steps or ()]
    sizes = whole(steps) + " log10 units" * (stairs.scale == "log")
    yield say(
        "It [begins|began] at {:g}, [falls|fell] after {} in a row and [rises|rose] after {}. "
        "The step [is|was] {}{}.",
        stairs.max if stairs.start is None else stairs.start,
        counted(stairs.down, "correct answer"),
        counted(stairs.up, "error") + " in a row" * (stairs.up > 1),
        sizes if steps else "1/5, 1/10 and 1/20 of the range",
        "" if len(steps) == 1 else " in turn, changing at each reversal and then staying the same",
    )
