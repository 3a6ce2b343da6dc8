"""Tables as booktabs LaTeX that pdfLaTeX, XeLaTeX and LuaLaTeX all compile."""

import unicodedata

from camstudy.analysis.results import Table

_WIDE_CHARACTERS = 36
"""A text column with a longer cell than this wraps."""

_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {letter: _GREEK[letter.lower()].title() for letter in "ΓΔΘΛΞΠΣΦΨΩ"} | {"ε": "varepsilon"}
_SIGNS = {
    "×": "times", "±": "pm", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty",
    "→": "rightarrow", "←": "leftarrow", "↔": "leftrightarrow", "·": "cdot", "√": "surd",
    "µ": "mu", "†": "dagger", "\\": "backslash", "~": "sim",
}  # fmt: skip
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"$\\{name}$" for character, name in (_GREEK | _SIGNS).items()},
    **{character: f"${character}$" for character in "<>|"},
    # After \\, a bracket or a star would be read as part of that command.
    **{character: f"{{{character}}}" for character in "[]*"},
    "^": r"\textasciicircum{}", '"': "''", "`": r"\textasciigrave{}", "−": "$-$", "–": "--{}",
    "—": "---{}", "′": "$'$", "²": "$^2$", "³": "$^3$", "ₚ": "$_p$", "°": r"$^\circ$",
    "…": r"\dots{}", "‘": "{`}", "’": "'", "“": "{``}", "”": "''", "«": "{``}", "»": "''",
}  # fmt: skip
_EVERY_FONT_HAS = "ßæÆœŒøØłŁı¡¿£€§©"
_EVERY_FONT_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"

# pdfLaTeX stops at a letter that it has no font for. There the code point stands in for it.
_ANY_LETTER = r"\providecommand{\camstudyletter}[2]{\ifdefined\Umathcode#2\else\textup{[U+#1]}\fi}"


def escape(text: str) -> str:
    """Text that LaTeX prints and never runs."""
    return "".join(map(_character, " ".join(unicodedata.normalize("NFC", text).split())))


def _character(character: str) -> str:
    if character in _ESCAPES:
        return _ESCAPES[character]
    if not character.isprintable():
        return ""
    base, *accents = unicodedata.normalize("NFD", character)
    is_latin = base.isascii() and len(accents) == 1 and accents[0] in _EVERY_FONT_ACCENTS
    if character.isascii() or character in _EVERY_FONT_HAS or (is_latin and character < "ƀ"):
        return character
    return rf"\camstudyletter{{{ord(character):04X}}}{{{character}}}"


def latex_table(table: Table, caption: str, label: str) -> str:
    """A floating table with its notes, shrunk to the line's width if it is wider."""
    header, rows, numeric = table.shown()
    longest = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    columns = "".join(
        "r" if right else r"p{0.36\linewidth}" if length > _WIDE_CHARACTERS else "l"
        for right, length in zip(numeric, longest, strict=True)
    )
    note = escape(" ".join(table.footnote()))
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{escape(caption)}}}",
        rf"\label{{tab:{label}}}",
        r"\sbox0{%",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _row(header),
        r"\midrule",
        *map(_row, rows),
        r"\bottomrule",
        r"\end{tabular}}%",
        r"\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi",
        r"\par\smallskip",
        rf"\parbox{{\linewidth}}{{\footnotesize\emph{{Note.}} {note}}}",
        r"\end{table}",
    ]
    helper = [_ANY_LETTER] if any(r"\camstudyletter" in line for line in lines) else []
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *helper, *lines, ""])


def _row(cells: list[str]) -> str:
    # A parenthesis straight after a rule would be read as the rule's trimming.
    return ("{}" if cells[0].startswith("(") else "") + " & ".join(map(escape, cells)) + r" \\"
