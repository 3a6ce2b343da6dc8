// Keys, clicks and the game pad as presses with the lab's names, and whatever interrupts a trial.

/** @import {Source} from "./types.js" */

/** @typedef {{name: string, t_ms: number, source: Source, text?: string}} Press
 * `text` is the character that a key typed. */

/** @type {Record<string, number | undefined>} */
export const MOVES = { left: -1, up: -1, right: 1, down: 1 };

/** The Break button's name among a trial's keys. Space would not do: it may be a task's key. */
export const BREAK = "break";

const PUSHED = 0.6;
const LET_GO = 0.3;
const PAD_POLL_MS = 4;
/** Switching tabs takes the focus first. This wait lets the trial be voided as `hidden`. */
const BLUR_MS = 150;
/** @type {Record<number, string>} */
const ANY_PAD = { 0: "enter", 1: "1", 2: "2", 3: "space" };
/** @type {Record<number, string>} As in the lab, except that Start stands for Escape. */
const STANDARD_PAD = {
  ...{ 0: "enter", 7: "enter", 2: "1", 4: "1", 1: "2", 5: "2", 3: "space", 9: "escape" },
  ...{ 12: "up", 13: "down", 14: "left", 15: "right" },
};

export const input = {
  /** @type {Source} The device that was used last. */
  source: matchMedia("(pointer: coarse)").matches ? "touch" : "keyboard",
  /** @type {Press[] | null} A trial's presses that have not been sent. Null between trials. */
  log: null,
  /** Whether a clip is playing, or about to. Only then does the stop key act without asking. */
  moving: false,
  /** Whether the person has done anything since this was last cleared. */
  active: false,
  /** Whether the page has shown its last screen. */
  closed: false,
};

/** @type {Set<(press: Press) => boolean | void>} */
const pressHandlers = new Set();
/** @type {Set<(reason: string) => void>} */
const interruptHandlers = new Set();
/** @type {Press} */
let pointer = { name: "click", t_ms: 0, source: "mouse" };

/** An activity was cut short. `reason` is that of a `void` or `stop` message. */
export class Interrupted extends Error {
  /** @param {string} reason */
  constructor(reason) {
    super(reason);
    this.reason = reason;
  }
}

/** Handle presses while an activity lasts. Returning true keeps the key from the browser.
 * @param {AbortSignal} signal @param {(press: Press) => boolean | void} handler */
export function onPress(signal, handler) {
  pressHandlers.add(handler);
  signal.addEventListener("abort", () => pressHandlers.delete(handler));
}

/** @param {string} reason */
export function interrupt(reason) {
  input.closed ||= reason === "closed";
  for (const handler of [...interruptHandlers]) handler(reason);
}

/**
 * Run an activity, and throw `Interrupted` if it is cut short. Its signal aborts either way.
 * Escape and the stop key end any activity. Only a `timed` one minds a hidden tab and the like.
 * @template T @param {boolean} timed @param {(signal: AbortSignal) => Promise<T>} activity
 * @returns {Promise<T>}
 */
export async function watched(timed, activity) {
  if (input.closed) throw new Interrupted("closed");
  const control = new AbortController();
  try {
    return await new Promise((resolve, reject) => {
      /** @param {string} reason */
      const handler = (reason) => {
        if (timed || ["escape", "stop_key", "closed"].includes(reason)) {
          reject(new Interrupted(reason));
        }
      };
      interruptHandlers.add(handler);
      control.signal.addEventListener("abort", () => interruptHandlers.delete(handler));
      activity(control.signal).then(resolve, reject);
    });
  } finally {
    control.abort();
  }
}

/** When an event happened. iOS may stamp a key with 0. @param {Event} event */
export function timeOf(event) {
  return event.timeStamp || performance.now();
}

/** The press behind a click: when the button or finger went down. @param {MouseEvent} click */
export function pressOf(click) {
  /** @type {Press} A screen reader's click, or that of Space, has no pointer. */
  const keyed = { name: "click", t_ms: timeOf(click), source: "keyboard" };
  return click.detail ? pointer : keyed;
}

/** @param {Press} press */
function dispatch(press) {
  input.source = press.source;
  input.active = true;
  document.body.classList.toggle("pointing", press.name === "click");
  return [...pressHandlers].map((handler) => handler(press)).includes(true);
}

/** A key's name in the lab. Digits go by position: AZERTY's top row types accents, and without
 * NumLock the keypad's 1 says that it is End. Other alphabets are named as on QWERTY.
 * @param {KeyboardEvent} event */
