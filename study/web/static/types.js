// The shapes of what the server and the page send each other. The server's side of them is in
// study/remote/messages.py and study/web/messages.py.

/**
 * @typedef {"keyboard" | "mouse" | "touch" | "joystick"} Source
 * @typedef {{text: string, marker: string, spaced: boolean}} Paragraph
 * @typedef {{min_width_px: number, min_height_px: number, fullscreen: boolean}} Needs
 *
 * @typedef {object} Study
 * @property {string} title
 * @property {string} participant The ID in the link, or "" if it has none.
 * @property {string} preview
 * @property {Needs} screen
 * @property {boolean} sound Whether any clip has sound.
 * @property {Record<string, string>} strings
 * @property {string} stop_key
 *
 * @typedef {object} Clip
 * @property {string} name
 * @property {number} size_bytes
 * @property {number} width_px
 * @property {number} height_px
 * @property {number} duration_s
 * @property {number[][]} tiles The left, top, width and height of each picture in it, as shares.
 * @property {string} background
 * @property {string[]} [labels]
 *
 * @typedef {object} Common
 * @property {string} id
 * @property {string | null} trial A name that the prompts of one attempt share.
 * @property {number} progress
 * @property {string} banner
 * @property {Clip[]} ahead The clips to download now.
 *
 * @typedef {object} Asked What a question is. Which of the optional keys it has depends on `kind`.
 * @property {"choice" | "several" | "likert" | "rank" | "slider" | "number" | "text"} kind
 * @property {string} title
 * @property {Paragraph[]} paragraphs
 * @property {boolean} required
 * @property {string[]} [options]
 * @property {boolean} [tie] Whether the third option is a tie between the other two.
 * @property {boolean} [consent]
 * @property {string[]} [labels]
 * @property {number} [lowest]
 * @property {number | null} [min]
 * @property {number | null} [max]
 * @property {number} [step]
 * @property {boolean} [whole]
 * @property {number} [max_length]
 * @property {Clip | null} [looping] A clip that keeps playing above it.
 *
 * @typedef {Common & Asked & {type: "question", timed: boolean}} Question
 * @typedef {Common & {type: "page", title: string, paragraphs: Paragraph[], wait_s: number}} Page
 * @typedef {Common & {type: "play", clips: Clip[], fixation_s: number, hint: string,
 *   listen: {key: string, after_s: number} | null, then: Question | null}} Play
 * @typedef {{type: "end", text: string, code: string | null, url: string | null}} End
 * @typedef {{type: "wait", text: string, retry_s: number}} Wait No slot is free just now.
 * @typedef {Page | Question | Play | End | Wait} Prompt
 *
 * @typedef {{onset_s: number, duration_s: number, late_frames: number,
 *   window_width_px: number, window_height_px: number}} Timing
 * @typedef {number | string | number[] | null} Value
 * @typedef {{type: string, [key: string]: unknown}} Message
 */

export {};
