// What a choice, a scale and a slider share: one selected place, whose number can be typed.

/** @import {Press} from "./input.js" */
/** @import {Answering} from "./widgets.js" */
import { TypedNumber, letterOf } from "./numbers.js";

/**
 * @typedef {object} Places
 * @property {number} count
 * @property {boolean} signed Whether a place has a negative number.
 * @property {(name: string, now: number) => number | undefined} moved Where a key leads.
 * @property {(typed: string) => number} placeOf The place that a typed number stands for, or -1.
 * @property {(typed: string) => boolean} mayBecome Whether digits in quick turn are one number.
 * @property {(letter: string) => boolean} ignores Whether a first key that names no place leaves
 *   the selection as it is.
 * @property {(place: number) => void} draw
 */

export class Selection {
  /** The selected place, or -1. */
  place = -1;
  changes = 0;
  typed = new TypedNumber();
  /** The place and the count of changes that a typed number replaces. */
  #beforeNumber = [-1, 0];
  #places;
  #around;

  /** @param {Places} places @param {Answering} around */
  constructor(places, around) {
    this.#places = places;
    this.#around = around;
  }

  /** Select a place, or with -1 none. @param {number} place @param {Press} press */
  select(place, press, dragged = false) {
    this.typed = new TypedNumber();
    if (!dragged && this.place >= 0 && place !== this.place) this.changes += 1;
    this.#show(place, press);
  }

  /** Apply a key, and say whether it was used. @param {Press} press */
  press(press) {
    const letter = letterOf(press, this.#places.signed);
    if (letter) return this.#type(letter, press);
    const moved = this.#places.moved(press.name, this.place);
    if (press.name === "backspace") this.select(-1, press);
    else if (moved === undefined) return false;
    else this.select(Math.min(Math.max(moved, 0), this.#places.count - 1), press);
    return true;
  }

  /** Give what has been typed, and begin afresh. */
  takeTyped() {
    const { text } = this.typed;
    this.typed = new TypedNumber();
    return text;
  }

  /** @param {string} letter @param {Press} press */
  #type(letter, press) {
    const goesOn = this.typed.add(letter, press.t_ms, this.#places.mayBecome);
    if (!goesOn) this.#beforeNumber = [this.place, this.changes];
    const place = this.#places.placeOf(this.typed.text);
    if (place < 0 && !goesOn && this.#places.ignores(letter)) return false;
    const [before, changes] = this.#beforeNumber;
    this.changes = changes + Number(before >= 0 && place !== before);
    this.#show(place, press);
    return true;
  }

  /** @param {number} place @param {Press} press */
  #show(place, press) {
    this.place = place;
    this.#around.edited(press);
    this.#places.draw(place);
  }
}
