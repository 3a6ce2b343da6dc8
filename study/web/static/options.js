// Questions with a button for each option: a choice, a scale, a ranking, and tick all that apply.

/** @import {Asked} from "./types.js" */
/** @import {Press} from "./input.js" */
/** @import {Answering, Widget} from "./widgets.js" */
import { MOVES, pressOf } from "./input.js";
import { overflows, spread } from "./labels.js";
import { directionOf, focusWords, keysFor, make, say } from "./screen.js";
import { Selection } from "./selection.js";

/** Options stand side by side while there are few, and their labels are this short together. */
const ROW_LETTERS = 60;
/** Each digit picks at once in a list, so a longer one has no numbers. */
const MOST_NUMBERED = 9;
/** A scale whose points would be closer than this does not stand in one row. */
const LEAST_POINT_PX = 28;
const POINTS_IN_A_ROW = 7;

/**
 * Make a button for each option. A picture with an option's label acts as that option.
 * @param {string[]} labels @param {string[]} keys @param {string} layout @param {Answering} around
 * @param {(option: number, press: Press) => void} pick
 */
function optionButtons(labels, keys, layout, around, pick) {
  const group = make("div", { class: `options ${layout}`, "aria-labelledby": "words" });
  group.style.setProperty("--count", String(labels.length));
  // Space is handled as a key. The browser would also click for it.
  group.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  // Each button is mirrored, and never their order: Left must stay on the left.
  const dir = directionOf(labels.join(""));
  const faces = labels.map((label, i) => {
    const key = make("kbd", { dir: "ltr" }, keys[i]);
    if (!layout.startsWith("scale")) key.setAttribute("aria-hidden", "true");
    const text = make("span", { class: "label", dir: "auto" }, label);
    const button = make("button", { type: "button", tabindex: "0", dir }, key, " ", text);
    const tile = around.tiles.get(label);
    /** @param {MouseEvent} click */
    const clicked = (click) => around.counts(pressOf(click)) && pick(i, pressOf(click));
    group.appendChild(button).addEventListener("click", clicked);
    tile?.addEventListener("click", clicked, { signal: around.signal });
    return tile ? [button, tile] : [button];
  });
  /** The option that has the focus, or -1. */
  const focused = () => faces.findIndex(([button]) => button === document.activeElement);
  return { group, faces, focused };
}

/** Set a scale in one row. If that breaks a word even in small type, or crowds the points, stand
 * it upright, or with only its ends named, set it in several rows.
 * @param {HTMLElement} scale */
function fitScale(scale) {
  const labels = [...scale.querySelectorAll("span")];
  const ends = scale.classList.contains("ends");
  scale.classList.remove("small", "upright", "wrapped");
  scale.classList.toggle("small", !ends && overflows(labels));
  const crowded = scale.clientWidth < LEAST_POINT_PX * labels.length;
  const rows = Math.ceil(labels.length / POINTS_IN_A_ROW);
  scale.style.setProperty("--across", String(Math.ceil(labels.length / rows)));
  scale.classList.toggle("wrapped", ends && crowded);
  scale.classList.toggle("upright", !ends && (crowded || overflows(labels)));
  if (ends) spread(labels);
  scale.style.setProperty("--above", `${labels[0].offsetHeight}px`);
}

/** A choice or a rating scale. A second click takes an optional answer back.
 * @param {Asked} asked @param {Answering} around @returns {Widget} */
export function choice(asked, around) {
  const scale = asked.kind === "likert";
  const given = (scale ? asked.labels : asked.options) ?? [];
  // A tie stands between the pair. Their keys stay 1 and 2, and that of the tie is 0.
  const order = asked.tie ? [0, 2, 1] : given.map((_, i) => i);
  const labels = order.map((i) => given[i]);
  const first = scale ? (asked.lowest ?? 1) : 1;
  const keys = asked.tie ? ["1", "0", "2"] : order.map((i) => String(first + i));
  const short = labels.length <= 4 && labels.join("").length <= ROW_LETTERS;
  let layout = short || asked.tie || asked.consent || around.tiles.size ? "row" : "column";
  if (scale) layout = `scale ${labels.slice(1, -1).some(Boolean) ? "named" : "ends"}`;

  /** In a row the arrows start from the middle, so that neither end is nearer.
   * @param {string} name @param {number} now */
  function moved(name, now) {
    const move = MOVES[name];
    if (!move || now >= 0) return move && now + move;
    if (asked.tie) return { left: 0, right: 2 }[name] ?? 1;
    return layout === "column" ? 0 : Math.floor((labels.length - Number(move < 0)) / 2);
  }
  /** @param {number} chosen */
  function draw(chosen) {
    faces.forEach((all, i) => {
      all[0].setAttribute("role", "radio");
      all[0].setAttribute("aria-checked", String(i === chosen));
      all[0].tabIndex = i === Math.max(chosen, 0) ? 0 : -1;
      for (const face of all) face.classList.toggle("chosen", i === chosen);
    });
    if (chosen >= 0) faces[chosen][0].focus();
    else if (focused() >= 0) focusWords();
  }
  const selection = new Selection(
    {
      count: labels.length,
      signed: first < 0,
      moved,
      placeOf: (typed) => keys.indexOf(typed.replace(/[.,]+$/, "")),
      mayBecome: (typed) => keys.some((key) => key.startsWith(typed)),
      ignores: () => true,
      draw,
    },
    around,
  );
  const { group, faces, focused } = optionButtons(labels, keys, layout, around, (option, press) => {
    selection.select(option === selection.place && !asked.required ? -1 : option, press);
  });
  group.setAttribute("role", "radiogroup");
  draw(-1);
  return {
    element: group,
    keys: keysFor("choose"),
    fit: () => (scale ? fitScale(group) : undefined),
    changes: () => selection.changes,
    press(press) {
      const picks = ["enter", "space"].includes(press.name) && press.source === "keyboard";
      if (!picks || [-1, selection.place].includes(focused())) return selection.press(press);
      selection.select(focused(), press);
      return true;
    },
    read() {
      const [chosen, typed] = [selection.place, selection.takeTyped()];
      if (chosen < 0) return [null, typed && say("need_answer")];
      return [scale ? first + chosen : order[chosen], ""];
    },
  };
}

