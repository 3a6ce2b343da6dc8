"""Checks that a part's `sound` and `rumble` can be played as they are written."""

from collections.abc import Iterator

from camstudy.core.errors import UserError, suggest
from camstudy.protocols.schedule import Trial
from camstudy.stimuli.presentation import Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.study.study import Study, placed


def sound_faults(study: Study, trial: Trial, shown: Presentation) -> Iterator[UserError]:
    """Yield an error for each cue that nothing gives, and for a sound that cannot be read."""
    recipe, document = shown.recipe, study.protocol.document
    where, declared = study.protocol.crossings[trial.part].where, shown.declared_cues
    for key, asked in (("sound", recipe.sound), ("rumble", recipe.rumble)):
        for name in sorted(asked.by_cue.keys() - declared.keys()):
            if name in asked.cues:
                message = f"neither `{shown.camera.kind}` nor `{shown.scene.kind}` gives this cue"
                yield document.error((*where, key, "cues", name), message, suggest(name, declared))
            elif name != "toe":  # A camera may have heel strikes alone.
                yield document.error(
                    (*where, key, "footsteps"),
                    f"the camera `{shown.camera.kind}` takes no steps",
                    "Use `gait` (with `amplitude: 0` it glides), or `footsteps: none` here.",
                )
    if recipe.rumble.by_cue and study.protocol.definition.input.device != "joystick":
        message = "`rumble` is felt only by somebody who holds a game pad"
        yield document.error((*where, "rumble"), message, "Add `input: {device: joystick}`.")
    try:
        _peaks(recipe)
    except UserError as error:
        yield placed(error, document.place((*where, "sound")))


def cue_findings(played: Presentation, place: str) -> Iterator[UserError | str]:
    """After a whole showing, refuse an undeclared cue, and warn of clipping or a silent track."""
    for name in sorted({cue.name for cue in played.cues} - played.declared_cues.keys()):
        message = f"give_cue() was given `{name}`, which is not in `cue_names`"
        yield UserError(message, place=place, remedy="Declare it there, with its meaning.")
    by_cue, track = _peaks(played.recipe)
    peaks = [track or 0.0, *(by_cue.get(cue.name, 0.0) * cue.gain for cue in played.cues)]
    if max(peaks) > 1:
        yield (
            f"{place}: a sound peaks at {max(peaks):.2f} times full scale, and will be distorted. "
            "Lower `volume`, and turn the headphones up instead."
        )
    if track == 0:
        yield f"{place}: the sound track of {played.scene.params.file.name} is silent here."


def side_by_side_warnings(study: Study) -> Iterator[str]:
    """Warn of each part in which several presentations are heard at once."""
    parts = set()
    for trial in study.conditions() if study.has_sound else ():
        task, heard = study.task(trial), sum(one.audible for one in study.recipes(trial))
        together = task.shows_all_levels or getattr(task.params, "layout", "") == "side_by_side"
        if together and heard > 1 and trial.part not in parts:
            parts.add(trial.part)
            place = study.place(trial.part)
            yield (
                f"{place}: the pictures are side by side, so their sounds are mixed, and nobody "
                "can tell which belongs to which. If the sounds differ, show them in turn."
            )


def _peaks(recipe: Recipe) -> tuple[dict[str, float], float | None]:
    """Read a recipe's sounds. Return each cue's peak, and the track's if it plays one."""
    if not (sound := recipe.sound).audible:
        return {}, None
    from camstudy.stimuli.io.audio import peak, track_peak
    from camstudy.stimuli.sound.following import sounds_of, track_of

    by_cue = {name: max(map(peak, each)) * gain for name, (each, gain) in sounds_of(sound).items()}
    if not sound.track:
        return by_cue, None
    video, duration_s = track_of(recipe)
    return by_cue, track_peak(video.file, video.from_s, duration_s) * sound.volume
