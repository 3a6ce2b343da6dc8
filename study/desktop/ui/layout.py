"""Positions the parts of a page on a screen of any shape."""

import re
from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from camstudy.core.text.breaks import paragraphs, tokens
from camstudy.core.text.typesetter import Style
from camstudy.study.desktop.ui.marks import (
    ACCENT,
    BACKGROUND,
    CARD,
    INK,
    QUIET,
    WARNING,
    MarkGroup,
    Panel,
    filled,
    stacked,
    together,
)
from camstudy.study.desktop.ui.page import Page
from camstudy.study.desktop.ui.typeset import Typesetter
from camstudy.study.desktop.ui.widgets import ENTRY_LINES, Widgets

COLUMN_EM = 36
"""The width of running text, in type sizes: about 70 characters."""
ANSWERS_EM = 44
TOP_EM = 2
"""The strip that is left to the banner and the photodiode patch."""
STRIP_EM = 7.5
"""The height of the strip that a question has under pictures that keep playing."""
SHEET_SHRINK = 0.85
"""Type may shrink this far to keep a text on one sheet."""
SMALLEST_PX = 5


class Layout:
    """Lays pages out on a screen of one size. Type shrinks until everything is on it."""

    def __init__(self, typesetter: Typesetter, width_px: int, height_px: int) -> None:
        self.set = typesetter
        self.width_px, self.height_px = width_px, height_px
        self.em = max(SMALLEST_PX, round(min(height_px / 30, width_px / 36)))
        """The size of ordinary type."""
        self.small = Style(round(0.75 * self.em))
        self._fitting_em = lru_cache(256)(self._fit)

    def page(self, page: Page) -> MarkGroup:
        """Lay out a page. Its parts stay in place while the participant selects or types."""
        if page.under_pictures:
            return self._strip(page)
        em = self._fitting_em(_unanswered(page))
        top_px, room_px = self._room(page, em)
        resting_px = self._body(_unanswered(page), em)[0].height_px
        body = self._body(page, em)[0]
        while body.height_px > room_px and em > SMALLEST_PX:
            em -= 1
            body = self._body(page, em)[0]
        spare_px = room_px - resting_px - self._growth_px(page, em)
        y_px = top_px + min(max(0, spare_px * 9 // 20), room_px - body.height_px)
        if page.fixation:
            y_px = top_px
        footer = self._footer(page, em)
        return together(
            body.moved(0, y_px),
            footer.moved(self.em, self.height_px - self.em - footer.height_px),
            self._progress(page.progress),
            self._cross() if page.fixation else MarkGroup(),
            self.banner(page.banner),
        )

    def sheets(self, page: Page) -> list[Page]:
        """Split a page whose text is too long into several pages in readable type."""
        sheets, rest = [], page.text.strip()
        least_em = round(SHEET_SHRINK * self.em)
        if not self._fits(replace(page, text="…"), least_em):
            return [page]
        while not self._fits(replace(page, text=rest), least_em):
            cut = self._cut(page, rest)
            sheets.append(replace(page, text=rest[:cut].strip()))
            rest = rest[cut:].strip()
        return [*sheets, replace(page, text=rest)] if sheets else [page]

    def banner(self, text: str) -> MarkGroup:
        """Lay out a small label in the top right corner."""
        if not text:
            return MarkGroup()
        pad = self.em // 2
        style = Style(round(0.6 * self.em), bold=True)
        length_px = self.set.widest_px(self.set.column(text, style, self.width_px * 3 // 4, INK))
        words = self.set.column(text, style, length_px + 1, BACKGROUND, "centre")
        box = Panel(length_px + 2 * pad, words.height_px + pad // 2, pad // 2)
        label = together(filled(box, WARNING), words.moved(pad, pad // 4))
        return label.moved(self.width_px - box.width_px - pad, pad)

    def _strip(self, page: Page) -> MarkGroup:
        """Lay out a question at the foot of the screen, with its options and button in one line."""
        room_px, wide_px = round(STRIP_EM * self.em), self.width_px - 2 * self.em
        for em in range(self.em, SMALLEST_PX - 1, -1):
            widgets, small = Widgets(self.set, em, wide_px), Style(max(1, round(0.75 * em)))
            prompt = " ".join(filter(None, (page.title, page.text)))
            title = self.set.column(prompt, Style(round(1.15 * em)), wide_px, INK, "centre")
            footer = self.set.column(page.footer, small, wide_px, QUIET, "centre")
            body = stacked(title, widgets.line(page), gap_px=em // 2)
            spare_px = room_px - body.height_px - footer.height_px - em
            if spare_px >= em // 2 and not widgets.cramped:
                break
        y_px = self.height_px - room_px + max(0, spare_px) * 2 // 3
        if page.problem:
            footer = self.set.column(page.problem, small, wide_px, WARNING, "centre")
        strip = stacked(body, footer, gap_px=em // 2).moved(self.em, y_px)
        return together(strip, self._progress(page.progress))

    def _cut(self, page: Page, text: str) -> int:
        """Find where a sheet's text ends: after a paragraph past halfway, or else a sentence."""
        ends = list(accumulate(map(len, tokens(text))))
        over = bisect_left(
            ends, True, key=lambda end: not self._fits(replace(page, text=text[:end]), self.em)
        )
        most = ends[max(0, over - 1)]
        for pattern in (r"\n\s*\n", r"\n(?=- )|[.!?]\s|[。！？]"):
            cuts = [found.end() for found in re.finditer(pattern, text) if found.start() <= most]
            if cuts and cuts[-1] > most // 2:
                return cuts[-1]
        return most

    def _fit(self, page: Page) -> int:
        em = self.em
        while em > SMALLEST_PX and not self._fits(page, em):
            em = min(em - 1, round(0.94 * em))
        return em

    def _fits(self, page: Page, em: int) -> bool:
        body, cramped = self._body(page, em)
        # Rather than become unreadable, break a word.
        cramped &= em > 0.55 * self.em
        return not cramped and body.height_px + self._growth_px(page, em) <= self._room(page, em)[1]

    def _growth_px(self, page: Page, em: int) -> int:
        return 0 if page.entry is None else (ENTRY_LINES - 1) * Style(em).line_px

    def _room(self, page: Page, em: int) -> tuple[int, int]:
        """Return the top and height of the space between the banner and the footer."""
        footer_px = max(self._footer(page, em).height_px, self.small.line_px)
        top_px = TOP_EM * self.em
        return top_px, self.height_px - top_px - footer_px - 3 * self.em // 2

    def _footer(self, page: Page, em: int) -> MarkGroup:
        style = Style(min(self.small.size_px, em))
        return self.set.column(page.footer, style, self.width_px - 2 * self.em, QUIET, "centre")

    def _body(self, page: Page, em: int) -> tuple[MarkGroup, bool]:
        wide_px = min(self.width_px - 2 * self.em, ANSWERS_EM * self.em)
        widgets = Widgets(self.set, em, wide_px)
        words = self._words(page, em, wide_px)
        asks = page.asks
        problem = self.set.column(page.problem, widgets.small, wide_px, WARNING, "centre")
        if asks:
            problem = problem._replace(height_px=max(problem.height_px, widgets.small.line_px))
        button = widgets.button(page.button, page.on_button) if asks or page.button else MarkGroup()
        entry = MarkGroup() if page.entry is None else widgets.entry(page.entry, not page.on_button)
        rest_px = sum(b.height_px + em for b in (words, entry, problem, button) if b.height_px)
        room_px = self._room(page, em)[1] - rest_px
        options = widgets.options(page, room_px) if page.options else MarkGroup()
        if page.track:
            options = widgets.slider(page.track, page.selected)
        answer = stacked(options, entry, problem, button, gap_px=em // 3)
        body = stacked(words, answer, gap_px=em * 3 // 2)
        return body.moved((self.width_px - wide_px) // 2, 0), widgets.cramped

    def _words(self, page: Page, em: int, wide_px: int) -> MarkGroup:
        """Set the title and text: centred if they are short, and otherwise in a column."""
        column_px = min(wide_px, COLUMN_EM * self.em)
        parts = paragraphs(page.text)
        text = self.set.column(page.text, Style(em), column_px, INK)
        short = len(text.marks) <= max(3, len(parts)) and len(parts) <= 3
        short &= not any(part.marker for part in parts)
        asks = page.asks
        heading, question = Style(round(1.4 * em), bold=True), Style(round(1.2 * em))
        if not short:
            title = self.set.column(page.title, heading, column_px, INK)
        elif asks and page.text and not page.title.endswith(("?", "？", "؟")):
            # The title only names the questionnaire, and the text is the question.
            title = self.set.column(page.title, Style(em), column_px, QUIET, "centre")
            text = self._centred(page.text, question, column_px)
        else:
            title = self._centred(page.title, question if asks else heading, column_px)
            alone = len(parts) == 1 and not page.title
            text = self._centred(page.text, question if alone else Style(em), column_px)
        return stacked(title, text, gap_px=em * 4 // 5).moved((wide_px - column_px) // 2, 0)

    def _centred(self, text: str, style: Style, width_px: int) -> MarkGroup:
        """Centre text in lines of about equal length, so that the last is not a lone word."""
        block = self.set.column(text, style, width_px, INK, "centre")
        if len(block.marks) > len(paragraphs(text)):
            word_px = self.set.longest_word_px(text, style)
            for narrow_px in (width_px * tenths // 10 for tenths in range(6, 10)):
                even = self.set.column(text, style, narrow_px, INK, "centre")
                if even.height_px == block.height_px and narrow_px >= word_px:
                    return even.moved((width_px - narrow_px) // 2, 0)
        return block

    def _progress(self, share: float | None) -> MarkGroup:
        if share is None:
            return MarkGroup()
        thick_px = max(2, self.em // 5)
        done_px = round(self.width_px * min(1.0, max(0.0, share)))
        done = filled(Panel(done_px, thick_px), ACCENT) if done_px else MarkGroup()
        bar = together(filled(Panel(self.width_px, thick_px), CARD), done)
        return bar.moved(0, self.height_px - thick_px)

    def _cross(self) -> MarkGroup:
        arm, half = self.em * 3 // 5, max(1, self.em // 14)
        across = filled(Panel(2 * arm, 2 * half), INK).moved(-arm, -half)
        down = filled(Panel(2 * half, 2 * arm), INK).moved(-half, -arm)
        return together(across, down).moved(self.width_px // 2, self.height_px // 2)


def _unanswered(page: Page) -> Page:
    entry = None if page.entry is None else ""
    ranked = None if page.ranked is None else ()
    ticked = None if page.ticked is None else frozenset[int]()
    page = replace(page, selected=None, ranked=ranked, ticked=ticked, entry=entry, on_button=False)
    return replace(page, problem="", progress=None)
