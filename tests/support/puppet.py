"""The far end of `desktop.Remote`. It watches the real station and changes nothing that it does."""

import ast
import sys
import threading
import traceback
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection

from camstudy.cli import main
from camstudy.study.desktop.devices.pacing import ORIGIN_S
from camstudy.study.desktop.window.hardware import WindowHardware

stack = ExitStack()
screens = []
"""Each page that was shown, and for each stretch of motion its presentations."""
marks_s = []
"""The `perf_counter` time of each flip that first showed an event, since the motion began."""
hardware = None


def watch():
    show, draw = WindowHardware.show, WindowHardware.draw

    def watched_show(self, page):
        global hardware
        hardware, flip_s = self, show(self, page)
        screens.append(page)
        return flip_s

    def watched_draw(self, shown, overlay):
        flip_s = draw(self, shown, overlay)
        if overlay.question and overlay.question.options:
            if screens[-1] != overlay.question:
                screens.append(overlay.question)
        elif not screens or screens[-1] != list(shown):
            marks_s.clear()
            screens.append(list(shown))
        if shown[0].marks > len(marks_s):
            marks_s.append(ORIGIN_S + flip_s)
        return flip_s

    WindowHardware.show, WindowHardware.draw = watched_show, watched_draw


def seen():
    """How many screens there have been, and the last: a page, or how far the motion has come."""
    count = len(screens)
    last = screens[count - 1] if count else None
    if isinstance(last, list):
        last = {"t_s": last[0].t_s, "distance_m": last[0].distance_m, "uses": last[0].uses}
    return count, last


def plug_in(name, **description):
    from camstudy.study.desktop.devices.sdl import started
    from support.virtual_joystick import VirtualJoystick

    stack.enter_context(started())
    globals()[name] = VirtualJoystick(**description).plug()


def answer(connection):
    code, values = connection.recv()
    globals().update(values)
    try:
        *first, last = ast.parse(code).body
        gives = isinstance(last, ast.Expr)
        exec(ast.unparse(first if gives else [*first, last]), globals())
        connection.send(("", eval(ast.unparse(last), globals()) if gives else None))
    except Exception:
        connection.send((traceback.format_exc(), None))


def serve(connection):
    with suppress(EOFError):
        while True:
            answer(connection)


if __name__ == "__main__":
    watch()
    link, arguments = Connection(int(sys.argv[1])), sys.argv[2:]
    if not arguments:
        serve(link)
    else:
        answer(link)
        threading.Thread(target=serve, args=[link], daemon=True).start()
        main(arguments)
