// Questions with a box to type in.

/** @import {Asked} from "./types.js" */
/** @import {Answering, Widget} from "./widgets.js" */
import { input, timeOf } from "./input.js";
import { countsAsDigit, readNumber, unambiguous } from "./numbers.js";
import { keysFor, make, say } from "./screen.js";

/** Make a box into the place where an answer is typed.
 * @template {HTMLElement} E @param {E} box @param {Answering} around */
function entry(box, around) {
  Object.assign(box, { className: "entry", autocomplete: "off" });
  box.setAttribute("aria-labelledby", "words");
  box.addEventListener("input", (event) => {
    around.edited({ name: "text", t_ms: timeOf(event), source: input.source });
  });
  return { element: box, focus: box, changes: () => 0 };
}

/** Typed text. Enter starts a new line, unless the box is empty or Tab has left it.
 * @param {Asked} asked @param {Answering} around @returns {Widget} */
export function text({ max_length }, around) {
  // A spelling checker may send what is typed to its maker.
  const limits = { rows: "4", maxlength: String(max_length), spellcheck: "false" };
  const box = make("textarea", { ...limits, dir: "auto" });
  const common = entry(box, around);
  box.addEventListener("input", () => {
    if (box.value.length >= box.maxLength) around.warn(say("text_full", { max: max_length }));
  });
  return {
    ...common,
    keys: keysFor("text", "text_keys"),
    types: ({ source }) =>
      source === "keyboard" && document.activeElement === box && box.value.trim() !== "",
    press: () => false,
    read: () => [box.value.trim() || null, ""],
  };
}

/** A number, typed with a decimal point or comma, or stepped with the arrows or the stick.
 * @param {Asked} asked @param {Answering} around @returns {Widget} */
export function number({ min, max, whole }, around) {
  const [low, high] = [min ?? -Infinity, max ?? Infinity];
  // A phone's keypad for numbers has no minus sign.
  const inputmode = low < 0 ? "text" : whole ? "numeric" : "decimal";
  const box = make("input", { type: "text", inputmode, maxlength: "15", dir: "ltr" });
  return {
    ...entry(box, around),
    keys: keysFor("type", "number_joystick"),
    press(press) {
      const [start, end] = [box.selectionStart ?? 0, box.selectionEnd ?? 0];
      const tens = press.source === "joystick" ? 10 : 0;
      const move = { down: -1, up: 1, left: -tens, right: tens }[press.name];
      if (move) {
        const [now] = readNumber(box.value);
        const moved = now === null ? 0 : +(now + move).toFixed(9);
        box.value = unambiguous(String(Math.min(Math.max(moved, low), high)));
      } else if (press.source === "keyboard" && countsAsDigit(press, low < 0 && start === 0)) {
        // Somebody who types digits without Shift meant AZERTY's minus key as its 6.
        if (box.value === "-" && press.text) box.value = `6${press.name}`;
        else box.setRangeText(press.name, start, end, "end");
        if (box.value.length > box.maxLength) box.value = box.value.slice(0, box.maxLength);
      } else {
        return false;
      }
      around.edited(press);
      return true;
    },
    read() {
      const [value, problem] = readNumber(box.value, low, high);
      if (value === null) return [null, problem];
      return [value, whole && !Number.isInteger(value) ? say("need_whole") : ""];
    },
  };
}
