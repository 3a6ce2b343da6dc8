// The session as the page sees it: each prompt of the server is shown, and gives a message.

/** @import {Clip, End, Message, Needs, Page, Play, Prompt} from "./types.js" */
/** @import {Question, Timing, Wait} from "./types.js" */
/** @import {Link} from "./link.js" */
import { enlargeWindow, enterFullscreen, lacksFullscreen } from "./device.js";
import { question, read, wantsToStop } from "./dialogs.js";
import { hold } from "./downloads.js";
import { BREAK, Interrupted, input, watched } from "./input.js";
import * as player from "./player.js";
import * as screen from "./screen.js";
import { LOADING_MS, during, seconds, sleep } from "./waiting.js";

const LIMIT_KEYS = 500;
/** A page that is being closed first looks hidden. This wait tells the two apart. */
const CLOSING_MS = 200;
/** @type {Record<string, string | undefined>} By the reason for a void: the string that helps. */
const ADVICE = { left_fullscreen: "need_fullscreen", hidden: "welcome", focus_lost: "welcome" };

/** The session is to stop. `reason` is that of a `stop` message. */
class Stop extends Interrupted {}

/** Wait for the server. If that takes long, hold the motion and say so.
 * @template T @param {AbortSignal} signal @param {Promise<T>} reply @param {boolean} keepClip */
export function waitFor(signal, reply, keepClip = false) {
  screen.clear(keepClip);
  const timer = setTimeout(() => {
    player.pause();
    screen.hint(screen.say("loading"));
  }, LOADING_MS);
  signal.addEventListener("abort", () => clearTimeout(timer));
  return during(signal, reply);
}

/**
 * Run an activity. An interruption stops any motion at once, and Escape asks whether to stop.
 * After that the activity runs again, unless it is `timed`: then the interruption is thrown.
 * @template T @param {boolean | Promise<boolean>} timed A promise, if the server has yet to say.
 * @param {(signal: AbortSignal) => Promise<T>} activity @returns {Promise<T>}
 */
async function attend(timed, activity) {
  for (;;) {
    try {
      return await watched(Boolean(timed), activity);
    } catch (error) {
      player.pause();
      if (!(error instanceof Interrupted) || input.closed) throw error;
      if (error.reason === "stop_key") throw new Stop(error.reason);
      if (error.reason === "escape") await askToStop();
      const told = timed;
      if (typeof told !== "boolean") timed = await attend(false, (signal) => waitFor(signal, told));
      if (timed) throw error;
    }
  }
}

/** Ask whether to stop, and throw `Stop` if so. A second Escape takes the first one back. */
async function askToStop() {
  const log = input.log;
  input.log = null;
  const reason = await watched(false, wantsToStop).catch((error) => {
    if (!(error instanceof Interrupted) || input.closed) throw error;
  });
  input.log = log;
  if (reason) throw new Stop(reason);
}

export class Session {
  #link;
  #needs;
  /** The onset of the first clip that was last reported. Keys are timed from it. */
  #zero_s = 0;
  /** How many clips have failed since one was last played to its end. */
  #failures = 0;
  /** What the page that follows a voided trial adds, so that it need not happen again. */
  #advice = "";

  /** @param {Link} link @param {Needs} needs */
  constructor(link, needs) {
    this.#link = link;
    this.#needs = needs;
  }

  /** Go from prompt to prompt, and give the last.
   * @param {Prompt} prompt @returns {Promise<End | Wait>} */
  async run(prompt) {
    while (prompt.type !== "end" && prompt.type !== "wait") prompt = await this.#step(prompt);
    return prompt;
  }

  /** Enter full screen if the study needs it. Call it just after a press. */
  async keepFullscreen() {
    if (lacksFullscreen(this.#needs)) await enterFullscreen(this.#needs);
  }

  /** @param {Page | Question | Play} prompt */
  async #step(prompt) {
    /** @type {Clip[]} */
    let needed = prompt.type === "play" ? prompt.clips : [];
    if (prompt.type === "question" && prompt.looping) needed = [prompt.looping];
    hold([...needed, ...prompt.ahead]);
    let message = await this.#reply(prompt);
    if (prompt.type === "play" && prompt.then && message.type === "played") {
      // The question follows the last frame at once. A refusal closes the page by itself.
      const timed = this.#link.send(message, prompt.trial, false).then(
        (asked) => asked.type !== "question" || asked.timed,
        () => true,
      );
      message = await this.#reply((prompt = prompt.then), timed);
    }
    this.#advice = message.type === "void" ? this.#adviceFor(String(message.reason)) : "";
    return this.#send(message, prompt);
  }

