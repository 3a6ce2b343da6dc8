"""Every string that camstudy itself shows to a participant."""

from typing import Any

from pydantic import Field

from camstudy.core.params import Params


def _text(default: str, description: str) -> Any:
    return Field(default, description=description)


class Strings(Params):
    """Replace any of these to translate a study. Keep each `${name}`."""

    consent_title: str = _text("Consent", "Heading of the consent screen.")
    agree: str = _text("I agree to take part", "Gives consent.")
    refuse: str = _text("I do not agree", "Refuses consent.")
    refused: str = _text("That is fine. Thank you for your time.", "After a refusal.")
    button: str = _text("Continue", "The button for the mouse.")
    continue_keys: str = _text("Press Enter to continue.", "Under text.")
    back_keys: str = _text("The left arrow goes back.", "Under the later sheets of long text.")
    choose_keys: str = _text("Choose with the number or arrow keys, then press Enter.", "Options.")
    rank_keys: str = _text(
        "Pick them in order, best first, by number or click. Backspace undoes. Then press Enter.",
        "Under a ranking.",
    )
    several: str = _text("Tick all that apply.", "Under a `choice` with `several`.")
    several_keys: str = _text(
        "Use the numbers, a click, or the arrows and Space. Then press Enter.", "After that."
    )
    slider_keys: str = _text(
        "Click on the line, use the arrow keys or type a number. Then press Enter.", "A slider."
    )
    adjust_keys: str = _text(
        "Change it with the left and right arrows. Press Enter when it is right.", "In `adjust`."
    )
    carried: str = _text("Watch", "In `reproduce`: while the participant is carried.")
    reproduce: str = _text("Your turn", "In `reproduce`: while they cover the same.")
    reproduce_keys: str = _text(
        "Move with the arrow keys. Press Enter when you are there.", "In `reproduce`."
    )
    type_keys: str = _text("Type your answer, then press Enter.", "Under a number box.")
    text_keys: str = _text(
        "Enter starts a new line. To go on, press Tab and then Enter.", "Under a text box."
    )
    optional: str = _text("You may leave this one unanswered.", "Under an optional question.")
    continue_joystick: str = _text("Pull the trigger to continue.", "Under text.")
    choose_joystick: str = _text("Choose with the stick, then pull the trigger.", "Options.")
    pair_joystick: str = _text("Choose with button 1 or 2, then pull the trigger.", "Two options.")
    rank_joystick: str = _text(
        "Pick them in order, best first, with the stick and trigger. Button 1 undoes.",
        "Under a ranking.",
    )
    several_joystick: str = _text(
        "Move with the stick, and tick or untick with button 1. Then pull the trigger.",
        "After `several`.",
    )
    slider_joystick: str = _text(
        "Push the stick right or left for a small step, up or down for a large one. "
        "Then pull the trigger.",
        "A slider.",
    )
    adjust_joystick: str = _text(
        "Push the stick left or right to change it. Pull the trigger when it is right.",
        "In `adjust`.",
    )
    reproduce_joystick: str = _text(
        "Move with the stick. Pull the trigger when you are there.", "In `reproduce`."
    )
    number_joystick: str = _text(
        "Push the stick up or down for ±1, right or left for ±10. Then pull the trigger.",
        "Under a number box.",
    )
    rank_touch: str = _text(
        "Tap them in order, best first. Tap one again to undo.", "Online, on a touch screen."
    )
    slider_touch: str = _text("Tap the line, or drag along it.", "Likewise.")
    detect_touch: str = _text("To answer, tap the screen.", "Likewise, in `detect`.")
    clear_answer: str = _text("Clear my answer", "Online: a button under an optional slider.")
    need_answer: str = _text("Please answer before you go on.", "A required item is empty.")
    need_ranks: str = _text("Please give each one a place.", "A ranking is not complete.")
    need_number: str = _text("Please give a number.", "The entry is no number.")
    need_whole: str = _text("Please give a whole number.", "The entry has decimals.")
    need_plain: str = _text(
        "That can be read in two ways. Type ${whole} or ${decimal} to show which you mean.",
        "The comma or point, as in 1,500, may mark thousands or decimals.",
    )
    text_full: str = _text("The box is full. It holds ${max} characters.", "At `max_length`.")
    too_low: str = _text("The lowest possible answer is ${min}.", "The number is too low.")
    too_high: str = _text("The highest possible answer is ${max}.", "The number is too high.")
    first: str = _text("First", "The first of two presentations.")
    second: str = _text("Second", "The second of two presentations.")
    left: str = _text("Left", "The left of two presentations.")
    right: str = _text("Right", "The right of two presentations.")
    reference: str = _text("Reference", "The presentation that a pair is compared with.")
    rank_run: str = _text("Run ${run}", "An earlier trial, as an option of a ranking.")
    rank_block: str = _text("Block ${block}", "An earlier block, likewise.")
    practice: str = _text("Practice", "Corner label in practice trials.")
    feedback_right: str = _text("Correct", "Practice feedback.")
    feedback_wrong: str = _text("Not quite", "Practice feedback.")
    feedback_answer: str = _text("The answer was: ${answer}", "Practice feedback.")
    feedback_none: str = _text("That was a practice trial.", "Where no answer is right or wrong.")
    feedback_change: str = _text("There was a change to report.", "Practice feedback in `detect`.")
    feedback_no_change: str = _text("There was nothing to report.", "Likewise.")
    break_title: str = _text("Break", "Heading of a break.")
    break_text: str = _text("Rest for as long as you like.", "A break with no text of its own.")
    break_wait: str = _text("You can go on in ${seconds} s.", "During a break's shortest rest.")
    break_asked: str = _text("A break follows this trial.", "After Space, or the Break button.")
    reveal_line: str = _text("Run ${run}: ${level}", "A line of the unblinding list.")
    loading: str = _text("Loading…", "Shown while a trial is not ready.")
    paused: str = _text("Paused", "Heading while the session waits.")
    focus_lost: str = _text("Click on this window to go on.", "The window lost the focus.")
    unplugged: str = _text("Please plug the joystick back in.", "The joystick is gone.")
    voided: str = _text("That trial was interrupted and does not count.", "After a voided trial.")
    resumed: str = _text("Welcome back. We will go on from where you stopped.", "On resuming.")
    quit_title: str = _text("Stop the session?", "After Escape.")
    quit_text: str = _text("Your answers so far are saved.", "After Escape.")
    quit_no: str = _text("No, go on", "Returns to the session.")
    quit_yes: str = _text("Stop for now. I can go on later", "Stops, so that it can be resumed.")
    quit_for_good: str = _text(
        "End it for good. I will not go on later", "Ends the session, as the stop key does."
    )
    sickness_prompt: str = _text(
        "How sick or dizzy do you feel right now?", "Unless `safety.sickness` has a `prompt`."
    )
    sickness_low: str = _text("Not at all", "Its lowest point, unless it has `labels`.")
    sickness_high: str = _text("Very much", "Its highest point, likewise.")
    stopped: str = _text(
        "The session has ended. Please rest, and tell the experimenter how you feel.",
        "After the stop key, or too high a sickness rating.",
    )
    stopped_offer: str = _text(
        "The motion is over for today. Please rest for as long as you like. "
        "Would you answer a few last questions? You do not have to.",
        "After too high a sickness rating, if `safety.sickness` has `then`.",
    )
    offer_yes: str = _text("Yes, go on", "Accepts those questions.")
    offer_no: str = _text("No, end here", "Declines them.")
    screened_out: str = _text(
        "This study is not a match for you, so it ends here. Thank you for your time.",
        "After a wrong answer to an item with `screen_out`.",
    )
    finished: str = _text("That was all. Thank you for taking part.", "The last screen.")
    full: str = _text("This study has all the participants it needs. Thank you.", "Online.")
    not_recruiting: str = _text("This study is paused. Please try again later.", "Online.")
    unsuitable_device: str = _text(
        "This study needs a larger screen or another browser.", "Online, after the device check."
    )
    unavailable: str = _text("This session cannot go on. Please tell the researcher.", "Online.")
    may_return: str = _text(
        "Your answers so far are saved. To go on, open the link again.", "Online, after Escape."
    )
    stopped_online: str = _text(
        "The session has ended. Please rest until you feel well.", "Online, in place of `stopped`."
    )
    language: str = _text("en", "Online: the language's code, for screen readers.")
    welcome: str = _text(
        "Please keep this window in front until the study ends.", "Online, on the first screen."
    )
    need_fullscreen: str = _text("This study runs in full screen.", "Online, before entering it.")
    need_sound: str = _text(
        "This study has sound. Please turn yours on, and use headphones if you can.",
        "Online, on the first screen of a study with sound.",
    )
    no_id: str = _text(
        "This link lacks your participant ID. Please open the whole link that you were given.",
        "Online.",
    )
    stop_button: str = _text("Stop", "Online: the button that stands for Escape.")
    progress: str = _text("Progress", "Online: the bar's name, for screen readers.")
    no_answer: str = _text("No answer yet", "Online: an unset slider, for screen readers.")
    rank_place: str = _text("${option}, place ${place}", "Online: a rank, for screen readers.")
    offline: str = _text("No connection. Your answers are kept. Trying again…", "Online.")
    replaced: str = _text(
        "The study is now open in another tab or window. You can close this one.", "Online."
    )
    failed: str = _text(
        "Something went wrong. Please reload this page, and tell the researcher if that fails.",
        "Online, after a fault in the page or the server.",
    )
    your_code: str = _text("Your completion code is", "Online, on the last screen.")
    leaving: str = _text("You will be taken back in ${seconds} s.", "Online, on the last screen.")
    small_window: str = _text(
        "This window is too small for the study. Please enlarge it, zoom out or turn your device. "
        "Or continue in full screen.",
        "Online, while the window is smaller than `online.screen`.",
    )
    stopping: str = _text("The study has stopped. Saving…", "Online, until a stop is recorded.")
    shown_again: str = _text(
        "You will see the last trial again. The answers that you gave are kept.",
        "Before a trial goes on after its first answer.",
    )
    waiting: str = _text(
        "Every place in this study is taken just now. If one comes free, this page goes on by "
        "itself. You may wait here, or come back later.",
        "Online, while every slot is held and some holders have not finished.",
    )
    elsewhere: str = _text(
        "This study is open in another browser. Please go on there. To go on here instead, close "
        "it there and then reload this page. If it is closed already, reload in three minutes.",
        "Online, in a second browser.",
    )
    other_device: str = _text(
        "This study cannot run on this screen or browser. Please go on at your computer.",
        "Online, on an unsuitable device in mid-study.",
    )
    ended_elsewhere: str = _text(
        "This session has ended. For its completion code, open the link in the browser in which "
        "you took part, or ask the researcher.",
        "Online, in a browser that took no part.",
    )
    too_few_trials: str = _text(
        "Too many trials were interrupted, so this session is not complete. Please tell the "
        "researcher.",
        "Online, at the end, below `online.min_trials_share`.",
    )
    pilot: str = _text("Pilot", "Corner label in pilot and demo runs.")
    pilot_keys: str = _text("P pauses · R restarts · V shows the vectors", "Pilot runs only.")
