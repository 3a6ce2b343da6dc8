"""The participant's page with no session behind it, which shows any one question at once."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from camstudy.core.text.breaks import paragraphs
from camstudy.protocols.items import ChoiceOrTie
from camstudy.protocols.strings import Strings
from camstudy.study.remote.messages import question
from camstudy.study.web.routes import STATIC
from support.browser import DESKTOP, PATIENCE_MS
from support.game_pad import GAME_PAD

_START = """async strings => {
  const names = ["screen", "input", "dialogs"];
  const [screen, input, dialogs] = await Promise.all(names.map((x) => import(`/static/${x}.js`)));
  screen.startScreen({strings});
  input.startInput("end", false);
  plug(true);
  window.logged = () => input.input.log.map((press) => press.name);
  let life = new AbortController();
  window.ask = async (asked, underClips) => {
    life.abort();
    life = new AbortController();
    [window.answer, input.input.log] = [null, asked.trial ? [] : null];
    screen.dress(asked);
    dialogs.makeRoom(underClips ? asked : null);
    window.stageBefore = (({x, y, width, height}) => ({x, y, width, height}))(
      document.querySelector("#stage").getBoundingClientRect());
    const tiles = underClips ? new Map() : null;
    dialogs.question(asked, tiles, life.signal)(life.signal).then((x) => (window.answer = x));
    while (!document.querySelector("main[data-ready]")) await new Promise(requestAnimationFrame);
  };
}"""


def _serve(route):
    name = urlsplit(route.request.url).path.removeprefix("/static").lstrip("/") or "index.html"
    if name == "start.js":
        route.fulfill(body="", content_type="text/javascript")
    else:
        route.fulfill(path=STATIC / name)


@contextmanager
def question_page(browser, strings=None, **device):
    """The files come straight from the disk, so nothing listens at the page's address."""
    context = browser.new_context(**(device or DESKTOP))
    context.set_default_timeout(PATIENCE_MS)
    try:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error.message))
        page.route("**/*", _serve)
        page.add_init_script(GAME_PAD)
        page.goto("http://127.0.0.1/")
        page.evaluate(_START, (strings or Strings()).model_dump())
        yield page
        assert errors == []
    finally:
        context.close()


def ask(page, item, under_clips=False, **more):
    """Show a question, and wait until it takes presses. Its answer goes to `window.answer`."""
    asked = question(item) | {"tie": isinstance(item, ChoiceOrTie), **more}
    asked["paragraphs"] = [paragraph._asdict() for paragraph in paragraphs(item.prompt)]
    page.evaluate("([asked, underClips]) => ask(asked, underClips)", [asked, under_clips])
