// Plays clips, and measures how they were shown.

/** @import {Clip, Play, Timing} from "./types.js" */
import { windowSize } from "./device.js";
import { makeRoom } from "./dialogs.js";
import { addressOf, arrived, distrust, lastHeard } from "./downloads.js";
import { input, interrupt, onPress } from "./input.js";
import * as screen from "./screen.js";
import { LOADING_MS, OFFLINE_MS, during, every, happens } from "./waiting.js";
import { nextFrame, presented, seconds, sleep } from "./waiting.js";

/** A clip that falls this far behind the clock has stalled. */
const STALL_MS = 500;
/** So has one that takes this long to open, or to start. */
const START_MS = 10_000;

const { make, part, say } = screen;
// One element plays every clip: Safari allows sound for each element separately.
const video = /** @type {HTMLVideoElement} */ (part("video"));
/** @type {Map<string, HTMLElement>} The pictures of the open clip, by their labels. */
export const tiles = new Map();
const cross = make("div", { class: "cross" });
let [opened, looping, loops] = ["", false, 0];

video.addEventListener("contextmenu", (event) => event.preventDefault());
video.addEventListener("error", () => {
  const name = opened;
  distrust(name);
  fail(new Error(`${name} cannot be played: ${video.error?.message}`));
});
video.addEventListener("ended", () => {
  if (looping) {
    loops += 1;
    start();
  }
});

/** Void the trial, and put the cause in the journal. @param {Error} cause */
function fail(cause) {
  interrupt("media_error");
  opened = "";
  reportError(cause);
}

function start() {
  // Pausing before it has begun is no failure.
  video.play().catch((error) => error.name === "AbortError" || fail(error));
}

/** Let clips have sound. A browser allows it only just after a press. */
export function allowSound() {
  video.load();
}

/** Stop playing. */
export function pause() {
  looping = input.moving = false;
  video.pause();
}

/** Wait for a download. A failure interrupts the activity. @param {Clip} clip */
function downloaded(clip) {
  return addressOf(clip).catch((error) => {
    if (error.name !== "AbortError") fail(error);
    return "";
  });
}

/** Put a clip's first frame and its labels behind what is on the screen.
 * @param {AbortSignal} signal @param {Clip} clip */
async function open(signal, clip) {
  const address = await during(signal, downloaded(clip));
  const rows = new Set(clip.tiles.map(([, top]) => top)).size;
  part("#stage").classList.toggle("row", clip.tiles.length > 1 && rows === 1);
  part("#stage").style.setProperty("--ratio", String(clip.width_px / clip.height_px));
  document.body.style.setProperty("--around", clip.background);
  tiles.clear();
  const boxes = clip.tiles.map((shares, i) => {
    const label = clip.labels?.[i] ?? "";
    const tile = make("div", { class: "tile" }, make("span", { dir: "auto" }, label));
    const [left, top, width, height] = shares.map((share) => `${100 * share}%`);
    Object.assign(tile.style, { left, top, width, height });
    if (label) tiles.set(label, tile);
    return tile;
  });
  part("#tiles").replaceChildren(...boxes);
  if (!address) return;
  [opened, video.src] = [clip.name, address];
  // An error ends the wait too: under a question that is not timed, it voids nothing.
  // The file is whole, so its first frame is enough. WebKit never says that it can play through.
  const ready = Promise.race(["loadeddata", "error"].map((e) => happens(signal, video, e)));
  if (!(await during(signal, Promise.race([ready, sleep(START_MS)])))) interrupt("stalled");
}

/**
 * Play the open clip to its end. `timing` is kept up to date, in case it is interrupted.
 * @param {AbortSignal} signal @param {Clip} clip @param {Timing} timing
 */
