"""The parts of a page that take an answer: options, a scale, a slider, a text box and a button."""

import math
from itertools import pairwise

from camstudy.core.text.breaks import clean, runs_right_to_left
from camstudy.core.text.typesetter import Line, Style
from camstudy.study.desktop.ui.marks import (
    ACCENT,
    BACKGROUND,
    CARD,
    EDGE,
    INK,
    QUIET,
    WARNING,
    ClickTarget,
    Colour,
    Mark,
    MarkGroup,
    Panel,
    filled,
    stacked,
    together,
)
from camstudy.study.desktop.ui.page import Page, Track
from camstudy.study.desktop.ui.typeset import Typesetter

ENTRY_LINES = 4
"""The text box grows to this many lines, and then shows the last ones."""


class Widgets:
    """Lays out a page's answer widgets, centred in a width and scaled to the type size ``em``."""

    def __init__(self, typesetter: Typesetter, em: int, width_px: int) -> None:
        self.set = typesetter
        self.em = em
        self.width_px = width_px
        self.style = Style(em)
        self.small = Style(max(1, round(0.8 * em)))
        self.gap = max(1, em // 2)
        self.edge = max(1, round(em / 16))
        self.cramped = False
        """Whether a word had to be broken."""

    def options(self, page: Page, room_px: int) -> MarkGroup:
        """Lay out the options as the page asks, or as a list in several columns if need be."""
        hints = [*page.hints, *[""] * len(page.options)][: len(page.options)]
        if page.layout == "scale":
            return self._scale(page, hints)
        words_px = max(self.set.longest_word_px(label, self.style) for label in page.options)
        count = len(page.options)
        if page.layout == "row":
            across = self.width_px // (max(words_px, 4 * self.em) + 4 * self.gap)
            columns = math.ceil(count / math.ceil(count / max(1, across)))
            lengths = [self._length_px(label) for label in page.options]
            if across > 1 and max(lengths) < 3 * self.width_px // columns:
                return self._cards(page, hints, columns)
        key_px = self._key_px(hints)
        across = max(1, self.width_px // (words_px + key_px + 5 * self.gap))
        lists = (self._list(page, hints, columns) for columns in range(1, min(across, count) + 1))
        self.cramped |= words_px + key_px + 4 * self.gap > self.width_px
        best = next(lists)
        while best.height_px > room_px and (wider := next(lists, None)):
            best = min(best, wider, key=lambda block: block.height_px)
        return best

    def line(self, page: Page) -> MarkGroup:
        """Lay out the options and the button side by side, as low as they can be."""
        count, key_px = len(page.options), self._key_px(list(page.hints))
        button_px = self._length_px(page.button, self.small) + 1 + 3 * self.em
        beside_px = key_px + 3 * self.gap + self._place_px(page)
        wanted_px = max(self._length_px(label) for label in page.options) + beside_px + self.gap
        most_px = (self.width_px - button_px - self.em) // count - self.gap
        self.cramped |= wanted_px > most_px
        item_px = max(min(max(wanted_px, 6 * self.em), most_px), beside_px + self.em)
        items = [self._item(page, i, hint, key_px, item_px) for i, hint in enumerate(page.hints)]
        button = self.button(page.button)
        row_px, row = count * (item_px + self.gap) - self.gap, self._beside(items, item_px)
        # The options stay under the middle of the pictures, as long as the button still fits.
        shift_px = min(0, (self.width_px - row_px) // 2 - button_px - self.em)
        x_px = (row_px + button_px) // 2 + self.em
        button = button.moved(x_px, (row.height_px - button.height_px) // 2)
        return together(row, button).moved(shift_px, 0)

    def place(self, rank: int) -> MarkGroup:
        """Draw an option's place in a ranking, as a disc with its number."""
        disc_px = self.style.line_px
        style = self.small._replace(bold=True)
        number = self.set.column(str(rank), style, disc_px, BACKGROUND, "centre")
        disc = filled(Panel(disc_px, disc_px, disc_px // 2), WARNING)
        return together(disc, number.moved(0, (disc_px - number.height_px) // 2))

    def slider(self, track: Track, selected: int | None) -> MarkGroup:
        """Lay out a slider: the chosen number, the line with its handle, and the labels."""
        last, dot_px, top_px = len(track.numbers) - 1, self.em * 7 // 5, self.style.line_px
        label_px = min(9 * self.em, self.width_px // max(len(track.labels), 4))
        left_px, length_px = label_px // 2, max(self.width_px - label_px, 1)
        middle_px = top_px + self.gap // 2 + dot_px // 2

        def under(text: str, share: float, y_px: int, colour: Colour) -> MarkGroup:
            words = self.set.column(text, self.small, label_px - self.gap, colour, "centre")
            return words.moved(round(share * length_px) + self.gap // 2, y_px)

        line = filled(Panel(length_px, 4 * self.edge, 2 * self.edge), EDGE)
        parts = [line.moved(left_px, middle_px - 2 * self.edge)]
        ticks, tick = max(len(track.labels), 2), filled(Panel(2 * self.edge, self.em), EDGE)
        for i in range(ticks):
            x_px = left_px + length_px * i // (ticks - 1) - self.edge
            parts.append(tick.moved(x_px, middle_px - self.em // 2))
        below_px = middle_px + dot_px // 2 + self.gap // 2
        parts += [under(track.numbers[end * last], end, below_px, QUIET) for end in (0, 1)]
        for i, label in enumerate(track.labels):
            parts.append(under(label, i / (ticks - 1), below_px + self.small.line_px, INK))
            self.cramped |= self.set.longest_word_px(label, self.small) > label_px - self.gap
        labels_px = max((one.height_px for one in parts[ticks + 3 :]), default=0)
        height_px = below_px + self.small.line_px + labels_px
        if selected is not None:
            x_px, bold = left_px + length_px * selected // last, self.style._replace(bold=True)
            number = self.set.column(track.numbers[selected], bold, label_px, ACCENT, "centre")
            handle = filled(Panel(dot_px, dot_px, dot_px // 2), ACCENT)
            parts.append(number.moved(x_px - label_px // 2, 0))
            parts.append(handle.moved(x_px - dot_px // 2, middle_px - dot_px // 2))
        between = (left_px + round(length_px * (i + 0.5) / last) for i in range(last))
        places = tuple(
            ClickTarget(str(i), x_px, 0, next_px - x_px, below_px + self.small.line_px, True)
            for i, (x_px, next_px) in enumerate(pairwise([0, *between, self.width_px]))
        )
        return together(*parts)._replace(height_px=height_px, targets=places)

    def entry(self, text: str, focused: bool = True) -> MarkGroup:
        """Lay out a text box that shows the last lines typed, and a caret if it has the focus."""
        width_px = min(self.width_px, 32 * self.em)
        inner_px = width_px - 3 * self.gap
        text = clean(text)
        rtl = runs_right_to_left(text)
        lines = [
            line
            for paragraph in text.split("\n")[-ENTRY_LINES:]
            for line in self.set.lines(paragraph, self.style, inner_px - self.gap)
        ][-ENTRY_LINES:]
        lines[-1] += " " * text.endswith(" ")
        marks, caret_px = [], 0
        for row, words in enumerate(lines):
            line = Line(words, self.style, rtl)
            length_px = math.ceil(self.set.width_px(line))
            x_px = inner_px - length_px if rtl else 0
            marks.append(Mark(line, x_px, row * self.style.line_px, INK))
            caret_px = x_px - 3 * self.edge if rtl else length_px + self.edge
        caret = Panel(2 * self.edge, self.em * 6 // 5)
        if focused:
            marks.append(Mark(caret, caret_px, marks[-1].y_px + self.em // 10, ACCENT))
        box = Panel(width_px, len(lines) * self.style.line_px + 2 * self.gap, self.em // 3)
        typed = MarkGroup(tuple(marks)).moved(3 * self.gap // 2, self.gap)
        frame = filled(box._replace(edge_px=self.edge), ACCENT if focused else EDGE)
        return together(filled(box, CARD), frame, typed).moved((self.width_px - width_px) // 2, 0)

    def button(self, label: str, focused: bool = False) -> MarkGroup:
        """Lay out a button. With no label, reserve its space and draw nothing."""
        if not label:
            return MarkGroup(height_px=self.small.line_px + 2 * self.gap)
        inner_px = min(self._length_px(label, self.small) + 1, self.width_px - 3 * self.em)
        words = self.set.column(
            label, self.small, inner_px, BACKGROUND if focused else INK, "centre"
        )
        box = Panel(inner_px + 3 * self.em, words.height_px + 2 * self.gap, self.em)
        face = self._face("button", box, chosen=focused)
        block = together(face, words.moved(3 * self.em // 2, self.gap))
        return block.moved((self.width_px - box.width_px) // 2, 0)

    def _length_px(self, text: str, style: Style | None = None) -> int:
        return self.set.widest_px(self.set.column(text, style or self.style, 1000 * self.em, INK))

    def _face(self, name: str, box: Panel, chosen: bool) -> MarkGroup:
        face = filled(box, ACCENT if chosen else CARD)
        if not chosen:
            face = together(face, filled(box._replace(edge_px=self.edge), EDGE))
        return face._replace(targets=(ClickTarget(name, 0, 0, box.width_px, box.height_px),))

    def _key_px(self, hints: list[str]) -> int:
        longest_px = max(self._length_px(hint, self.small) for hint in hints)
        return max(self.small.line_px, longest_px + self.gap) if longest_px else 0

    def _key(self, hint: str, width_px: int, chosen: bool) -> MarkGroup:
        """Draw an option's hint as a key cap."""
        if not hint:
            return MarkGroup()
        colour = BACKGROUND if chosen else QUIET
        cap = Panel(width_px, self.small.line_px, self.em // 4, self.edge)
        label = self.set.column(hint, self.small, width_px, colour, "centre")
        return together(filled(cap, colour), label)

    def _cards(self, page: Page, hints: list[str], columns: int) -> MarkGroup:
        longest_px = max(self._length_px(label) for label in page.options)
        wanted_px = max(8 * self.em, longest_px + 2 * self.em)
        card_px = min(wanted_px, (self.width_px + self.gap) // columns - self.gap)
        key_px = self._key_px(hints)
        contents = [
            stacked(
                self._key(hint, key_px, i == page.selected).moved((card_px - key_px) // 2, 0),
                self.set.column(
                    label, self.style, card_px - 2 * self.gap, _ink(page, i), "centre"
                ).moved(self.gap, 0),
                gap_px=self.gap,
            )
            for i, (label, hint) in enumerate(zip(page.options, hints, strict=True))
        ]
        box = Panel(card_px, max(c.height_px for c in contents) + 3 * self.gap, self.gap)
        cards = [
            together(self._face(str(i), box, i == page.selected), c.moved(0, 3 * self.gap // 2))
            for i, c in enumerate(contents)
        ]
        rows = [
            self._beside(cards[i : i + columns], card_px) for i in range(0, len(cards), columns)
        ]
        return stacked(*rows, gap_px=self.gap)

    def _list(self, page: Page, hints: list[str], columns: int) -> MarkGroup:
        key_px = self._key_px(hints)
        beside_px = key_px + (3 if key_px else 2) * self.gap + self._place_px(page)
        wanted_px = max(self._length_px(label) for label in page.options) + beside_px + self.em
        most_px = (self.width_px + self.gap) // columns - self.gap
        item_px = min(max(wanted_px, 14 * self.em), most_px)
        items = [self._item(page, i, hint, key_px, item_px) for i, hint in enumerate(hints)]
        rows, pad = math.ceil(len(items) / columns), self.em // 4
        lists = [stacked(*items[i : i + rows], gap_px=pad) for i in range(0, len(items), rows)]
        return self._beside(lists, item_px)

    def _place_px(self, page: Page) -> int:
        return 0 if page.ranked is None and page.ticked is None else self.style.line_px + self.gap

    def _item(self, page: Page, i: int, hint: str, key_px: int, item_px: int) -> MarkGroup:
        """Lay out one option in a line: its key, its label, and its place or its tick box."""
        rtl, pad = runs_right_to_left("".join(page.options)), self.em // 4
        place_px, beside_px = self._place_px(page), key_px + (3 if key_px else 2) * self.gap
        words_px = item_px - beside_px - place_px
        words = self.set.column(page.options[i], self.style, words_px, _ink(page, i))
        box = Panel(item_px, max(words.height_px, self.style.line_px) + 2 * pad, self.em // 3)
        key = self._key(hint, key_px, i == page.selected)
        key_x_px = item_px - self.gap - key_px if rtl else self.gap
        parts = [
            self._face(str(i), box, i == page.selected),
            key.moved(key_x_px, (box.height_px - key.height_px) // 2),
            words.moved(self.gap + place_px if rtl else beside_px - self.gap, pad),
        ]
        if page.ranked and i in page.ranked:
            place = self.place(page.ranked.index(i) + 1)
            parts.append(place.moved(self.gap if rtl else item_px - place_px, pad))
        if page.ticked is not None:
            tick = self._tick_box(i in page.ticked, _ink(page, i))
            y_px = (box.height_px - self.em) // 2
            parts.append(tick.moved(self.gap if rtl else item_px - self.gap - self.em, y_px))
        return together(*parts)

    def _tick_box(self, ticked: bool, colour: Colour) -> MarkGroup:
        box = Panel(self.em, self.em, self.em // 5)
        if not ticked:
            return filled(box._replace(edge_px=self.edge), colour)
        tick = self.set.column("✓", self.small._replace(bold=True), self.em, BACKGROUND, "centre")
        return together(filled(box, WARNING), tick.moved(0, (self.em - tick.height_px) // 2))

    def _beside(self, blocks: list[MarkGroup], each_px: int) -> MarkGroup:
        step_px = each_px + self.gap
        left_px = (self.width_px - len(blocks) * step_px + self.gap) // 2
        return together(*(block.moved(left_px + i * step_px, 0) for i, block in enumerate(blocks)))

    def _scale(self, page: Page, hints: list[str]) -> MarkGroup:
        count = len(page.options)
        named = [i for i, label in enumerate(page.options) if label]
        apart = min((b - a for a, b in pairwise(named)), default=count)
        word_px = max(self.set.longest_word_px(label, self.small) for label in page.options)
        # Labels with free points between them may be wider than one step, and overhang the ends.
        label_px = max(word_px + self.gap, min(9 * self.em, self.width_px // 5))
        label_px = min(label_px, self.width_px * apart // (count - 1 + apart))
        step_px = (self.width_px - label_px) // max(1, count - 1)
        step_px = max(1, min(step_px, max(7 * self.em, label_px)))
        label_px = min(label_px, step_px * apart) - self.gap
        left_px = (self.width_px - step_px * (count - 1)) // 2
        dot_px = max(2, min(self.em * 11 // 5, step_px * 9 // 10))
        digits = Style(max(1, min(self.em, dot_px * 9 // 20)))
        self.cramped |= word_px > label_px
        rail = filled(Panel(max(1, step_px * (count - 1)), 2 * self.edge), EDGE)
        parts = [rail.moved(left_px, dot_px // 2 - self.edge)]
        for i, (label, hint) in enumerate(zip(page.options, hints, strict=True)):
            x_px, chosen = left_px + i * step_px, i == page.selected
            dot = self._face(str(i), Panel(dot_px, dot_px, dot_px // 2), chosen)
            number = self.set.column(hint, digits, dot_px, _ink(page, i), "centre")
            dot = together(dot, number.moved(0, (dot_px - number.height_px) // 2))
            words = self.set.column(
                label, self.small, label_px, ACCENT if chosen else INK, "centre"
            )
            point = stacked(
                dot.moved(x_px - dot_px // 2, 0),
                words.moved(x_px - label_px // 2, 0),
                gap_px=self.gap,
            )
            target = ClickTarget(str(i), x_px - step_px // 2, 0, step_px, point.height_px)
            parts.append(point._replace(targets=(target,)))
        return together(*parts)


def _ink(page: Page, option: int) -> Colour:
    return BACKGROUND if option == page.selected else INK
