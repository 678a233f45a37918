"""A page's title, and the lines that say who speaks next."""

import re
from dataclasses import dataclass

from msgspec import Struct

from ingest.mail import signatures
from ingest.mail.relays.damage import without_trailing_spaces
from ingest.text import dates
from ingest.text.dates import MONTH

# "llvm dev - Jul 2020 - TITLE", as archives that show a whole thread name their pages.
ARCHIVE_TITLE = re.compile(rf"(?P<list>\w[\w .+-]{{0,60}}?) [-–—] (?:{MONTH})[a-z]*+ \d{{4}} [-–—] (?P<title>.+)")

_LONGEST_TITLE = 400
_ROBOTS_SUBJECT = re.compile(r"\[.*(?:\(PR #\d++\)|\] D\d++: .*)")
_WRAPPED_SUBJECT = re.compile(r"\A(\[[^\n]{1,400}+)\n[ \t]*+([^\n]{0,400}\(PR #\d++\))$", re.MULTILINE)
_LABEL = re.compile(r"\[@?((?:[^\W\d]|\d\w*?[^\W\d]|\")[^\[\]\n=/]{0,100}+(?:\[bot\])?)\]:?")
_NO_NAME = re.compile(
    r"(?i:snip(?:ped)?|cut|edit(?:ed)?|update|note|x|wip|nfc|rfc|todo|nit|image|screenshot|quote|code"
    r"|external|unreleased|info|warn(?:ing)?|error|debug)"
)
_PARTICLES = frozenset({"de", "del", "di", "da", "dos", "du", "van", "von", "der", "den", "la", "bin"})
# What surrounds a pipermail article that a browser has saved as text.
_NAVIGATION = re.compile(
    r" *+(?:[*•] )?(?:(?:Previous|Next) message(?: \(by thread\))?:.*|Messages sorted by:.*|\[ \w++ \] *+"
    r"|More information about the \S++ mailing list *+|head link|)"
)
_ARTICLE = re.compile(
    r"^(?P<name>[^\n>]{1,200}?)(?:\n *+| )[\w.+-]{1,64}+ at [\w.-]++ *+\n"
    rf" *+(?P<date>[A-Z][a-z]{{2}} (?:{MONTH}) ++\d\d? [\d:]{{8}} \w{{3,5}} \d{{4}}) *+\n",
    re.MULTILINE,
)
# The head of each mail on the pages of archives that show a whole thread.
_THREAD_ENTRY = re.compile(
    rf"^(?P<name>[^\n>]{{1,200}}+)\n++(?P<date>\d{{4}}-(?:{MONTH})-\d\d \d\d:\d\d UTC)\n"
    r"(?:\n*+head link\n)?(?:\n*+\[[\w-]++\] [^\n]*+\n)?",
    re.MULTILINE,
)
_YEAR_FIRST = re.compile(r"(\d{4})-(\w{3})-(\d\d)")


@dataclass(frozen=True)
class Section:
    """What one speaker says."""

    label: str
    text: str
    date: str | None = None
    subject: str | None = None

    @property
    def is_mail(self) -> bool:
        return _is_via(self.label) or self.date is not None


class SavedPage(Struct, frozen=True):
    title: str | None
    # All that follows the title, and the part of it that comes before the first section.
    body: str
    preamble: str
    sections: tuple[Section, ...]


def _tidied(text: str) -> str:
    """The text without what copying from a browser adds: no-break spaces, and spaces at the ends of lines."""
    return without_trailing_spaces(text.replace("\xa0", " ").strip()) + "\n"


def read(text: str) -> SavedPage:
    text = _WRAPPED_SUBJECT.sub(r"\1 \2", _tidied(text))
    first, _, rest = text.partition("\n")
    title = " ".join(first.split()) if _is_title(first.strip(), rest) else None
    body = rest if title else text
    preamble, sections = _dated(body) or _labelled(body, relayed=bool(_ROBOTS_SUBJECT.fullmatch(title or "")))
    # On a list's page, a word in brackets below the first mail's text is part of a mail.
    if ARCHIVE_TITLE.match(title or "") and preamble.strip() and not any(each.is_mail for each in sections):
        preamble, sections = body, []
    return SavedPage(title, body.strip("\n"), preamble.strip("\n"), _with_subjects(title, sections))


def _is_title(line: str, rest: str) -> bool:
    if len(line) > _LONGEST_TITLE or _label(line) or line.startswith((">", "=" * 16, "https://github.com/")):
        return False
    following = rest.lstrip("\n").partition("\n")[0]
    if ARCHIVE_TITLE.match(line) or line.startswith("[") or _label(following) or _ARTICLE.match(rest):
        return True
    sentence = line.endswith((".", ",", ":")) or signatures.is_greeting(line)
    return not sentence and (rest.startswith("http") or not rest.partition("\n")[0].strip())


def _is_via(label: str) -> bool:
    return " via " in f" {label}"


def _label(line: str) -> str | None:
    """The login or name on a line such as `[ada]` or `[Ada Byron via llvm-commits]`."""
    found = _LABEL.fullmatch(line.strip()) if len(line) < 120 and not line.startswith("    ") else None
    if not found or _NO_NAME.fullmatch(found[1]):
        return None
    if _is_via(found[1]) or re.fullmatch(r"[\w.-]++(?:\[bot\])?", found[1]):
        return found[1]
    parts = found[1].split()
    is_name = len(parts) <= 5 and all(part in _PARTICLES or not part[0].islower() for part in parts)
    return found[1] if is_name else None


def _is_sender(label: str, *, relayed: bool) -> bool:
    """Whether words in brackets name a sender. Robots always write "via", and people a full name."""
    return _is_via(label) or (" " in label and not relayed)


def _labelled(body: str, *, relayed: bool) -> tuple[str, list[Section]]:
    lines = body.split("\n")
    starts: list[tuple[int, str]] = []
    fenced = False
    spaced = None
    for index, line in enumerate(lines):
        fenced ^= line.lstrip().startswith("```") and line.count("```") == 1
        label = _label(line) if "[" in line else None
        if not label or (starts and _is_via(starts[0][1]) and not _is_sender(label, relayed=relayed)):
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
    # The patterns try every line, which is too slow for a long text that has no such date.
    if not re.search(r":\d\d (?:UTC|[A-Z]{3,5} \d{4}) *+\n", body):
        return None
    heads = list(_ARTICLE.finditer(body)) or list(_THREAD_ENTRY.finditer(body))
    sections = []
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(body)], strict=False):
        lines = body[head.end() : end].split("\n")
        text = "\n".join(line for line in lines if not line or not _NAVIGATION.fullmatch(line))
        date = dates.parse(_YEAR_FIRST.sub(r"\3 \2 \1", head["date"]))
        sections.append(Section(head["name"].strip(), text.strip("\n"), date))
    return (body[: heads[0].start()], sections) if heads else None


def _with_subjects(title: str | None, sections: list[Section]) -> tuple[Section, ...]:
    """Where pages were saved into one file, each one's title is left at the end of the one before."""
    titled = []
    for number, section in enumerate(sections, 1):
        text, _, last = section.text.rpartition("\n")
        is_title = last == title or (len(last) <= _LONGEST_TITLE and _ROBOTS_SUBJECT.fullmatch(last))
        ends_in_title = number < len(sections) and section.is_mail and is_title
        titled.append(Section(section.label, text if ends_in_title else section.text, section.date, title))
        title = last if ends_in_title else title
    return tuple(titled)
