// The experimenter's dashboard. Everything that it shows is set as text, never as markup.

/**
 * @typedef {object} Person
 * @property {string} code
 * @property {string} id The recruiter's ID.
 * @property {boolean} pilot
 * @property {string} state
 * @property {boolean} live
 * @property {string} standing
 * @property {string} excluded The reason, if they are.
 * @property {string} remark
 * @property {boolean} retaken Whether they are excluded, and somebody else has their slot.
 * @property {number | null} slot
 * @property {string} place The part or questionnaire that they reached.
 * @property {number | null} progress
 * @property {number} trials
 * @property {number | null} minutes
 * @property {string} device
 * @property {number | null} dropped_percent
 * @property {number} voided
 * @property {number} errors
 */

/**
 * What study/web/overview.py sends.
 * @typedef {object} Overview
 * @property {string} title
 * @property {string | null} station
 * @property {boolean} pilot
 * @property {boolean} paused
 * @property {{id_from: string, token: string}} preview
 * @property {number} free_mb
 * @property {string[]} warnings
 * @property {number} live
 * @property {number} waiting The newcomers who wait for a slot.
 * @property {number} extra The analysed people beyond the plan.
 * @property {{planned: number, finished: number, held: number, free: number}} slots
 * @property {{name: string, order: string, planned: number, finished: number, held: number}[]} balance
 * @property {[string, number][]} endings
 * @property {{browser: string, screen: string, participants: number, trials: number,
 *   dropped_percent: number | null, voided: number}[]} devices
 * @property {[string, number][]} voids
 * @property {number} found
 * @property {Person[]} people
 */

/** @typedef {string | number | null | Node} Cell */

const REFRESH_MS = 3000;
const PATIENCE_MS = 15_000;
const DOUBLE_CLICK_MS = 1000;
const SECRET_KEY = `camstudy ${location.pathname}`;

/** @type {Overview | null} */
let shown = null;
let asked = 0;
let decision = { code: "", undo: false };
let pausing = false;
let unreachable = false;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));
const dialog = /** @type {HTMLDialogElement} */ (byId("excluding"));

/**
 * @param {string} tag
 * @param {string} className
 * @param {Cell[]} children
 */
function make(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  for (const child of children) {
    if (child !== null && child !== "") made.append(child instanceof Node ? child : `${child}`);
  }
  return made;
}

/**
 * Replace an element's content only if it differs, so that a selection and the focus stay.
 * @param {string} id
 * @param {Cell[]} children
 */