/** Options of which several are picked: by number or click, or under a cursor that the arrows and
 * Tab move. Picking one again takes it back.
 *
 * In a ranking each pick takes the next place, and Enter picks until all have one. Where all that
 * apply are ticked, Space ticks, and so does Enter just after the cursor has moved.
 * @param {Asked} asked @param {Answering} around @returns {Widget} */
export function list({ kind, options = [] }, around) {
  const ranks = kind === "rank";
  /** @type {number[]} */
  let picked = [];
  let [cursor, changes, justMoved, tabbed] = [-1, 0, false, false];

  /** @param {number} option @param {Press} press */
  function pick(option, press) {
    const undone = picked.includes(option);
    picked = undone ? picked.filter((one) => one !== option) : [...picked, option];
    changes += Number(undone);
    justMoved = false;
    around.edited(press);
    const left = [...options.keys()].filter((i) => !picked.includes(i));
    if (ranks && picked.includes(cursor)) cursor = left.find((i) => i > cursor) ?? left[0] ?? -1;
    draw();
    faces[cursor < 0 ? option : cursor][0].focus({ preventScroll: press.name === "click" });
  }
  function draw() {
    faces.forEach((all, i) => {
      const place = picked.indexOf(i) + 1;
      all[0].setAttribute(ranks ? "aria-pressed" : "aria-checked", String(place > 0));
      for (const face of all) face.classList.toggle("chosen", i === cursor);
      if (!ranks) return all[0].setAttribute("role", "checkbox");
      const name = place ? say("rank_place", { option: options[i], place }) : options[i];
      all[0].setAttribute("aria-label", name);
      for (const face of all) face.dataset.place = place ? String(place) : "";
    });
  }
  /** The option that a key picks or takes back, or -1. @param {Press} press */
  function optionOf({ name, source }) {
    const [last, button] = [picked.at(-1) ?? -1, source === "joystick" && /^\d$/.test(name)];
    if (name === "backspace" || (ranks && button)) return last;
    if (name === "space") return !ranks || tabbed ? cursor : -1;
    if (name !== "enter") return button ? cursor : keys.indexOf(name);
    const picking = ranks ? picked.length < options.length : justMoved && !picked.includes(cursor);
    return picking ? cursor : -1;
  }
  const keys = options.map((_, i) => (options.length > MOST_NUMBERED ? "" : String(i + 1)));
  const layout = `column ${ranks ? "ranking" : "several"}`;
  const { group, faces, focused } = optionButtons(options, keys, layout, around, pick);
  group.setAttribute("role", "group");
  const note = make("p", { dir: "auto" }, say("several"));
  /** @param {FocusEvent} event */
  function follow(event) {
    if (!tabbed) return;
    [cursor, justMoved] = [event.type === "focusin" ? focused() : -1, true];
    draw();
  }
  group.addEventListener("focusin", follow);
  group.addEventListener("focusout", follow);
  draw();
  return {
    element: ranks ? group : make("div", { class: "ticking" }, note, group),
    keys: keysFor(kind),
    changes: () => changes,
    press(press) {
      const [move, option] = [MOVES[press.name], optionOf(press)];
      tabbed = press.name === "tab";
      if (option >= 0) pick(option, press);
      if (!move) return option >= 0;
      cursor = cursor < 0 ? 0 : (cursor + move + options.length) % options.length;
      justMoved = true;
      around.edited(press);
      draw();
      faces[cursor][0].focus();
      return true;
    },
    read() {
      if (!picked.length) return [null, ""];
      if (!ranks) return [[...picked].sort((a, b) => a - b), ""];
      return [picked, picked.length === options.length ? "" : say("need_ranks")];
    },
  };
}
