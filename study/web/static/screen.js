// What is on the screen: text, the line of hints, the banner and the progress bar.
// Text from the protocol only ever becomes text nodes.

/** @import {Page, Paragraph, Play, Question, Study} from "./types.js" */
/** @import {Press} from "./input.js" */
import { BREAK, input, onPress, pressOf } from "./input.js";
import { during, presented } from "./waiting.js";

/** Text up to this length, in at most three paragraphs, is centred. */
const SHORT_LETTERS = 200;
/** Unicode's blocks for Hebrew, Arabic and the other scripts that run from right to left. */
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff\u{1e800}-\u{1efff}]/u;

/** @param {string} selector */
export const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

const main = part("main");
const rest = part("#rest");
const progress = /** @type {HTMLProgressElement} */ (part("progress"));
/** @type {Study["strings"]} */
let strings = {};
let frozen = false;
/** @type {string | null | undefined} The trial that the Break button belongs to. */
let trial;
/** The key that answers while the trial's clip plays. If it is Space, that asks for no break. */
let answerKey = "";

/** One of the study's strings, with its `${names}` filled in.
 * @param {string} name @param {Record<string, unknown>} values */
export function say(name, values = {}) {
  return strings[name].replace(/\$\{(\w+)\}|\$(\w+)/g, (all, a, b) => `${values[a ?? b] ?? all}`);
}

/** The line that says what to press, for the device in use. A finger needs one only
 * where it does more than tap an option.
 * @param {string} keys The start of the strings' names @param {string} joystick */
export function keysFor(keys, joystick = `${keys}_joystick`) {
  if (input.source === "touch") return `${keys}_touch` in strings ? say(`${keys}_touch`) : "";
  return say(input.source === "joystick" ? joystick : `${keys}_keys`);
}

/** @param {Study} study */
export function startScreen(study) {
  strings = study.strings;
  document.title = study.title || document.title;
  document.documentElement.lang = say("language");
  part("#stop").textContent = say("stop_button");
  progress.setAttribute("aria-label", say("progress"));
  showBreak(false);
  // A question may use Space for itself, so only the trial's keys tell, once it has been handled.
  const spaced = () => input.log?.some(({ name }) => name === "space") && answerKey !== "space";
  onPress(new AbortController().signal, ({ name }) => {
    if (name === "space") setTimeout(() => spaced() && showBreak(true));
  });
  // The focus stays where it is, so that the keys still answer the question.
  rest.addEventListener("mousedown", (event) => event.preventDefault());
  rest.addEventListener("click", (click) => {
    if (!input.log || rest.getAttribute("aria-pressed") === "true") return;
    input.log.push({ ...pressOf(click), name: BREAK });
    showBreak(true);
  });
}

/** Show whether a break has been asked for. @param {boolean} asked */
function showBreak(asked) {
  rest.setAttribute("aria-pressed", String(asked));
  rest.textContent = say(asked ? "break_asked" : "break_title");
}