function fill(id, ...children) {
  const [old, fresh] = [byId(id), make("div", "", ...children)];
  const same = [...fresh.childNodes].every((node, n) => node.isEqualNode(old.childNodes[n] ?? null));
  if (same && old.childNodes.length === fresh.childNodes.length) return;
  const focused = old.contains(document.activeElement) && document.activeElement?.id;
  old.replaceChildren(...fresh.childNodes);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/**
 * @param {string[]} header A name that starts with # is that of a column of numbers.
 * @param {Cell[][]} rows
 * @param {string} empty What to say if there are no rows.
 */
function table(header, rows, empty) {
  if (!rows.length) return make("p", "soft", empty);
  /** @type {(tag: string, cells: Cell[]) => HTMLElement} */
  const line = (tag, cells) =>
    make(
      "tr",
      "",
      ...header.map((name, column) => {
        const cell = make(tag, name.startsWith("#") ? "n" : "", cells[column] ?? null);
        cell.dataset.name = name.replace("#", "");
        return cell;
      }),
    );
  const names = header.map((name) => name.replace("#", ""));
  const body = make("tbody", "", ...rows.map((cells) => line("td", cells)));
  return make("table", "", make("thead", "", line("th", names)), body);
}

/** @param {number[]} shares Each from 0 to 1. */
function bar(...shares) {
  const pieces = shares.map((share) => {
    const piece = make("span", "");
    piece.style.width = `${100 * share}%`;
    return piece;
  });
  return make("div", "bar", ...pieces);
}

/**
 * Split a message, so that what stands between backticks is shown as code.
 * @param {string} text
 */
const withCode = (text) => text.split("`").map((piece, n) => (n % 2 ? make("code", "", piece) : piece));

/** @param {number | null} share */
const percent = (share) => (share === null ? null : `${share.toFixed(2)}%`);

/**
 * Open the dialog that excludes a person, or undoes their exclusion.
 * @param {string} code
 */
function askToDecide(code) {
  const person = shown?.people.find((one) => one.code === code);
  if (!person) return;
  const undo = person.state === "excluded";
  decision = { code, undo };
  fill("whom", undo ? `Count ${code} again?` : `Exclude ${code}?`);
  fill("decide", undo ? "Undo the exclusion" : "Exclude");
  fill("retaken", `Slot ${person.slot} has gone to somebody else. Both would count, which tips the balance.`);
  byId("retaken").hidden = !person.retaken;
  byId("excluding-only").hidden = undo;
  Object.assign(field("reason"), { value: "", required: !undo });
  dialog.showModal();
}

/** @param {Person} person */
function personRow(person) {
  const excluded = person.state === "excluded";
  const button = make("button", "", excluded ? "Undo" : "Exclude");
  button.id = `decide-${person.code}`;
  button.setAttribute("aria-label", `${excluded ? "Undo the exclusion of" : "Exclude"} ${person.code}`);
  button.addEventListener("click", () => askToDecide(person.code));
  const errors = person.errors ? `${person.errors} page error${person.errors > 1 ? "s" : ""}` : "";
  const gone = person.state === "withdrawn";
  return [
    make("div", "", person.code, make("small", "", person.id)),
    make(
      "div",
      "",
      make("span", person.live ? "live" : "", person.standing),
      person.place && make("small", "", `reached “${person.place}”`),
      person.remark && make("small", "", person.remark),
      excluded ? make("small", "excluded", person.excluded) : null,
      person.progress === null ? null : bar(person.progress),
    ),
    person.device && make("div", "", person.device, make("small", "excluded", errors)),
    person.pilot ? "pilot" : person.slot,
    gone ? null : person.trials,
    person.minutes?.toFixed(0) ?? null,
    percent(person.dropped_percent),
    gone ? null : person.voided,
    gone ? null : button,
  ];
}

/** @param {Overview} study */
function showHeading(study) {
  document.title = `Dashboard: ${study.title}`;
  fill("title", study.title);
  const open = study.slots.free ? "Recruiting" : "Every slot is taken";
  const mode = [
    study.pilot ? "Pilot: nobody takes a real slot" : study.paused ? "Recruiting is paused" : open,
    study.station && `station ${study.station}`,
    `${(study.free_mb / 1000).toFixed(1)} GB free on the disk`,
  ];
  fill("mode", mode.filter(Boolean).join(" · "));
  fill("pause", study.paused ? "Resume recruiting" : "Pause recruiting");
  byId("pause").hidden = study.pilot;
  byId("paused").hidden = !study.paused || study.pilot;
  fill("warnings", ...study.warnings.map((text) => make("li", "", ...withCode(text))));
  byId("warnings").hidden = !study.warnings.length;
}

/** @param {Overview} study */
function show(study) {
  showHeading(study);
  const { planned, finished, held, free } = study.slots;
  const counts = {
    "Slots finished": `${finished} of ${planned}`,
    Held: held,
    Free: free,
    ...(study.extra ? { "Beyond the plan": study.extra } : {}),
    "Here now": study.live,
    ...(study.waiting ? { "Waiting for a slot": study.waiting } : {}),
  };
  const pairs = Object.entries(counts);
  fill("counts", ...pairs.map(([k, v]) => make("div", "", make("dt", "", k), make("dd", "", v))));
  fill("slots", bar(finished / planned, held / planned));
  fill("endings", table(["Standing", "#People"], study.endings, "Nobody has come yet."));
  const orders = study.balance.map((row) => [
    make("div", "", row.order, make("small", "", row.name)),
    ...[row.finished, row.held, row.planned],
    row.planned ? bar(row.finished / row.planned, row.held / row.planned) : null,
  ]);
  const none = "The protocol has no groups and no counterbalanced orders.";
  fill("balance", table(["Group or order", "#Finished", "#Held", "#Planned", ""], orders, none));
  const devices = study.devices.map((row) => [
    make("div", "", row.browser, make("small", "", row.screen)),
    ...[row.participants, row.trials, percent(row.dropped_percent), row.voided],
  ]);
  const columns = ["Browser and window", "#People", "#Trials", "#Dropped frames", "#Voided"];
  fill("devices", table(columns, devices, "Nobody has begun yet."));
  const voids = study.voids.map(([reason, count]) => `${reason.replaceAll("_", " ")}: ${count}`);
  fill("voids", voids.length ? `Voided trials, by reason. ${voids.join(" · ")}` : "");
  const header = ["Code and ID", "Standing", "Device", "#Slot", "#Trials", "#Minutes"];
  header.push("#Dropped", "#Voided", "");
  fill("people", table(header, study.people.map(personRow), "Nobody is listed."));
  const listed = `${study.people.length} of ${study.found} are listed. Search for the others.`;
  fill("found", study.found > study.people.length ? listed : "");
}

/** @param {string} text Empty to take the message away. */
function complain(text) {
  fill("trouble", ...withCode(text));
  byId("trouble").hidden = !text;
}

/** @param {boolean} open */
function unlock(open) {
  byId("study").hidden = !open;
  byId("entry").hidden = open;
}

/**
 * Ask the server. If it refuses or cannot be reached, say so and return null.
 * @param {string} path
 * @param {object} [body] With a body, the request is a POST.
 */
async function request(path, body) {
  const headers = { authorization: `Bearer ${sessionStorage.getItem(SECRET_KEY)}` };
  const post = body ? { method: "POST", body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) } : {};
  try {
    const response = await fetch(`api/dashboard/${path}`, { headers, ...post });
    if (response.ok) {
      const content = await response.blob();
      if (unreachable) complain("");
      unreachable = false;
      return content;
    }
    complain((await response.json()).text);
    if (response.status === 401) {
      sessionStorage.removeItem(SECRET_KEY);
      unlock(false);
    }
  } catch {
    unreachable = true;
    complain("The server does not answer, so this page may be out of date.");
  }
  return null;
}

