"""Turns the cues of presentations into voices, for a loudspeaker or for a clip."""

from collections import Counter
from collections.abc import Callable, Sequence

from camstudy.core.errors import UserError
from camstudy.stimuli.io.audio import RATE_HZ, Samples, read_sound, read_track
from camstudy.stimuli.presentation import GivenCue, Presentation
from camstudy.stimuli.recipe import Recipe
from camstudy.stimuli.scenes.video import VideoParams
from camstudy.stimuli.sound.mixer import Mixer, Voice
from camstudy.stimuli.sound.synthesis import footsteps, tone
from camstudy.stimuli.sound_and_rumble import LIMIT_CUE_S, SoundFile, SoundParams

LIMIT_TRACK_S = 900
"""A track is decoded before its video starts, and takes 11 MB a minute."""
RING_OUT = RATE_HZ // 4
"""How many samples a cue's sound goes on for after the motion has stopped."""
TRACK_FADE = RATE_HZ // 200


def sounds_of(sound: SoundParams) -> dict[str, tuple[Sequence[Samples], float]]:
    """Load or make each cue's sounds, which it takes in turn, with their gain."""
    found: dict[str, tuple[Sequence[Samples], float]] = {}
    for name, one in sound.by_cue.items():
        if isinstance(one, str):
            found[name] = footsteps(one, name == "toe"), sound.volume
        elif isinstance(one, SoundFile):
            found[name] = [read_sound(one.file, LIMIT_CUE_S)], sound.volume * one.gain
        else:
            found[name] = [tone(one.tone_hz, one.duration_s)], sound.volume * one.gain
    return found


def track_of(recipe: Recipe) -> tuple[VideoParams, float]:
    """Return the video whose track a recipe plays, and for how many seconds."""
    if not isinstance(video := recipe.scene.params, VideoParams):
        raise UserError(
            f"the scene `{recipe.scene.cls.kind}` has no sound track",
            remedy="Remove `track` from `sound`, or use a `video` scene.",
        )
    duration_s = min(video.clip().times_s()[-1], recipe.until_time_s or float("inf"))
    if duration_s > LIMIT_TRACK_S:
        raise UserError(
            f"a sound track may last {LIMIT_TRACK_S // 60} minutes, and this one is longer",
            remedy="Split the video over several trials, with `from_s` and `to_s`.",
        )
    return video, duration_s


class CueFollower:
    """Gives a mixer the voices of one presentation, as its cues come. Making one loads them."""

    def __init__(self, shown: Presentation, mixer: Mixer, share: float = 1.0) -> None:
        self.shown, self._mixer, self._share = shown, mixer, share
        recipe = shown.recipe
        recipes = [recipe, *(recipe.knob.recipes if recipe.knob else ())]
        self._sounds = {id(one): sounds_of(one.sound) for one in recipes}
        self._tracks = {id(one): _track(one) for one in recipes if one.sound.track}
        self._followed = 0
        self._turns = Counter[str]()
        self._started: GivenCue | None = None
        self._voices: list[Voice] = []
        self._zero: int | None = None

    def follow(self, zero: int) -> list[tuple[GivenCue, Voice]]:
        """Add and return the voices of new cues. ``zero`` is the position of the time 0."""
        shown, mixer, added = self.shown, self._mixer, []
        if zero != self._zero and self._started:
            self._play_track(self._started, zero, mixer.position)
        self._zero = zero
        for cue in shown.cues[self._followed :]:
            at = zero + round(cue.t_s * RATE_HZ)
            if cue.name == "start":
                self._started = cue
                self._play_track(cue, zero, at)
            if found := self._sounds[id(cue.recipe)].get(cue.name):
                variants, gain = found
                turn = self._turns[cue.name]
                self._turns[cue.name] += 1
                # An order that is the same in every trial, and does not repeat for 64 steps.
                samples = variants[(3 * turn + turn // len(variants)) % len(variants)]
                voice = Voice(samples, at, gain * cue.gain * self._share, RING_OUT)
                added.append((cue, mixer.add(voice)))
        self._followed = len(shown.cues)
        self._voices = [one for one in self._voices if one.end > mixer.position]
        self._voices += [voice for _, voice in added]
        if shown.finished:
            self.release(zero + round(shown.t_s * RATE_HZ))
        return added

    def release(self, at: int) -> None:
        """Let its sounds die away from a position on. Following again takes the track up."""
        for voice in self._voices:
            voice.release(max(at, self._mixer.position, voice.start))
        self._zero = None

    def _play_track(self, started: GivenCue, zero: int, now: int) -> None:
        for voice in self._voices:
            if voice.keeps_time:
                voice.release(max(now, self._mixer.position))
        samples = self._tracks.get(id(started.recipe))
        if samples is not None and not (self.shown.finished and zero != self._zero):
            at, gain = zero + round(started.t_s * RATE_HZ), started.recipe.sound.volume
            voice = Voice(samples, at, gain * self._share, TRACK_FADE, keeps_time=True)
            self._voices.append(self._mixer.add(voice))


def followers(shown: Sequence[Presentation], mixer: Mixer) -> list[CueFollower]:
    """Follow those of some presentations that have sound. Several at once share the volume."""
    audible = [one for one in shown if one.recipe.audible]
    return [CueFollower(one, mixer, 1 / len(audible)) for one in audible]


def _track(recipe: Recipe) -> Samples:
    video, duration_s = track_of(recipe)
    return read_track(video.file, video.from_s, duration_s)


class Dubbing:
    """The sound of a clip, in which groups of presentations follow one another."""

    def __init__(self) -> None:
        self._mixer = Mixer()
        self._followers: list[CueFollower] = []
        self._zero = 0

    def start(self, shown: Sequence[Presentation], at_s: float = 0.0) -> None:
        """End the group before, and start this one. It may be stepped ahead of the clip."""
        self._follow()
        self._zero = round(at_s * RATE_HZ)
        self._mixer.release(self._zero)
        self._followers = followers(shown, self._mixer)

    def take(self, count: int) -> Samples:
        """Return the next samples. The presentations must have been stepped at least that far."""
        self._follow()
        return self._mixer.take(count)

    def _follow(self) -> None:
        for follower in self._followers:
            follower.follow(self._zero)
        self._followers = [one for one in self._followers if not one.shown.finished]


def sound_of(shown: Sequence[Presentation]) -> Callable[[int], Samples] | None:
    """The ``sound`` of a ``VideoWriter`` that shows these together, or None if all are silent."""
    dubbing = Dubbing()
    dubbing.start(shown)
    return dubbing.take if any(one.recipe.audible for one in shown) else None