async function playOnce(signal, clip, timing) {
  const dropped = () => video.getVideoPlaybackQuality().droppedVideoFrames;
  const [asked_ms, droppedBefore] = [performance.now(), dropped()];
  /** @type {number[]} For each frame: when it was presented, less its time in the clip. */
  const zeros_ms = [];
  let [onset_ms, lag_ms, callback, playing] = [asked_ms, Infinity, 0, true];

  function follow() {
    callback = video.requestVideoFrameCallback((_, frame) => {
      if (frame.mediaTime > 0) zeros_ms.push(frame.expectedDisplayTime - 1000 * frame.mediaTime);
      follow();
    });
  }
  /** The median over the frames, so that a time in the clip and that of a key share one zero. */
  const zero = () => zeros_ms.sort((a, b) => a - b)[zeros_ms.length >> 1] ?? onset_ms;
  function settle() {
    if (!playing) return;
    playing = false;
    video.cancelVideoFrameCallback(callback);
    timing.onset_s = seconds(zero());
    timing.duration_s = seconds(Math.max(performance.now() - zero(), 0));
    timing.late_frames = dropped() - droppedBefore;
  }
  signal.addEventListener("abort", settle);
  every(signal, 100, () => {
    if (!playing || video.ended) return;
    const behind_ms = performance.now() - asked_ms - 1000 * video.currentTime;
    if (video.currentTime > 0) lag_ms = Math.min(lag_ms, behind_ms);
    if (video.paused || behind_ms > Math.min(lag_ms + STALL_MS, START_MS)) interrupt("stalled");
  });
  const uncovered = presented().then((t_ms) => (onset_ms = t_ms));
  follow();
  start();
  await Promise.all([happens(signal, video, "ended"), uncovered]);
  // Chromium says that a clip has ended before its last frame has had its time.
  await during(signal, sleep(zero() + 1000 * clip.duration_s - performance.now()));
  settle();
}

/**
 * Wait until a prompt's clips have arrived, and say so if that takes long.
 * @param {AbortSignal} signal @param {Clip[]} clips
 */
export async function load(signal, clips) {
  const all = Promise.allSettled(clips.map(addressOf));
  if (await during(signal, Promise.race([all, sleep(LOADING_MS)]))) return;
  const bar = make("progress", { max: "1", "aria-labelledby": "words" });
  screen.show("page", [screen.words("", screen.plain(say("loading"))), bar]);
  const began_ms = performance.now();
  every(signal, 100, () => {
    bar.value = arrived(clips);
    const silent_ms = performance.now() - Math.max(lastHeard(), began_ms);
    screen.hint(silent_ms > OFFLINE_MS ? say("offline") : "");
  });
  await during(signal, all);
}

/**
 * Show a prompt's clips in turn, and add to `shown` each one that begins.
 * @param {AbortSignal} signal @param {Play} prompt @param {Timing[]} shown
 */
export async function play(signal, { clips, fixation_s, hint, listen, then }, shown) {
  // With no keyboard, a tap, a click or the trigger stands for the key.
  onPress(signal, (press) => {
    const other = press.name === "click" || (press.source === "joystick" && press.name === "enter");
    if (listen && other && press.name !== listen.key) {
      input.log?.push({ ...press, name: listen.key });
    }
    return press.source === "keyboard" && !/^(f\d+|space)$/.test(press.name);
  });
  if (listen && input.source === "touch") hint = `${hint} ${say("detect_touch")}`.trim();
  input.moving = true;
  for (const clip of clips) {
    screen.show("blank");
    await during(signal, open(signal, clip));
    if (fixation_s) {
      const label = clip.labels?.length === 1 ? clip.labels[0] : "";
      screen.show("blank", [make("h1", { class: "ahead", dir: "auto" }, label), cross]);
      const until_ms = (await during(signal, nextFrame())) + 1000 * fixation_s;
      await during(signal, sleep(until_ms - performance.now()));
    }
    // The room for a question is kept free from the start, so that the pictures do not move.
    makeRoom(then?.looping ? then : null);
    screen.show("clip", [], hint);
    const timing = { onset_s: 0, duration_s: 0, late_frames: 0, ...windowSize() };
    shown.push(timing);
    await playOnce(signal, clip, timing);
  }
  input.moving = false;
  if (listen) {
    screen.show("blank", [], hint);
    const closed_s = shown[0].onset_s + clips[0].duration_s + listen.after_s;
    await during(signal, sleep(1000 * closed_s - performance.now()));
  }
}

/** Open the clip that a question stands under, unless it has just been played.
 * @param {AbortSignal} signal @param {Clip} clip */
export async function prepareLoop(signal, clip) {
  document.body.classList.add("raised");
  if (opened === clip.name) return;
  await load(signal, [clip]);
  await open(signal, clip);
}

/** Keep the open clip playing. */
export function loop() {
  looping = input.moving = true;
  if (opened) start();
}

/** How many whole showings there have been in a loop since this was last asked. */
export function takeLoops() {
  const count = loops;
  loops = 0;
  return count;
}
