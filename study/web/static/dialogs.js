// Pages to read and questions to answer. Each lasts until it is confirmed or its signal aborts.

/** @import {Asked, Paragraph, Source, Value} from "./types.js" */
/** @import {Answering} from "./widgets.js" */
import { onPress } from "./input.js";
import * as screen from "./screen.js";
import { during, seconds, sleep } from "./waiting.js";
import { WIDGETS } from "./widgets.js";

const { keysFor, make, say } = screen;

/**
 * Show text until Enter. While some of it is still below the screen, Enter scrolls on.
 * @param {AbortSignal} signal @param {string} title @param {Paragraph[]} paragraphs
 * @param {number} until_ms It cannot be left before this time.
 */
export async function read(signal, title, paragraphs, until_ms = 0) {
  const button = screen.continueButton();
  button.disabled = until_ms > performance.now();
  screen.show("page", [screen.words(title, paragraphs), button]);
  // A screen reader would speak every second of the countdown.
  screen.part("#hint").setAttribute("aria-live", "off");
  for (let left_ms; (left_ms = until_ms - performance.now()) > 0; ) {
    screen.hint(say("break_wait", { seconds: Math.ceil(left_ms / 1000) }));
    await during(signal, sleep((left_ms % 1000) + 1));
  }
  button.disabled = false;
  screen.part("#hint").setAttribute("aria-live", "polite");
  screen.hint(keysFor("continue"));
  const shown_ms = await screen.shown(signal);
  await new Promise((resolve) => {
    screen.onConfirm(signal, button, shown_ms, () => screen.turnTo(button) || resolve(null));
  });
}

/**
 * @typedef {{value: Value, rt_s: number | null, confirm_s: number, changes: number,
 *   input: Source}} Answer
 */

/** Make a question's elements. @param {Asked} asked @param {Omit<Answering, "warn">} around */
function build(asked, around) {
  const problem = make("p", { class: "problem", dir: "auto", role: "alert" });
  const warn = (/** @type {string} */ text) => (problem.textContent = text);
  const widget = WIDGETS[asked.kind](asked, { ...around, warn });
  const button = screen.continueButton();
  const words = screen.words(asked.title, asked.paragraphs, true);
  const keys = asked.required ? widget.keys : `${say("optional")} ${widget.keys}`;
  return { widget, problem, button, keys, content: [words, widget.element, problem, button] };
}

/**
 * Keep the room under the clips free for the question that will stand there, so that the pictures
 * need not move when it comes. It replaces what is on the screen.
 * @param {Asked | null} asked
 */
export function makeRoom(asked) {
  document.body.classList.toggle("raised", asked !== null);
  document.body.style.removeProperty("--needed");
  if (!asked) return;
  const idle = { counts: () => false, edited() {}, signal: AbortSignal.abort() };
  const { content, keys } = build(asked, { ...idle, tiles: new Map() });
  screen.show("strip", content, keys);
  screen.fitStrip();
}

/**
 * Make a question. The function that it gives shows it, and again after a pause, as it was left.
 * @param {Asked} asked
 * @param {Map<string, HTMLElement> | null} tiles The pictures that play above it, by their labels.
 * @param {AbortSignal} life Aborts when the question is over.
 * @returns {(signal: AbortSignal) => Promise<Answer>}
 */
export function question(asked, tiles, life) {
  let [shown_ms, since_ms, first_ms] = [Infinity, Infinity, Infinity];
  const { widget, problem, button, keys, content } = build(asked, {
    tiles: tiles ?? new Map(),
    signal: life,
    counts: (press) => press.t_ms >= since_ms,
    edited(press) {
      first_ms = Math.min(first_ms, press.t_ms);
      problem.textContent = "";
    },
  });
  function fit() {
    widget.fit?.();
    if (tiles) screen.fitStrip();
  }

  return async (signal) => {
    since_ms = Infinity;
    screen.show(tiles ? "strip" : "page", content, keys);
    fit();
    addEventListener("resize", fit, { signal });
    since_ms = await screen.shown(signal);
    shown_ms = Math.min(shown_ms, since_ms);
    widget.focus?.focus();
    return new Promise((resolve) => {
      onPress(signal, (press) => {
        if (press.name === "enter" || press.t_ms < since_ms) return false;
        // Down a long text, such as a consent form, the arrows scroll until the options are in view.
        const reading = press.name === "down" && screen.turnTo(widget.element);
        return reading || widget.press(press);
      });
      /** @param {import("./input.js").Press} press */
      const confirm = (press) => {
        if (screen.turnTo(widget.element) || widget.press(press)) return;
        const [value, fault] = widget.read();
        problem.textContent = fault || (value === null && asked.required ? say("need_answer") : "");
        if (problem.textContent) return problem.scrollIntoView({ block: "nearest" });
        resolve({
          value,
          rt_s: first_ms === Infinity ? null : seconds(Math.max(first_ms - shown_ms, 0)),
          confirm_s: seconds(press.t_ms - shown_ms),
          changes: widget.changes(),
          input: press.source,
        });
      };
      screen.onConfirm(signal, button, since_ms, confirm, widget.types);
    });
  };
}

/** Ask whether to stop the session. Give the reason to stop for, or "" to go on.
 * @param {AbortSignal} signal */
export async function wantsToStop(signal) {
  const [title, paragraphs] = [say("quit_title"), screen.plain(say("quit_text"))];
  const options = [say("quit_no"), say("quit_yes"), say("quit_for_good")];
  /** @type {Asked} */
  const asked = { kind: "choice", title, paragraphs, options, required: true };
  const { value } = await question(asked, null, signal)(signal);
  return ["", "escape", "stop_key"][Number(value)];
}
