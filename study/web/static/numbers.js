// Typed numbers. study/desktop/dialogs/numbers.py reads them in the same way.

/** @import {Press} from "./input.js" */
import { say } from "./screen.js";

/** After this long, a digit begins a new number on a scale or a slider. */
const PAUSE_MS = 1500;
/** @type {Record<string, string | undefined>} */
const SIGNS = { "\u2212": "-", "\u2013": "-", "\u066b": ".", "\u060c": ",", "\u3002": "." };
/** Signs of the digit row that people type in or after a number. */
const BESIDE_NUMBERS = /^[%/$€£]$/;
const NUMBER = /^-?(\d+[.,]?\d*|[.,]\d+)$/;
const TWO_WAYS = /^-?[1-9]\d{0,2}[.,]\d{3}$/;
const DIGIT = /^\d$/;

/** The value of a digit of any script. Unicode keeps each script's ten in a row, from 0.
 * @param {string} digit */
function valueOf(digit) {
  const code = Number(digit.codePointAt(0));
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero -= 1;
  return String((code - zero) % 10);
}

/** Write the digits and signs of any script as 0 to 9, `-`, `.` and `,`. @param {string} text */
function plain(text) {
  const letters = text.normalize("NFKC").trim().replace(/\p{Nd}/gu, valueOf);
  return [...letters].map((one) => SIGNS[one] ?? one).join("");
}

/** Write a decimal so that its point cannot be taken to mark thousands. @param {string} decimal */
export function unambiguous(decimal) {
  if (!TWO_WAYS.test(decimal)) return decimal;
  return decimal.endsWith("0") ? decimal.replace(/[.,]?0+$/, "") : `${decimal}0`;
}

/** The number that was typed, or null and why it cannot be accepted.
 * @param {string} text @returns {[number | null, string]} */
export function readNumber(text, min = -Infinity, max = Infinity) {
  const typed = plain(text);
  if (!NUMBER.test(typed)) return [null, typed && say("need_number")];
  if (TWO_WAYS.test(typed)) {
    const ways = { whole: typed.replace(/[.,]/, ""), decimal: unambiguous(typed) };
    return [null, say("need_plain", ways)];
  }
  const number = Number(typed.replace(",", "."));
  if (number >= min && number <= max) return [number, ""];
  return [null, say(number < min ? "too_low" : "too_high", { min, max })];
}

/** The digit or sign that a key adds to a number on a scale or a slider, or "".
 * AZERTY's 6 types `-`. It is a minus only where an answer can be negative.
 * @param {Press} press @param {boolean} signed */
export function letterOf({ name, text = "" }, signed) {
  const [typed, digit] = [plain(text), DIGIT.test(name) ? name : ""];
  if (typed === "-" && digit && !signed) return digit;
  return /^[-.,\d]$/.test(typed) ? typed : digit;
}

/** Whether a key of the digit row counts as its digit in a number box, so that AZERTY needs no
 * Shift. It does unless what it types belongs to a number.
 * @param {Press} press @param {boolean} mayBeMinus */
export function countsAsDigit({ name, text = "" }, mayBeMinus) {
  if (!DIGIT.test(name) || DIGIT.test(plain(text)) || BESIDE_NUMBERS.test(text)) return false;
  return !(text === "-" && mayBeMinus);
}

/** A number that is typed where there is no box to show it. */
export class TypedNumber {
  text = "";
  #t_ms = 0;

  /** Add a digit or a sign, and say whether it continued the number. If not, it began another.
   * @param {string} letter @param {number} t_ms @param {(typed: string) => boolean} mayBecome */
  add(letter, t_ms, mayBecome) {
    let goesOn = this.text !== "" && letter !== "-";
    if (goesOn && DIGIT.test(letter) && /\d$/.test(this.text)) {
      goesOn = t_ms - this.#t_ms <= PAUSE_MS && mayBecome(this.text + letter);
    }
    [this.text, this.#t_ms] = [goesOn ? this.text + letter : letter, t_ms];
    return goesOn;
  }
}
