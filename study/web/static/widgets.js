// The parts of a question that take an answer. tests/study/key-sequences.yaml holds them to the
// same answers as the lab's dialogs.

/** @import {Value} from "./types.js" */
/** @import {Press} from "./input.js" */
import { number, text } from "./entries.js";
import { choice, list } from "./options.js";
import { slider } from "./slider.js";

/**
 * @typedef {object} Widget
 * @property {HTMLElement} element
 * @property {string} keys Which keys to press.
 * @property {(press: Press) => boolean} press Apply a key, and say whether it was used.
 * @property {() => [Value, string]} read The value, and why it cannot be accepted, if so.
 * @property {() => number} changes How often a selection was changed.
 * @property {HTMLElement} [focus] What takes the focus when the question appears.
 * @property {(enter: Press) => boolean} [types] Whether Enter is typed, and does not confirm.
 * @property {() => void} [fit] Lay it out for the room that it has.
 *
 * @typedef {object} Answering What a widget gets from the question around it.
 * @property {(press: Press) => boolean} counts Whether the question was showing at that press.
 * @property {(press: Press) => void} edited
 * @property {(text: string) => void} warn
 * @property {Map<string, HTMLElement>} tiles The pictures above the question, by their labels.
 * @property {AbortSignal} signal
 */

export const WIDGETS = { choice, likert: choice, rank: list, several: list, slider, text, number };
