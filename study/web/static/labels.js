// Keeps the labels of a scale or a slider whole, apart and on the screen.

import { part } from "./screen.js";

const GAP_PX = 8;

/** Move labels in from the edges, and put one that would touch another under it.
 * @param {HTMLElement[]} labels From left to right. */
export function spread(labels) {
  for (const label of labels) label.style.translate = label.style.marginTop = "";
  const room_px = part("main").clientWidth;
  /** @type {DOMRect[]} */
  const placed = [];
  // Every other label goes first, so that those between them give way, on both sides alike.
  const named = labels.filter((one) => one.textContent);
  for (const label of [0, 1].flatMap((odd) => named.filter((_, i) => i % 2 === odd))) {
    let box = label.getBoundingClientRect();
    const shift = Math.max(GAP_PX - box.left, 0) + Math.min(room_px - GAP_PX - box.right, 0);
    label.style.translate = `${shift}px`;
    const { top } = (box = label.getBoundingClientRect());
    for (const other of [...placed].sort((a, b) => a.top - b.top)) {
      const beside = other.right + GAP_PX <= box.left || box.right + GAP_PX <= other.left;
      if (beside || other.bottom <= box.top || box.bottom <= other.top) continue;
      label.style.marginTop = `${other.bottom - top + GAP_PX / 2}px`;
      box = label.getBoundingClientRect();
    }
    placed.push(box);
  }
}

/** Whether a word of any label is wider than the label's room. @param {HTMLElement[]} labels */
export function overflows(labels) {
  return labels.some((label) => label.scrollWidth > label.clientWidth);
}