  /** Give the prompt that acknowledges a message, or a stop that is made while waiting for it.
   * @param {Message} message @param {Page | Question | Play} prompt @returns {Promise<Prompt>} */
  async #send(message, prompt) {
    const listened = prompt.type === "play" && prompt.listen && message.type === "played";
    const keep = Boolean(listened) || message.type === "answer" || message.reason === "stop_key";
    const reply = this.#link.send(message, prompt.trial, keep);
    if (message.type === "stop") {
      screen.dress(null);
      screen.show("page", [screen.words("", screen.plain(screen.say("stopping")))]);
      return reply;
    }
    try {
      return await attend(false, (signal) => waitFor(signal, reply, message.type === "answer"));
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      const stop = { type: "stop", id: prompt.id, reason: error.reason, ...this.#seen([]) };
      return this.#send(stop, prompt);
    }
  }

  /** @param {string} reason Why a trial was voided. */
  #adviceFor(reason) {
    // A clip that failed is fetched afresh, which may be all that it needs.
    const name = reason === "media_error" && ++this.#failures > 1 ? "failed" : ADVICE[reason];
    return name ? screen.say(name) : "";
  }

  /** Show a prompt, and give the message that replies to it.
   * @param {Page | Question | Play} prompt @param {Promise<boolean>} [timed] As for `attend`.
   * @returns {Promise<Message>} */
  async #reply(prompt, timed) {
    /** @type {Timing[]} */
    const shown = [];
    const life = new AbortController();
    input.log = prompt.trial ? (input.log ?? []) : null;
    screen.dress(prompt);
    if (!(prompt.type === "question" && prompt.looping)) player.pause();
    try {
      if (prompt.type === "page") return await this.#read(prompt);
      if (prompt.type === "question") return await this.#ask(prompt, life.signal, timed);
      await this.#getReady(prompt);
      const asksBreak = prompt.listen?.key === "space" ? [BREAK] : [BREAK, "space"];
      input.log = input.log?.filter((press) => asksBreak.includes(press.name)) ?? [];
      await attend(true, (signal) => player.play(signal, prompt, shown));
      this.#failures = 0;
      return { type: "played", id: prompt.id, ...this.#seen(shown) };
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      const type = error instanceof Stop ? "stop" : "void";
      if (type === "void") {
        screen.clear(false);
        await sleep(CLOSING_MS);
      }
      if (input.closed) throw error;
      return { type, id: prompt.id, reason: error.reason, ...this.#seen(shown) };
    } finally {
      life.abort();
    }
  }

  /** @param {Page} page */
  async #read({ id, title, paragraphs, wait_s }) {
    const until_ms = performance.now() + 1000 * wait_s;
    const text = this.#advice ? [...paragraphs, ...screen.plain(this.#advice)] : paragraphs;
    await attend(false, (signal) => read(signal, title, text, until_ms));
    await this.keepFullscreen();
    return { type: "next", id };
  }

  /** @param {Question} asked @param {AbortSignal} life @param {boolean | Promise<boolean>} timed */
  async #ask(asked, life, timed = asked.timed) {
    const clip = ["choice", "rank"].includes(asked.kind) ? asked.looping : null;
    /** @type {ReturnType<typeof question> | undefined} */
    let show;
    player.takeLoops(); // What played while the page waited for this question does not count.
    const answer = await attend(timed, async (signal) => {
      if (clip) await player.prepareLoop(signal, clip);
      if (clip) player.loop();
      else player.pause();
      show ??= question(asked, clip ? player.tiles : null, life);
      return show(signal);
    });
    const [loops, keys] = [player.takeLoops(), this.#takeKeys()];
    return { type: "answer", id: asked.id, ...answer, loops, keys };
  }

  /** Wait for the clips, and for the person to be looking. Nothing here voids the trial.
   * @param {Play} prompt */
  async #getReady(prompt) {
    /** @param {string} name */
    const pause = (name) => {
      const text = screen.plain(screen.say(name));
      return attend(false, (signal) => read(signal, screen.say("paused"), text));
    };
    const needs = this.#needs;
    await attend(false, (signal) => player.load(signal, prompt.clips));
    for (let away = !document.hasFocus(); away || document.hidden || lacksFullscreen(needs); ) {
      await pause(lacksFullscreen(needs) ? "need_fullscreen" : "focus_lost");
      await this.keepFullscreen();
      away = false;
    }
    if (!(await enlargeWindow(needs, () => pause("small_window")))) {
      throw new Stop("unsuitable_device");
    }
  }

  /** What was shown and pressed since the last message. @param {Timing[]} shown */
  #seen(shown) {
    this.#zero_s = shown[0]?.onset_s ?? this.#zero_s;
    return { shown, keys: this.#takeKeys(), input: input.source };
  }

  #takeKeys() {
    const presses = input.log?.splice(0).slice(0, LIMIT_KEYS) ?? [];
    return presses.map(({ name, t_ms }) => ({ name, t_s: seconds(t_ms - 1000 * this.#zero_s) }));
  }
}
