// The connection to the server. A message is sent again until it is acknowledged, and a confirmed
// answer is kept in the browser's storage until then.

/** @import {Message, Prompt, Study} from "./types.js" */
import { input } from "./input.js";
import { OFFLINE_MS, sleep } from "./waiting.js";

const TIMEOUT_MS = 30_000;
const LONGEST_RETRY_MS = 4000;
const PING_MS = 20_000;
const LIMIT_REPORTS = 20;

/** The server will not go on with this page. `code` is the server's, such as `replaced`. */
export class Refusal extends Error {
  /** @param {string} code @param {string} text */
  constructor(code, text) {
    super(text);
    this.code = code;
  }
}

/** @typedef {{prompt?: Prompt, token?: string, error?: string, text?: string}} Reply */

/** Make one request. Gives null if no reply of ours came: a proxy's error page is none.
 * @param {string} route @param {object} body @returns {Promise<Reply | null>} */
async function request(route, body) {
  try {
    const response = await fetch(`api/${route}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const reply = await response.json();
    return response.ok || reply.error ? reply : null;
  } catch {
    return null;
  }
}

/** Make a request until it is answered. `offline` is told whether the server is out of reach.
 * @param {string} route @param {object} body @param {(is: boolean) => void} offline */
async function insist(route, body, offline) {
  const slow = setTimeout(() => offline(true), OFFLINE_MS);
  for (let wait_ms = 250; ; wait_ms = Math.min(2 * wait_ms, LONGEST_RETRY_MS)) {
    const reply = await request(route, body);
    if (!reply || reply.error === "busy") offline(true);
    else if (reply.error !== "too_soon" && reply.error !== "too_fast") {
      clearTimeout(slow);
      offline(false);
      return reply;
    }
    // At random, so that the pages do not all come back to a restarted server at once.
    await sleep(wait_ms * (0.5 + Math.random() / 2));
  }
}

/** What tells this browser from others, so that a person's ID is not enough to act for them. */
function browserKey() {
  const name = `camstudy-key ${location.pathname}`;
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  let key = history.state?.key ?? bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  try {
    localStorage.setItem(name, (key = localStorage.getItem(name) ?? key));
  } catch {
    history.replaceState({ key }, ""); // With storage blocked, this still outlasts a reload.
  }
  return /** @type {string} */ (key);
}

/** The study that the link leads to. Until it comes, `start.js` explains the wait. */
export async function fetchStudy() {
  const reply = await insist("study", { query: location.search, key: browserKey() }, () => {});
  if (reply.error) throw new Refusal(reply.error, reply.text ?? "");
  return /** @type {Study} */ (reply);
}

export class Link {
  #token = "";
  #reports = 0;
  /** @type {Message[]} The acknowledged messages of the running trial. */
  #earlier = [];
  /** @type {Message[]} */
  #unanswered = [];
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #who;
  #key;
  #offline;
  #refused;

  /**
   * @param {Study} study
   * @param {(is: boolean) => void} offline Told whether the server is out of reach.
   * @param {(refusal: Refusal) => void} refused Told when this page cannot go on.
   */
  constructor({ participant, preview }, offline, refused) {
    this.#who = { participant, preview, key: browserKey() };
    this.#key = `camstudy ${location.pathname} ${participant}`;
    this.#offline = offline;
    this.#refused = refused;
    setInterval(() => {
      this.#tell({ type: input.active ? "active" : "ping" });
      input.active = false;
    }, PING_MS);
  }

  /** What an earlier page could not deliver.
   * @returns {{trial: string | null, messages: Message[]} | null} */
  pending() {
    try {
      return JSON.parse(localStorage.getItem(this.#key) ?? "null");
    } catch {
      return null;
    }
  }

  /** Begin the session, or take it over. @param {object} device */
  async hello(device) {
    const { trial, messages } = this.pending() ?? { trial: null, messages: [] };
    const reply = await insist("hello", { ...this.#who, device, pending: messages }, this.#offline);
    // Without a token nothing was delivered. After a fault, a reload sends it again.
    if (reply.token || (reply.error && reply.error !== "failed")) this.#store(null);
    this.#token = reply.token ?? "";
    const prompt = this.#promptOf(reply);
    this.#follow(prompt, trial, messages);
    return prompt;
  }

  /**
   * Send a message, after any that are on their way, and give the prompt that acknowledges it.
   * @param {Message} message
   * @param {string | null} trial
   * @param {boolean} keep Whether it should outlast a reload.
   */
  send(message, trial, keep) {
    this.#unanswered.push(message);
    const pending = { trial, messages: [...this.#earlier, ...this.#unanswered] };
    if (keep) this.#store(pending);
    const acknowledged = this.#queue.then(async () => {
      const earlier = this.#earlier;
      const body = { token: this.#token, message, earlier };
      const reply = await insist("message", body, this.#offline);
      this.#unanswered.shift();
      // After a fault, a reload sends it again. A later stop or another tab may have stored more.
      const own = keep && JSON.stringify(this.pending()) === JSON.stringify(pending);
      if (own && reply.error !== "failed") this.#store(null);
      const prompt = this.#promptOf(reply);
      this.#follow(prompt, trial, reply.error ? earlier : [...earlier, message]);
      return prompt;
    });
    this.#queue = acknowledged;
    return acknowledged;
  }

  /** Put an error in the journal, without the link, which holds the recruiter's ID.
   * @param {unknown} error */
  report(error) {
    const told = error instanceof Error ? `${error}\n${error.stack ?? ""}` : String(error);
    const text = told.replaceAll(location.search, "").replaceAll(location.origin, "");
    if (this.#reports++ < LIMIT_REPORTS) this.#tell({ type: "error", text: text.slice(0, 2000) });
  }

  /** Tell the server that the page is being closed, with any stop that it has not heard of. */
  leave() {
    /** @param {Message} message */
    const beacon = (message) => {
      const body = { token: this.#token, message, earlier: this.#earlier };
      if (this.#token) navigator.sendBeacon("api/message", JSON.stringify(body));
    };
    const last = this.#unanswered.at(-1);
    if (last?.type === "stop") beacon({ ...last, unsent: this.#unanswered.slice(0, -1) });
    else beacon({ type: "closed" });
  }

  /** Send nothing more, so that the server can let the session go. */
  close() {
    this.#token = "";
  }

  /** Send a message once: nothing waits for it. @param {Message} message */
  async #tell(message) {
    const reply = this.#token ? await request("message", { token: this.#token, message }) : null;
    if (reply?.error === "replaced") this.#refused(new Refusal(reply.error, reply.text ?? ""));
  }

  /** @param {Reply} reply */
  #promptOf(reply) {
    if (reply.prompt) return reply.prompt;
    const refusal = new Refusal(reply.error ?? "failed", reply.text ?? "");
    this.#refused(refusal);
    throw refusal;
  }

  /** @param {Prompt} prompt @param {string | null} trial @param {Message[]} messages */
  #follow(prompt, trial, messages) {
    const goesOn = trial !== null && "trial" in prompt && prompt.trial === trial;
    this.#earlier = goesOn ? messages : [];
  }

  /** @param {object | null} pending */
  #store(pending) {
    try {
      if (pending) localStorage.setItem(this.#key, JSON.stringify(pending));
      else localStorage.removeItem(this.#key);
    } catch {
      // With storage blocked, an answer is still sent again for as long as the page is open.
    }
  }
}
