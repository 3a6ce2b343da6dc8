// Loads the page, or gives a browser that is too old for it its way out.
// This file is a plain script in the JavaScript of 2015, so that such a browser can run it.

(function () {
  const SLOW_MS = 5000;
  const RETRY_MS = 4000;
  const words = /** @type {HTMLElement} */ (document.querySelector("#words"));

  // The study's own strings have not come yet. Once they have, these words are off the page.
  function explain() {
    words.textContent =
      "The study has not loaded yet. Please check your connection, and wait or reload this page.";
  }
  const slow = setTimeout(explain, SLOW_MS);

  if (window.AbortSignal && "timeout" in AbortSignal && CSS.supports("width", "1cqw")) {
    const script = document.createElement("script");
    script.type = "module";
    script.src = "static/page.js";
    script.onerror = explain;
    document.head.appendChild(script);
    return;
  }

  /** @param {string} route @param {object} body @param {(reply: any) => void} then */
  function post(route, body, then) {
    const request = new XMLHttpRequest();
    request.open("POST", "api/" + route);
    request.timeout = 30000;
    request.onloadend = function () {
      if (request.status === 200) return then(JSON.parse(request.responseText));
      explain();
      setTimeout(() => post(route, body, then), RETRY_MS);
    };
    request.send(JSON.stringify(body));
  }

  /** @param {string} tag @param {string} style @param {string} text */
  function add(tag, style, text) {
    const element = document.createElement(tag);
    element.className = style;
    element.dir = "auto";
    element.textContent = text;
    return /** @type {HTMLElement} */ (words.parentNode).appendChild(element);
  }

  post("study", { query: location.search }, function (study) {
    clearTimeout(slow);
    const strings = study.strings;
    document.documentElement.lang = strings.language;
    words.dir = "auto";
    words.textContent = study.participant ? strings.unsuitable_device : strings.no_id;
    if (!study.participant) return;
    // Only a press makes a record, since the programs that preview a link are often old.
    const button = add("button", "go", strings.button);
    button.onclick = function () {
      button.remove();
      const device = { width_px: screen.width, height_px: screen.height, plays_video: false };
      const hello = { participant: study.participant, preview: study.preview, device };
      post("hello", hello, function (reply) {
        const end = reply.prompt;
        words.textContent = end.text;
        if (end.code) {
          const line = add("p", "code", strings.your_code + " ");
          line.appendChild(document.createElement("b")).textContent = end.code;
        }
        if (end.url) add("a", "go", strings.button).setAttribute("href", end.url);
      });
    };
  });
})();
