// Clips are downloaded whole, one after another, and held in memory until they are played.

/** @import {Clip} from "./types.js" */
import { sleep } from "./waiting.js";

/** A download that brings nothing for this long is begun again. */
const SILENCE_MS = 20_000;
const RETRY_MS = 1000;

/** @typedef {{url: Promise<string>, bytes: number, control: AbortController}} Download */

/** @type {Map<string, Download>} */
const held = new Map();
/** @type {Set<string>} The clips that the browser's cache may hold a damaged copy of. */
const doubted = new Set();
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let heard_ms = 0;

/** Give a clip's bytes, or null if the connection failed.
 * @param {Clip} clip @param {Download} download */
async function attempt(clip, download) {
  const control = new AbortController();
  const abort = () => control.abort();
  download.control.signal.addEventListener("abort", abort, { signal: control.signal });
  let timer = setTimeout(abort, SILENCE_MS);
  try {
    const cache = doubted.has(clip.name) ? "reload" : "default";
    const response = await fetch(`media/${clip.name}`, { cache, signal: control.signal });
    if (response.status >= 500 || !response.body) return null;
    const [reader, chunks] = [response.body.getReader(), /** @type {BlobPart[]} */ ([])];
    download.bytes = 0;
    for (let next; response.ok && !(next = await reader.read()).done; ) {
      chunks.push(next.value);
      download.bytes += next.value.length;
      heard_ms = performance.now();
      clearTimeout(timer);
      timer = setTimeout(abort, SILENCE_MS);
    }
    return new Blob(chunks, { type: "video/mp4" });
  } catch {
    return null;
  } finally {
    clearTimeout(timer);
    abort();
  }
}

/** @param {Clip} clip @param {Download} download */
async function fetchWhole(clip, download) {
  for (;;) {
    download.control.signal.throwIfAborted();
    const blob = await attempt(clip, download);
    if (blob?.size === clip.size_bytes) return URL.createObjectURL(blob);
    if (blob) throw new Error(`${clip.name} has ${blob.size} of its ${clip.size_bytes} bytes`);
    await sleep(RETRY_MS);
  }
}

/** @param {Clip} clip */
function begin(clip) {
  if (!held.has(clip.name)) {
    /** @type {Download} */
    const download = {
      url: queue.then(() => fetchWhole(clip, download)),
      bytes: 0,
      control: new AbortController(),
    };
    held.set(clip.name, download);
    queue = download.url.catch(() => held.get(clip.name) === download && distrust(clip.name));
  }
  return /** @type {Download} */ (held.get(clip.name));
}

/** @param {string} name */
function release(name) {
  held.get(name)?.control.abort();
  held.get(name)?.url.then(URL.revokeObjectURL, () => {});
  held.delete(name);
}

/** Forget a clip that failed, so that it is fetched afresh when its trial comes again.
 * @param {string} name */
export function distrust(name) {
  doubted.add(name);
  release(name);
}

/** Download these clips, in this order, and let go of all others. @param {Clip[]} clips */
export function hold(clips) {
  for (const name of held.keys()) {
    if (!clips.some((clip) => clip.name === name)) release(name);
  }
  clips.forEach(begin);
}

/** The address of a clip in memory, once all of it is there. @param {Clip} clip */
export function addressOf(clip) {
  return begin(clip).url;
}

/** When the latest bytes of any clip arrived. */
export function lastHeard() {
  return heard_ms;
}

/** The share of these clips that has arrived. @param {Clip[]} clips */
export function arrived(clips) {
  const bytes = clips.reduce((sum, clip) => sum + (held.get(clip.name)?.bytes ?? 0), 0);
  return bytes / clips.reduce((sum, clip) => sum + clip.size_bytes, 0);
}
