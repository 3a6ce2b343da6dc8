// The participant's page, from the link to the way out.

/** @import {End, Wait} from "./types.js" */
import { describeDevice, enlargeWindow, lacksFullscreen } from "./device.js";
import { screenFits, windowFits, windowSize } from "./device.js";
import { read } from "./dialogs.js";
import { hold } from "./downloads.js";
import { Interrupted, input, interrupt, startInput, watched } from "./input.js";
import { Link, Refusal, fetchStudy } from "./link.js";
import * as player from "./player.js";
import * as screen from "./screen.js";
import { Session, waitFor } from "./session.js";
import { sleep } from "./waiting.js";

/** How long the code is shown before the page goes to the recruiter's address. */
const LEAVE_S = 5;

const { make, say } = screen;
const study = await fetchStudy();
const needs = study.screen;
const link = new Link(study, (away) => screen.status(away ? say("offline") : ""), giveUp);
const session = new Session(link, needs);

/** Show the last screen. @param {string} text @param {Node[]} more */
function close(text, more = []) {
  if (input.closed) return;
  interrupt("closed");
  link.close();
  player.pause();
  hold([]);
  screen.dress(null);
  screen.status("");
  screen.show("page", [screen.words("", screen.plain(text)), ...more]);
  screen.freeze();
  if (document.fullscreenElement) document.exitFullscreen().catch(() => {});
}

/** @param {unknown} error */
function giveUp(error) {
  const replaced = error instanceof Refusal && error.code === "replaced";
  if (!replaced && !input.closed) link.report(error);
  close(say(replaced ? "replaced" : "failed"));
}

/** Show the code, and send the person on. @param {End} end */
function finish({ text, code, url }) {
  const more = [];
  if (code) more.push(make("p", { class: "code" }, say("your_code"), " ", make("b", {}, code)));
  if (url) {
    more.push(make("a", { href: url, class: "go", dir: "auto" }, say("button")));
    more.push(make("p", { class: "note", dir: "auto" }, say("leaving", { seconds: LEAVE_S })));
    setTimeout(() => location.assign(url), 1000 * LEAVE_S);
  }
  close(text, more);
}

/** Run an activity outside the session, where there is nothing to stop.
 * @template T @param {(signal: AbortSignal) => Promise<T>} activity @returns {Promise<T>} */
async function outside(activity) {
  for (;;) {
    try {
      return await watched(false, activity);
    } catch (error) {
      if (!(error instanceof Interrupted) || input.closed) throw error;
    }
  }
}

/** Wait for a press. Until then a link's preview makes no record, and takes no session over. */
async function welcome() {
  const lines = [say("welcome")];
  if (needs.fullscreen) lines.push(say("need_fullscreen"));
  if (study.sound) lines.push(say("need_sound"));
  await outside((signal) => read(signal, study.title, screen.plain(lines.join("\n").trim())));
  player.allowSound();
  screen.clear(false);
  await session.keepFullscreen();
  const small = screen.plain(say("small_window"));
  if (screenFits(needs)) await enlargeWindow(needs, () => outside((s) => read(s, "", small)));
}

/** Ask for a slot until the server has another prompt. @param {Wait} wait @param {object} device */
async function queue(wait, device) {
  screen.dress(null);
  for (;;) {
    screen.show("page", [screen.words(study.title, screen.plain(wait.text))]);
    await sleep(1000 * wait.retry_s * (0.75 + Math.random() / 2));
    const prompt = await link.hello(device);
    if (prompt.type !== "wait") return prompt;
    wait = prompt;
  }
}

async function sit() {
  const measuring = describeDevice();
  const delivering = link.pending() && measuring.then((device) => link.hello(device));
  delivering?.catch(giveUp);
  await welcome();
  const device = { ...(await measuring), ...windowSize() };
  const first = delivering ?? link.hello(device);
  let prompt = await session.run(await outside((signal) => waitFor(signal, first)));
  while (prompt.type === "wait") {
    const next = await queue(prompt, device);
    // They may be looking elsewhere by now, and sound and full screen need a press.
    if (next.type !== "end") await welcome();
    prompt = await session.run(next);
  }
  finish(prompt);
}

screen.startScreen(study);
startInput(study.stop_key, needs.fullscreen);
screen.part("#stop").addEventListener("click", () => interrupt("escape"));
addEventListener("resize", () => {
  if (!windowFits(needs) && !lacksFullscreen(needs)) interrupt("small_window");
});
addEventListener("pagehide", () => {
  if (input.closed) return;
  link.leave();
  interrupt("closed");
  addEventListener("pageshow", () => location.reload());
});
addEventListener("error", (event) => link.report(event.error ?? event.message));
addEventListener("unhandledrejection", (event) => link.report(event.reason));
if (study.participant) sit().catch(giveUp);
else close(say("no_id"));
