"""A piece of a message, as a digest, a hit or a precedent shows it.

It may be Markdown or mail, and cut anywhere. So only the markup that plain text hardly ever has is read: code,
links, images, strong text, headings and a few tags. `*p`, `__init__` and `vector<int>` stay as they are.
"""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

# Characters for private use, which carry the marks through the rendering.
_START, _END = "\ue000", "\ue001"
_FENCED = re.compile(r"^ *(?P<fence>`{3,}|~{3,})[^`\n]*\n(?P<code>.*?)(?:^ *(?P=fence)[`~]* *$|\Z)", re.M | re.S)
_INLINE = re.compile(
    r"(?<!`)(?P<ticks>`++)(?P<code>.{1,2000}?)(?<!`)(?P=ticks)(?!`)"
    r"|(?P<image>!?)\[(?P<label>[^\[\]\n]{0,200})\]\(\W?(?:https?:|#|/)[^\s)]*+(?:\)| …\Z|\Z)"
    r"|(?<![\w*])\*\*(?P<strong>[^\s*][^*\n]{0,300})(?<!\s)\*\*(?![\w*])"
    r"|^#{1,6} (?P<heading>[^\n]+)"
    r"|(?:<!--.{0,2000}?-->|</?(?:details|summary|p|br|su[bp]|b|i|code|pre) ?/?>)\n*",
    re.M | re.S,
)
# Where a mailer broke a sentence to fit its width.
_WRAPPED = re.compile(rf"(?<=.{{45}}[^;{{}}:\n])\n(?!\d+[.)] )(?=[\w({_START}])")
_BLANK_LINES = re.compile(r"\n\s*\n")


def render(text: str, marks: Iterable[tuple[int, int]] = ()) -> Markup:
    """Return HTML without links, to be shown with its line breaks. Each of `marks` is a start and an end in `text`."""
    text = text.replace(_START, "\ufffd").replace(_END, "\ufffd")
    for start, end in sorted(set(marks), reverse=True):
        text = f"{text[:start]}{_START}{text[start:end]}{_END}{text[end:]}"
    parts, position = [], 0
    for block in _FENCED.finditer(text):
        code = escape(block["code"].strip("\n"))
        parts += [_prose(text[position : block.start()]), f'<code class="block">{code}</code>']
        position = block.end()
    html = "".join([*parts, _prose(text[position:])])
    return Markup(re.sub(f"{_START}([^<{_START}{_END}]*){_END}|[{_START}{_END}]", _mark, html))


def _mark(found: re.Match[str]) -> str:
    return f"<mark>{found[1]}</mark>" if found[1] else ""


def _prose(text: str) -> str:
    return _inline(_BLANK_LINES.sub("\n", _WRAPPED.sub(" ", text.strip())))


def _inline(text: str) -> str:
    parts, position = [], 0
    for found in _INLINE.finditer(text):
        parts += [str(escape(text[position : found.start()])), _element(found)]
        position = found.end()
    return "".join([*parts, str(escape(text[position:]))])


def _element(found: re.Match[str]) -> str:
    if found["code"]:
        return f"<code>{escape(found['code'].strip())}</code>"
    if found["image"]:
        return "[image]"
    if strong := found["strong"] or found["heading"]:
        return f"<strong>{_inline(strong.lstrip('# '))}</strong>"
    return _inline(found["label"] or "")
