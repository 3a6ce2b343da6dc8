// Times, and waits that end with the activity that they belong to.

/** A wait says that it is one after this long. */
export const LOADING_MS = 500;
/** After this long without a byte, it says that there is no connection. */
export const OFFLINE_MS = 5000;

/** A time for the record, to the microsecond. @param {number} ms */
export function seconds(ms) {
  return Math.round(1000 * ms) / 1e6;
}

/** @param {number} ms @returns {Promise<void>} */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Wait for a promise, and throw if the activity was given up meanwhile.
 * @template T @param {AbortSignal} signal @param {Promise<T>} promise
 */
export async function during(signal, promise) {
  const value = await promise;
  signal.throwIfAborted();
  return value;
}

/** @param {AbortSignal} signal @param {EventTarget} target @param {string} type */
export function happens(signal, target, type) {
  return new Promise((resolve) => target.addEventListener(type, resolve, { signal, once: true }));
}

/** Call a function again and again while the activity lasts.
 * @param {AbortSignal} signal @param {number} ms @param {() => void} call */
export function every(signal, ms, call) {
  const timer = setInterval(call, ms);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** @returns {Promise<number>} The time at which the next frame begins, in milliseconds. */
export function nextFrame() {
  return new Promise(requestAnimationFrame);
}

/** The time at which what was just put on the page reaches the screen.
 * The next frame draws it, and is presented when the one after that begins. */
export async function presented() {
  await nextFrame();
  return nextFrame();
}
