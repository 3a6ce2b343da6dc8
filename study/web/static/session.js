// The session as the page sees it: each prompt of the server is shown, and gives a message.

/** @import {Clip, End, Message, Page, Play, Prompt, Question, Timing} from "./types.js" */
/** @import {Link} from "./link.js" */
import { question, read, wantsToStop } from "./dialogs.js";
import { hold } from "./downloads.js";
import { BREAK, Interrupted, input, watched } from "./input.js";
import * as player from "./player.js";
import * as screen from "./screen.js";
import { seconds } from "./waiting.js";

const LIMIT_KEYS = 500;
const LOADING_MS = 500;

export class Session {
  #link;
  #fullscreen;
  /** The onset of the first clip that was last reported. Keys are timed from it. */
  #zero_s = 0;
  /** How many clips have failed since one was last played to its end. */
  #failures = 0;
  /** What the page that follows a voided trial adds, so that it need not happen again. */
  #advice = "";

  /** @param {Link} link @param {boolean} fullscreen Whether the study needs it. */
  constructor(link, fullscreen) {
    this.#link = link;
    this.#fullscreen = fullscreen;
  }

  /** Go from prompt to prompt, and give the last. @param {Prompt} prompt @returns {Promise<End>} */
  async run(prompt) {
    while (prompt.type !== "end") prompt = await this.#step(prompt);
    return prompt;
  }

  /** Enter full screen if the study needs it. A browser allows that only just after a press. */
  async enterFullscreen() {
    if (this.#lacksFullscreen()) await document.documentElement.requestFullscreen().catch(() => {});
  }

  #lacksFullscreen() {
    return this.#fullscreen && document.fullscreenEnabled && !document.fullscreenElement;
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
      this.#link.send(message, prompt.trial, false).catch(() => {});
      message = await this.#reply((prompt = prompt.then));
    }
    const listened = prompt.type === "play" && prompt.listen && message.type === "played";
    const keep = Boolean(listened) || message.type === "answer" || message.reason === "stop_key";
    this.#advice = message.type === "void" ? this.#adviceFor(String(message.reason)) : "";
    screen.clear(message.type === "answer");
    const timer = setTimeout(() => screen.hint(screen.say("loading")), LOADING_MS);
    return this.#link.send(message, prompt.trial, keep).finally(() => clearTimeout(timer));
  }

  /** @param {string} reason Why a trial was voided. */
  #adviceFor(reason) {
    if (reason === "left_fullscreen") return screen.say("need_fullscreen");
    if (reason === "hidden" || reason === "focus_lost") return screen.say("welcome");
    // A clip that failed is fetched afresh, which may be all that it needs.
    return reason === "media_error" && ++this.#failures > 1 ? screen.say("failed") : "";
  }

  /** Show a prompt, and give the message that replies to it.
   * @param {Page | Question | Play} prompt @returns {Promise<Message>} */
  async #reply(prompt) {
    /** @type {Timing[]} */
    const shown = [];
    const life = new AbortController();
    input.log = prompt.trial ? (input.log ?? []) : null;
    screen.dress(prompt);
    if (!(prompt.type === "question" && prompt.looping)) player.pause();
    try {
      if (prompt.type === "page") return await this.#read(prompt);
      if (prompt.type === "question") return await this.#ask(prompt, life.signal);
      await this.#getReady(prompt);
      input.log = input.log?.filter((press) => press.name === BREAK) ?? [];
      player.takeLoops();
      await watched(true, (signal) => player.play(signal, prompt, shown));
      this.#failures = 0;
      return { type: "played", id: prompt.id, ...this.#seen(shown) };
    } catch (error) {
      player.pause();
      if (!(error instanceof Interrupted) || error.reason === "closed") throw error;
      const told = { id: prompt.id, ...this.#seen(shown) };
      const stop = await this.#stopping(error.reason);
      return { type: stop ? "stop" : "void", reason: stop || error.reason, ...told };
    } finally {
      life.abort();
    }
  }

  /** After Escape, ask whether to stop. Give the reason to stop for, or "" to go on.
   * @param {string} reason */
  async #stopping(reason) {
    if (reason !== "escape") return { stop_key: "stop_key", quit: "escape" }[reason] ?? "";
    const log = input.log;
    input.log = null;
    try {
      return await watched(false, wantsToStop);
    } catch (error) {
      if (!(error instanceof Interrupted) || error.reason === "closed") throw error;
      // A second Escape takes the first one back.
      return error.reason === "stop_key" ? error.reason : "";
    } finally {
      input.log = log;
    }
  }

  /** Run an activity that Escape only pauses. If the person wants to stop, throw `quit`.
   * @template T @param {(signal: AbortSignal) => Promise<T>} activity @returns {Promise<T>} */
  async #pausable(activity) {
    for (;;) {
      try {
        return await watched(false, activity);
      } catch (error) {
        if (!(error instanceof Interrupted) || error.reason !== "escape") throw error;
        player.pause();
        const stop = await this.#stopping(error.reason);
        if (stop) throw new Interrupted(stop === "escape" ? "quit" : stop);
      }
    }
  }

  /** @param {Page} page */
  async #read({ id, title, paragraphs, wait_s }) {
    const until_ms = performance.now() + 1000 * wait_s;
    const text = this.#advice ? [...paragraphs, ...screen.plain(this.#advice)] : paragraphs;
    await this.#pausable((signal) => read(signal, title, text, until_ms));
    await this.enterFullscreen();
    return { type: "next", id };
  }

  /** @param {Question} asked @param {AbortSignal} life */
  async #ask(asked, life) {
    const clip = ["choice", "rank"].includes(asked.kind) ? asked.looping : null;
    /** @type {ReturnType<typeof question> | undefined} */
    let show;
    /** @param {AbortSignal} signal */
    const activity = async (signal) => {
      if (clip) await player.prepareLoop(signal, clip);
      if (clip) player.loop();
      else player.pause();
      show ??= question(asked, clip ? player.tiles : null, life);
      return show(signal);
    };
    const answer = await (asked.timed ? watched(true, activity) : this.#pausable(activity));
    const [loops, keys] = [player.takeLoops(), this.#takeKeys()];
    return { type: "answer", id: asked.id, ...answer, loops, keys };
  }

  /** Wait for the clips, and for the person to be looking. Nothing here voids the trial.
   * @param {Play} prompt */
  async #getReady(prompt) {
    await this.#pausable((signal) => player.load(signal, prompt.clips));
    for (let away = !document.hasFocus(); away || document.hidden || this.#lacksFullscreen(); ) {
      const text = screen.say(this.#lacksFullscreen() ? "need_fullscreen" : "focus_lost");
      await this.#pausable((signal) => read(signal, screen.say("paused"), screen.plain(text)));
      await this.enterFullscreen();
      away = false;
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