async function refresh() {
  // Behind a proxy without TLS, only the browser may know that the secret would travel in clear.
  if (!isSecureContext) return complain("The dashboard needs an https address, or 127.0.0.1.");
  if (!sessionStorage.getItem(SECRET_KEY)) return unlock(false);
  const number = ++asked;
  const reply = await request("state", { search: field("search").value });
  if (!reply || number !== asked) return;
  shown = /** @type {Overview} */ (JSON.parse(await reply.text()));
  show(shown);
  unlock(true);
}

/**
 * @param {string} path
 * @param {object} body
 */
async function act(path, body) {
  complain("");
  if (await request(path, body)) await refresh();
}

/**
 * @param {string} button
 * @param {string} name
 */
function offerDownload(button, name) {
  byId(button).addEventListener("click", async () => {
    field(button).disabled = true;
    const content = await request(name);
    field(button).disabled = false;
    if (!content) return;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(content);
    link.download = `${new Date().toISOString().slice(0, 10)}-${name}`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  });
}

/** A second press just after the first is part of it, and must not undo it. */
async function pauseOrResume() {
  if (pausing) return;
  pausing = true;
  await act("pause", { paused: !shown?.paused });
  setTimeout(() => (pausing = false), DOUBLE_CLICK_MS);
}

async function keepFresh() {
  if (!document.hidden) await refresh();
  setTimeout(keepFresh, REFRESH_MS);
}

byId("entry").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem(SECRET_KEY, field("secret").value.trim());
  field("secret").value = "";
  complain("");
  void refresh();
});
byId("exclusion").addEventListener("submit", () => {
  void act("exclude", { ...decision, reason: field("reason").value });
});
byId("cancel").addEventListener("click", () => dialog.close());
byId("search").addEventListener("input", refresh);
byId("pause").addEventListener("click", pauseOrResume);
byId("preview").addEventListener("click", () => {
  if (!shown) return;
  const query = new URLSearchParams({ preview: shown.preview.token });
  query.set(shown.preview.id_from, `preview-${Date.now().toString(36)}`);
  window.open(`./?${query}`, "_blank", "noopener");
});
offerDownload("pay", "pay.csv");
offerDownload("backup", "backup.zip");
void keepFresh();
