"""Planned analyses that a single trial which times out would leave without a result."""

from collections.abc import Iterator

from camstudy.analysis.censored import USE_ANOTHER
from camstudy.analysis.plan import prepare_all
from camstudy.analysis.readings import needs_whole_trials
from camstudy.study.study import Study


def time_limit_warnings(study: Study) -> Iterator[str]:
    """Warn of each analysis that cannot allow for the time limit of a part that it reads."""
    limited = {
        trial.part
        for trial, recipe in study.distinct_recipes(by_part=True)
        if recipe.until_time_s
        and (recipe.until_goal or recipe.until_key or recipe.until_distance_m)
    }
    for planned in prepare_all(study.protocol):
        values = needs_whole_trials(planned.analysis)
        if values and limited.intersection(planned.parts):
            yield (
                f"{planned.entry.place()}: “{planned.title}” gives no result if any trial reaches "
                f"its time limit, as `{values[0]}` is then only a lower bound. {USE_ANOTHER}"
            )