function keyName({ code, key }) {
  const name = key === " " ? "space" : key.toLowerCase().replace(/^arrow/, "");
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
  if (digit || /^([0-9a-z]{1,12}|[-.,])$/.test(name)) return digit ?? name;
  return /^Key(\w)$/.exec(code)?.[1].toLowerCase() ?? "other";
}

/** Whether there is more text below the screen. */
function scrollsDown() {
  const main = /** @type {Element} */ (document.querySelector("main"));
  return main.scrollTop + main.clientHeight < main.scrollHeight - 1;
}

/** @param {KeyboardEvent} event @param {string} stopKey */
function keyDown(event, stopKey) {
  const target = /** @type {Element} */ (event.target);
  if (input.closed || !event.key || event.isComposing) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const name = keyName(event);
  const typing = target.matches(".entry");
  const text = [...event.key].length === 1 ? event.key : "";
  /** @type {Press} */
  const press = { name, text, t_ms: timeOf(event), source: "keyboard" };
  if (name === stopKey && !input.moving) {
    // On a still page the key does what people are used to. If that is nothing, it asks first.
    if (typing && ["end", "tab"].includes(name)) return;
    if (name === "end" && dispatch(press)) return event.preventDefault();
    if (name === "end" && scrollsDown()) return;
  }
  if (name === "escape" || name === stopKey) {
    event.preventDefault();
    if (!event.repeat) interrupt(name === stopKey && input.moving ? "stop_key" : "escape");
  } else if (event.repeat && !MOVES[name]) {
    if (name === "enter") event.preventDefault();
  } else if (name !== "shift" && !target.matches("header button, a")) {
    const used = dispatch(press);
    // In a trial Space asks for a break, unless it has picked an option.
    const counts = !typing && !event.repeat && /^\w+$/.test(name) && !(used && name === "space");
    const logged = counts && input.log?.push(press);
    if (used || (logged && name === "space")) event.preventDefault();
  }
}

/** Follow one game pad until it is unplugged. @param {Gamepad} first */
function followPad(first) {
  const names = first.mapping === "standard" ? STANDARD_PAD : ANY_PAD;
  // The press that made the browser reveal the pad is not meant for the page.
  let held = first.buttons.map((button) => button.pressed);
  let pushed = true;
  const timer = setInterval(() => {
    const pad = navigator.getGamepads()[first.index];
    if (!pad?.connected) {
      clearInterval(timer);
      if (input.source === "joystick") interrupt("unplugged");
      return;
    }
    const now = pad.buttons.map((button) => button.pressed);
    const pressed = now.flatMap((down, i) => (down && !held[i] && names[i]) || []);
    const [x = 0, y = 0] = pad.axes;
    const reach = Math.max(Math.abs(x), Math.abs(y));
    if (reach > PUSHED && !pushed) {
      pressed.push(reach === Math.abs(y) ? (y < 0 ? "up" : "down") : x < 0 ? "left" : "right");
    }
    [held, pushed] = [now, reach > (pushed ? LET_GO : PUSHED)];
    for (const name of pressed) {
      /** @type {Press} */
      const press = { name, t_ms: performance.now(), source: "joystick" };
      if (name === "escape") interrupt(name);
      else input.log?.push(press);
      dispatch(press);
    }
  }, PAD_POLL_MS);
}

/** Start listening. @param {string} stopKey @param {boolean} fullscreen Whether it is needed. */
export function startInput(stopKey, fullscreen) {
  addEventListener("keydown", (event) => keyDown(event, stopKey));
  addEventListener(
    "pointerdown",
    (event) => {
      const source = event.pointerType === "mouse" ? "mouse" : "touch";
      pointer = { name: "click", t_ms: timeOf(event), source };
      const target = /** @type {Element} */ (event.target);
      if (!event.button && !target.matches("header button")) dispatch(pointer);
    },
    { capture: true },
  );
  addEventListener("pointermove", (event) => {
    if (event.movementX || event.movementY) document.body.classList.add("pointing", "moved");
  });
  addEventListener("scroll", () => (input.active = true), { capture: true });
  addEventListener("gamepadconnected", (event) => followPad(event.gamepad));
  addEventListener("blur", () => {
    setTimeout(() => document.hasFocus() || interrupt("focus_lost"), BLUR_MS);
  });
  document.addEventListener("visibilitychange", () => document.hidden && interrupt("hidden"));
  document.addEventListener("fullscreenchange", () => {
    if (fullscreen && !document.fullscreenElement) interrupt("left_fullscreen");
  });
}