/** The direction of a text's first letter. @param {string} text */
export function directionOf(text) {
  return RIGHT_TO_LEFT.test(/\p{L}/u.exec(text)?.[0] ?? "") ? "rtl" : "ltr";
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** One of our own strings as paragraphs. @param {string} text @returns {Paragraph[]} */
export function plain(text) {
  return text.split(/\n+/).map((line) => ({ text: line, marker: "", spaced: true }));
}

/** Set a title and text as the lab does: centred if they are short, and otherwise in a column.
 * @param {string} title @param {Paragraph[]} paragraphs @param {boolean} asks */
export function words(title, paragraphs, asks = false) {
  const letters = paragraphs.reduce((sum, one) => sum + one.text.length, 0);
  const short =
    letters <= SHORT_LETTERS && paragraphs.length <= 3 && !paragraphs.some((one) => one.marker);
  // A title that is no question only names the questionnaire, and the text is the question.
  const leads = short && (asks ? !/[?？؟]$/.test(title) : !title && paragraphs.length === 1);
  const block = make("div", { id: "words", class: short ? (leads ? "short leads" : "short") : "" });
  if (title) block.append(make("h1", { dir: "auto" }, title));
  let list = null;
  for (const { text, marker, spaced } of paragraphs) {
    const attributes = { dir: "auto", class: spaced ? "spaced" : "" };
    if (marker) {
      list ??= block.appendChild(make("ul", { role: "list" }));
      list.append(make("li", attributes, make("span", {}, marker), make("span", {}, text)));
    } else {
      list = null;
      block.append(make("p", attributes, text));
    }
  }
  return block;
}

/** @param {string} text */
export function hint(text) {
  if (!frozen) part("#hint").textContent = text;
}

/** Say what the page is waiting for. @param {string} text */
export function status(text) {
  part("#status").textContent = text;
}

/** Show the banner, the buttons and the progress bar of a prompt, or with null none of them.
 * @param {Page | Question | Play | null} prompt */
export function dress(prompt) {
  part("#banner").textContent = prompt?.banner ?? "";
  progress.value = prompt?.progress ?? 0;
  progress.hidden = part("#stop").hidden = !prompt;
  rest.hidden = !prompt?.trial || prompt.type === "page";
  if (trial !== prompt?.trial) {
    // A press between two trials counts for the second.
    showBreak(Boolean(input.log?.some(({ name }) => name === BREAK)));
    answerKey = "";
  }
  if (prompt?.type === "play") answerKey = prompt.listen?.key ?? "";
  trial = prompt?.trial;
}

/**
 * Replace what is on the screen. `data-ready` goes on again once it takes presses.
 * @param {"page" | "blank" | "clip" | "strip"} view A strip is a question under a clip.
 * @param {Node[]} content
 */
export function show(view, content = [], footer = "") {
  if (frozen) return;
  document.body.dataset.view = view;
  document.body.classList.remove("moved");
  delete main.dataset.ready;
  main.replaceChildren(make("div", { class: "sheet" }, ...content));
  main.scrollTop = 0;
  hint(footer);
  focusWords();
}

/** Give the text the focus. A screen reader reads what has it, and the arrow keys scroll it. */
export function focusWords() {
  const text = main.querySelector("#words");
  if (text instanceof HTMLElement) text.tabIndex = -1;
  (text instanceof HTMLElement ? text : main).focus({ preventScroll: true });
}

/** Make the strip under the clips as high as its question. It never shrinks within a trial. */
export function fitStrip() {
  const needed_px = part("main > .sheet").offsetHeight + part("footer").offsetHeight + 1;
  const { style } = document.body;
  const before_px = parseFloat(style.getPropertyValue("--needed")) || 0;
  style.setProperty("--needed", `${Math.max(needed_px, before_px)}px`);
}

/** Take away what has been answered.
 * @param {boolean} keepClip Whether a clip above it stays, since another question may follow. */
export function clear(keepClip) {
  show(keepClip && document.body.dataset.view === "strip" ? "strip" : "blank");
}

/** Keep the screen as it is, whatever is still under way. */
export function freeze() {
  frozen = true;
  main.dataset.ready = "last";
}

/** Wait until the screen is presented, and give that time. @param {AbortSignal} signal */
export async function shown(signal) {
  const shown_ms = await during(signal, presented());
  main.dataset.ready = "";
  return shown_ms;
}

export function continueButton() {
  // Without a tabindex, Safari's Tab passes a button by.
  return make("button", { type: "button", class: "go", dir: "auto", tabindex: "0" }, say("button"));
}

/**
 * Call `confirm` at Enter, the trigger or a click on the button, made after `since_ms`.
 * @param {AbortSignal} signal @param {HTMLElement} button @param {number} since_ms
 * @param {(press: Press) => void} confirm
 * @param {(enter: Press) => boolean} types Whether an Enter is left to a text box.
 */
export function onConfirm(signal, button, since_ms, confirm, types = () => false) {
  onPress(signal, (press) => {
    if (press.name !== "enter" || types(press)) return false;
    if (press.t_ms >= since_ms) confirm(press);
    return true;
  });
  /** @param {MouseEvent} click The second half of a double click was meant for the page before. */
  const clicked = (click) => {
    if (click.detail < 2 && pressOf(click).t_ms >= since_ms) confirm(pressOf(click));
  };
  button.addEventListener("click", clicked, { signal });
}

/** Scroll on by a screenful if an element is still below the screen, and say whether it was.
 * @param {HTMLElement} element */
export function turnTo(element) {
  const below = element.getBoundingClientRect().top > main.getBoundingClientRect().bottom;
  if (below) main.scrollBy(0, 0.85 * main.clientHeight);
  return below;
}
