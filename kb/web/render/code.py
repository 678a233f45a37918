"""Diffs and code blocks, as the lines of a `<pre>`."""

from markupsafe import Markup, escape

from kb.web.render import syntax

# Lexing is the dearest part of a page, so a long block has syntax colours only at its start.
COLOURED_LINES = 40

_SIGNS = {"+": "added", "-": "removed"}
_HEADINGS = ("diff ", "index ", "--- ", "+++ ", "@@")
CLASSES = syntax.CLASSES | {"line", "heading", "sign", *_SIGNS.values()}


def block(text: str, language: str | None) -> Markup:
    lines = text.rstrip("\n").split("\n")
    coloured = [syntax.highlight(line, language) for line in lines[:COLOURED_LINES]]
    return Markup("\n").join([*coloured, *lines[COLOURED_LINES:]])


def diff(text: str, path: str | None = None, coloured: int = COLOURED_LINES) -> Markup:
    """A hunk of the file at `path`, or a whole patch, which names its own files."""
    language = syntax.language_of(path)
    rows = []
    for number, line in enumerate(text.rstrip("\n").split("\n")):
        if line.startswith(_HEADINGS):
            if line.startswith("+++ "):
                language = syntax.language_of(line.partition("\t")[0])
            rows.append(f'<span class="line heading">{escape(line)}\n</span>')
        else:
            rows.append(_row(line, language if number < coloured else None))
    return Markup("".join(rows))


def split_tail(text: str, lines: int) -> tuple[str, str]:
    """The last lines, which are what a remark answers, apart from those before them."""
    parts = text.rstrip("\n").rsplit("\n", lines)
    if len(parts) <= lines:
        return "", "\n".join(parts)
    return parts[0], "\n".join(parts[1:])


def _row(line: str, language: str | None) -> str:
    # Mailers strip the space that marks a line of context.
    sign, code = (line[0], line[1:]) if line[:1] in ("+", "-", " ") else (" ", line)
    style = f"line {_SIGNS[sign]}" if sign in _SIGNS else "line"
    return f'<span class="{style}"><span class="sign">{sign}</span>{syntax.highlight(code, language)}\n</span>'
