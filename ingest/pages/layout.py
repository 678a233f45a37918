"""A page's title, and the lines that say who speaks next."""

import re
from dataclasses import dataclass

from ingest.mail import dates, signatures

MONTH = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
# "llvm dev - Jul 2020 - TITLE", as archives that show a whole thread name their pages.
ARCHIVE_TITLE = re.compile(rf"(?P<list>\w[\w .+-]{{0,60}}?) [-–—] (?:{MONTH})[a-z]*+ \d{{4}} [-–—] (?P<title>.+)")

_LONGEST_TITLE = 400
_LABEL = re.compile(r"\[@?((?:[^\W\d]|\d\w*?[^\W\d]|via |\")[^\[\]\n=/]{0,100}+(?:\[bot\])?)\]:?")
_NO_NAME = re.compile(
    r"(?i:snip(?:ped)?|cut|edit(?:ed)?|update|note|x|wip|nfc|rfc|todo|nit|image|screenshot|quote|code|external)"
)
_PARTICLES = frozenset({"de", "del", "della", "di", "da", "dos", "du", "van", "von", "der", "den", "la", "bin"})
# The head of a pipermail article, as a browser saves it as text.
_ARTICLE = re.compile(
    r"^(?P<name>[^\n>]{1,200}?) ?\n? *+[\w.+-]++ at [\w.-]++ *+\n"
    rf" *+(?P<date>[A-Z][a-z]{{2}} (?:{MONTH}) ++\d\d? [\d:]{{8}} \w{{3,5}} \d{{4}}) *+\n"
    r"(?:\s*+(?:[*•] )?(?:(?:Previous|Next) message[^\n]*+|Messages sorted by:|\[ \w++ \]))*+",
    re.MULTILINE,
)
_ARTICLE_END = re.compile(r"\n\s*+More information about the \S++\s++mailing list\s*+\Z")
# The head of each mail on the pages of archives that show a whole thread.
_THREAD_ENTRY = re.compile(
    rf"^(?P<name>[^\n>]{{1,200}}+)\n++(?P<day>\d{{4}}-(?:{MONTH})-\d\d) (?P<time>\d\d:\d\d UTC)\n"
    r"(?:\n*+head link\n)?(?:\n*+\[[\w-]++\] [^\n]*+\n)?",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Section:
    """What one speaker says."""

    label: str
    text: str
    date: str | None = None

    @property
    def is_mail(self) -> bool:
        return " via " in f" {self.label}" or self.date is not None


@dataclass(frozen=True)
class Page:
    title: str | None
    # All that lies between the title and the first section.
    preamble: str
    sections: tuple[Section, ...]


def read(text: str) -> Page:
    text = text.strip() + "\n"
    first, _, rest = text.partition("\n")
    title = " ".join(first.split()) if _is_title(first.strip(), rest) else None
    body = rest if title else text
    preamble, sections = _dated(body) or _labelled(body)
    return Page(title, preamble.strip("\n"), tuple(sections))


def _is_title(line: str, rest: str) -> bool:
    if len(line) > _LONGEST_TITLE or _label(line) or line.startswith((">", "=" * 16, "https://github.com/")):
        return False
    following = rest.lstrip("\n").partition("\n")[0]
    if ARCHIVE_TITLE.match(line) or line.startswith("[") or _label(following) or _ARTICLE.match(rest):
        return True
    sentence = line.endswith((".", ",", ":")) or signatures.is_greeting(line)
    return not sentence and not rest.partition("\n")[0].strip()


def _label(line: str) -> str | None:
    """The login or name on a line such as `[ada]` or `[Ada Byron via llvm-commits]`."""
    found = _LABEL.fullmatch(line.strip()) if len(line) < 120 and not line.startswith("    ") else None
    if not found or _NO_NAME.fullmatch(found[1]):
        return None
    if " via " in f" {found[1]}" or re.fullmatch(r"[\w.-]++(?:\[bot\])?", found[1]):
        return found[1]
    parts = found[1].split()
    is_name = len(parts) <= 5 and all(part in _PARTICLES or not part[0].islower() for part in parts)
    return found[1] if is_name else None


def _labelled(body: str) -> tuple[str, list[Section]]:
    lines = body.split("\n")
    starts: list[tuple[int, str]] = []
    fenced = False
    spaced = None
    for index, line in enumerate(lines):
        fenced ^= line.lstrip().startswith("```") and line.count("```") == 1
        label = _label(line) if "[" in line else None
        if not label:
            continue
        above, below = (not "".join(lines[max(at, 0) : at + 1]).strip() for at in (index - 1, index + 1))
        spaced = below if spaced is None else spaced
        # A TOML table or an attribute in a comment looks the same, but does not stand apart.
        if not starts or (above and below) or not (fenced or (spaced and not above)):
            starts.append((index, label))
            fenced = False
    ends = [*(index for index, _ in starts), len(lines)]
    pairs = zip(starts, ends[1:], strict=True)
    sections = [Section(label, "\n".join(lines[start + 1 : end]).strip("\n")) for (start, label), end in pairs]
    return "\n".join(lines[: ends[0]]), sections


def _dated(body: str) -> tuple[str, list[Section]] | None:
    heads = list(_ARTICLE.finditer(body)) or list(_THREAD_ENTRY.finditer(body))
    if not heads:
        return None
    sections = []
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(body)], strict=True):
        if head.re is _ARTICLE:
            date = head["date"]
        else:
            date = f"{' '.join(reversed(head['day'].split('-')))} {head['time']}"
        text = body[head.end() : end].rstrip()
        text = text[:-200] + _ARTICLE_END.sub("", text[-200:])
        sections.append(Section(head["name"].strip(), text.strip("\n"), dates.parse(date)))
    return body[: heads[0].start()], sections
