"""Building every presentation before a session starts, so that none fails in the middle of it."""

from camstudy.core.errors import UserError, raise_all
from camstudy.study.checks.sound import sound_faults
from camstudy.study.plugins import blaming_plugins
from camstudy.study.study import Study


def check_endings(study: Study) -> None:
    """Raise ``UserError`` if a presentation cannot be built or would never end."""
    errors = []
    for trial, recipe in study.distinct_recipes():
        where, error_at = study.protocol.crossings[trial.part].where, study.protocol.document.error
        try:
            with blaming_plugins(recipe, study.place(trial.part)):
                shown = study.presentation(trial, recipe)
        except UserError as error:
            errors.append(error)
            continue
        errors += sound_faults(study, trial, shown)
        if shown.end_s is not None or recipe.until_key or recipe.until_goal:
            continue
        if recipe.until_distance_m is None:
            remedy = "Add `until: {time_s: 5}` or `until: {distance_m: 10}`; or a `key` or `goal`."
            errors.append(error_at(where, "nothing ends this part's presentations", remedy))
        elif not shown.uses and shown.stalls():
            remedy = "Give a camera that moves, or add `time_s`."
            errors.append(
                error_at((*where, "until"), "the camera never covers this distance", remedy)
            )
    raise_all(errors)
