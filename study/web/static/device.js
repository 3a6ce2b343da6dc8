// What the page finds out about the screen and the browser. None of it identifies a person.

/** @import {Needs} from "./types.js" */
import { nextFrame, sleep } from "./waiting.js";

const FRAMES_MEASURED = 12;
/** How often a person is asked to enlarge the window, before the device counts as unsuitable. */
const ASKINGS = 3;
/** How long a window may take to fill the screen. */
const GROWING_MS = 1000;
/** In the order to try: Edge also says that it is Chrome, and Chrome that it is Safari. */
const BROWSERS = { Edg: "Edge", OPR: "Opera", Firefox: "Firefox", Chrome: "Chrome" };

function browser() {
  for (const [token, name] of Object.entries({ ...BROWSERS, Version: "Safari" })) {
    const version = new RegExp(`${token}/(\\d{1,4})`).exec(navigator.userAgent);
    if (version) return `${name} ${version[1]}`;
  }
  return "Other";
}

async function refreshRate() {
  const gaps_ms = [];
  for (let before_ms = await nextFrame(); gaps_ms.length < FRAMES_MEASURED; ) {
    const now_ms = await nextFrame();
    gaps_ms.push(now_ms - before_ms);
    before_ms = now_ms;
  }
  // The mean of the middle half: some browsers round their clock to a millisecond.
  const middle = gaps_ms.sort((a, b) => a - b).slice(FRAMES_MEASURED / 4, -FRAMES_MEASURED / 4);
  const rate_hz = Math.round((1000 * middle.length) / middle.reduce((a, b) => a + b));
  return rate_hz > 0 && rate_hz <= 2000 ? rate_hz : null;
}

const touch = () => matchMedia("(pointer: coarse)").matches;

/** The screen's width and height. iOS gives them upright, however the device is held. */
function screenSize() {
  const size = [screen.width, screen.height].map(Math.round);
  return touch() && innerWidth > innerHeight ? size.sort((a, b) => b - a) : size;
}

export function windowSize() {
  return { window_width_px: innerWidth, window_height_px: innerHeight };
}

/** @param {Needs} needs @param {number[]} size */
function holds(needs, [width_px, height_px]) {
  return width_px >= needs.min_width_px && height_px >= needs.min_height_px;
}

/** @param {Needs} needs */
export function windowFits(needs) {
  return holds(needs, [innerWidth, innerHeight]);
}

/** Whether the window could be made to fit. @param {Needs} needs */
export function screenFits(needs) {
  return holds(needs, screenSize()) || (touch() && holds(needs, screenSize().reverse()));
}

/** @param {Needs} needs */
export function lacksFullscreen(needs) {
  return needs.fullscreen && document.fullscreenEnabled && !document.fullscreenElement;
}

/** A browser allows this only just after a press. @param {Needs} needs */
export async function enterFullscreen(needs) {
  if (!document.fullscreenEnabled || document.fullscreenElement) return;
  const until_ms = performance.now() + GROWING_MS;
  const entering = document.documentElement.requestFullscreen().catch(() => {});
  await Promise.race([entering, sleep(GROWING_MS)]);
  while (!windowFits(needs) && performance.now() < until_ms) await sleep(20);
}

/**
 * Have the window enlarged, by hand or else to full screen, and say whether it then fits.
 * @param {Needs} needs @param {() => Promise<unknown>} ask Asks for it, and waits for a press.
 */
export async function enlargeWindow(needs, ask) {
  for (let asked = 0; asked < ASKINGS && !windowFits(needs); asked++) {
    await ask();
    if (!windowFits(needs)) await enterFullscreen(needs);
  }
  return windowFits(needs);
}

export async function describeDevice() {
  const [width_px, height_px] = screenSize();
  const video = document.createElement("video");
  const decodes = video.canPlayType('video/mp4; codecs="avc1.640028"') !== "";
  return {
    width_px,
    height_px,
    pixel_ratio: devicePixelRatio,
    refresh_hz: await refreshRate(),
    browser: browser(),
    touch: touch(),
    plays_video: decodes && "requestVideoFrameCallback" in video,
    has_fullscreen: Boolean(document.fullscreenEnabled),
  };
}
