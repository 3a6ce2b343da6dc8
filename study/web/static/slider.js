// A slider, which has no handle until it is clicked, moved with the arrows or given a number.

/** @import {Asked} from "./types.js" */
/** @import {Press} from "./input.js" */
/** @import {Answering, Widget} from "./widgets.js" */
import { input, pressOf, timeOf } from "./input.js";
import { spread } from "./labels.js";
import { readNumber } from "./numbers.js";
import { focusWords, keysFor, make, say } from "./screen.js";
import { Selection } from "./selection.js";

/** A finger that has moved no further than this is tapping. */
const TAP_PX = 10;

/**
 * Follow a pointer along an element. A finger counts only once it taps or moves sideways, since
 * it may be scrolling the page.
 * @param {HTMLElement} element @param {(x: number, press: Press, dragged: boolean) => void} point
 */
function followPointer(element, point) {
  /** @type {PointerEvent | null} */
  let down = null;
  let holds = false;
  /** @param {PointerEvent} event */
  function follow(event) {
    if (event.type === "pointerdown" && !event.button && event.isPrimary) {
      [down, holds] = [event, false];
      element.setPointerCapture(event.pointerId);
    }
    if (event.pointerId !== down?.pointerId) return;
    const across = Math.abs(event.clientX - down.clientX);
    const along = Math.abs(event.clientY - down.clientY);
    const taps = event.type === "pointerup" && along <= TAP_PX;
    if (holds || event.pointerType === "mouse" || taps || across > Math.max(along, TAP_PX)) {
      point(event.clientX, { name: "click", t_ms: timeOf(down), source: input.source }, holds);
      holds = true;
    }
    if (event.type === "pointerup") down = null;
  }
  element.addEventListener("pointerdown", follow);
  element.addEventListener("pointermove", follow);
  element.addEventListener("pointerup", follow);
  element.addEventListener("pointercancel", () => (down = null));
}

/** A typed number sets it to the nearest step.
 * @param {Asked} asked @param {Answering} around @returns {Widget} */
export function slider({ min, max, step = 1, labels = [], required }, around) {
  const [low, high] = [Number(min), Number(max)];
  const last = Math.round((high - low) / step);
  const values = Array.from({ length: last + 1 }, (_, i) => +(low + i * step).toFixed(9));
  // The browser's own slider is there, unseen, for screen readers and the focus.
  const range = make("input", { type: "range", max: String(last), "aria-labelledby": "words" });
  range.setAttribute("aria-describedby", "marks");
  const number = make("span", {});
  const handle = make("div", { class: "handle", "aria-hidden": "true" }, number);
  const track = make("div", { class: "track" }, range, handle);
  const texts = (labels.length ? labels : ["", ""]).map((x) => make("span", { dir: "auto" }, x));
  const marks = texts.map((text, i) => {
    const end = i === 0 ? values[0] : i === texts.length - 1 ? values[last] : "";
    return make("div", {}, make("small", {}, `${end}`), text);
  });
  const line = make("div", { class: "slider" }, track, make("div", { id: "marks" }, ...marks));
  line.style.setProperty("--count", String(marks.length));
  const clear = make("button", { type: "button", class: "clear", dir: "auto" });
  clear.textContent = say("clear_answer");
  const element = make("div", { class: "sliding" }, line, ...(required ? [] : [clear]));

  /** The arrows start from the middle, so that neither end is nearer.
   * @param {string} name @param {number} now */
  function moved(name, now) {
    const stride = Math.max(Math.round(last / 10), 1);
    const move = { left: -1, right: 1, down: -stride, up: stride }[name];
    if (!move) return { home: 0, end: last }[name];
    return now < 0 ? Math.floor((last + Number(move > 0)) / 2) : now + move;
  }
  /** @param {string} typed */
  function placeOf(typed) {
    const [value] = readNumber(typed, low, high);
    return value === null ? -1 : Math.floor((value - low) / step + 0.5 + 1e-9);
  }
  /** @param {number} place */
  function draw(place) {
    number.textContent = place < 0 ? say("no_answer") : String(values[place]);
    range.setAttribute("aria-valuetext", number.textContent);
    range.valueAsNumber = place < 0 ? last >> 1 : place;
    handle.hidden = clear.disabled = place < 0;
    handle.style.left = `${(100 * place) / last}%`;
    if (place >= 0) range.focus({ preventScroll: input.source !== "keyboard" });
  }
  const ignores = (/** @type {string} */ letter) => !/\d/.test(letter);
  const places = { count: last + 1, signed: low < 0, moved, placeOf, ignores, draw };
  const selection = new Selection({ ...places, mayBecome: () => true }, around);

  /** @param {Press} press */
  function unset(press) {
    focusWords();
    selection.select(-1, press);
  }
  followPointer(line, (x, press, dragged) => {
    const { left, width } = track.getBoundingClientRect();
    const place = Math.min(Math.max(Math.round((last * (x - left)) / width), 0), last);
    if (around.counts(press)) selection.select(place, press, dragged);
  });
  range.addEventListener("input", (event) => {
    const press = { name: "click", t_ms: timeOf(event), source: input.source };
    selection.select(range.valueAsNumber, press);
  });
  clear.addEventListener("click", (click) => unset(pressOf(click)));
  draw(-1);
  return {
    element,
    keys: keysFor("slider"),
    fit: () => spread(texts),
    changes: () => selection.changes,
    press(press) {
      if (["enter", "space"].includes(press.name) && document.activeElement === clear) {
        unset(press);
        return true;
      }
      return !(press.source === "joystick" && /^\d$/.test(press.name)) && selection.press(press);
    },
    read() {
      const typed = selection.takeTyped();
      return selection.place < 0 ? readNumber(typed, low, high) : [values[selection.place], ""];
    },
  };
}
