"""A pull request's conversation, copied as text with `[login]` above each comment."""

import re
from itertools import groupby

from msgspec.structs import replace

from ingest.forges import accounts
from ingest.mail import subjects
from ingest.mail.relays.parts import PULL_URL, PullName
from ingest.pages.layout import SavedPage, Section
from ingest.pages.repeats import RUN, TextIndex, words
from ingest.records import Discussion, Message, Person
from ingest.text import fences, markdown

_PULL_URL = re.compile(PULL_URL)
# As a browser names the tab, and as GitHub heads the page.
_TAB_TITLE = re.compile(r"(?: by [\w-]++)? · Pull Request #(\d{1,9}) · ([\w.-]++/[\w.-]++)(?: · GitHub)?$")
_NUMBER = re.compile(r" (?:\((?:PR )?#(\d{1,9})\)|#(\d{1,9}))$")
_POINTS_ELSEWHERE = re.compile(
    r"\b(?:for|of|from|in|to|on|by|after|and|see|fix(?:es)?|close|closes|issue|revert|reland|backport) #\d++$",
    re.IGNORECASE,
)
# Two people can write the same short sentence, and "Looks good to me, thanks" is no quote.
_SHORTEST_QUOTE = 8
_SHORTEST_UNANSWERED_QUOTE = 20
_ALL = 0.9
_LONGEST_CAPTION = 5


def read(page: SavedPage) -> Discussion:
    record, title = _identified(page)
    seen: TextIndex[int] = TextIndex()
    messages: list[Message] = []
    # Prose above the first name is the description, by someone whom the page does not name.
    opening = (Section("", page.preamble),) if len(page.preamble.split()) > _LONGEST_CAPTION else ()
    sections = opening + page.sections
    for index, section in enumerate(sections):
        body, quoted = _with_repeats_quoted(section, sections, seen)
        message = Message(
            kind="comment" if index else "description",
            ref=None if index else record.url,
            url=None if index else record.url,
            parent=f"@{quoted}" if quoted else None,
            author=_speaker(section.label),
            created_at=section.date,
            body=body,
            markdown=True,
            remarks=markdown.remarks(body),
        )
        seen.add(message.text, index)
        messages.append(message)
    draft = subjects.parse(title or "").draft or None
    return replace(record, title=title, author=messages[0].author, draft=draft, messages=tuple(messages))


def _speaker(label: str) -> Person | None:
    return Person(name=label) if " " in label else accounts.github_person(label)


def _identified(page: SavedPage) -> tuple[Discussion, str | None]:
    """The pull request, as far as the top of the page names it, and its title."""
    title = (page.title or "").removeprefix("# ")
    if tab := _TAB_TITLE.search(title):
        return PullName(tab[2], int(tab[1])).record(), title[: tab.start()]
    number = None if _POINTS_ELSEWHERE.search(title) else _NUMBER.search(title)
    bare = (title[: number.start()] if number else title) or None
    if link := _PULL_URL.match(page.preamble):
        return PullName.of(link).record(), bare
    return Discussion(kind="pull_request", number=int(number[1] or number[2]) if number else None), bare


def _with_repeats_quoted(
    section: Section, sections: tuple[Section, ...], seen: TextIndex[int]
) -> tuple[str, int | None]:
    """The text with the ">" put back that copying a page loses, and who is quoted."""
    lines = section.text.split("\n")
    sources = [
        source if source is not None and sections[source].label != section.label else None
        for source in _sources(lines, seen)
    ]
    last_own = max((at for at, line in enumerate(lines) if line.strip() and sources[at] is None), default=-1)
    marked: list[str] = []
    quoted = None
    for source, group in groupby(range(len(lines)), sources.__getitem__):
        places = list(group)
        run = [lines[at] for at in places]
        if source is not None and _is_quote(" ".join(run), answered=places[-1] < last_own):
            run = [
                *(f"> {line}" for line in run),
                *([""] if "".join(lines[places[-1] + 1 : places[-1] + 2]) else []),
            ]
            quoted = source if quoted is None else quoted
        marked += run
    return "\n".join(marked), quoted


def _sources(lines: list[str], seen: TextIndex[int]) -> list[int | None]:
    """For each line, the earlier comment that it repeats. Code and marked quotes are left alone."""
    sources: list[int | None] = []
    code = {number for fence in fences.find("\n".join(lines)) for number in range(fence.start, fence.end)}
    for _, group in groupby(lines, lambda line: bool(line.strip())):
        paragraph = list(group)
        whole = seen.owner(" ".join(paragraph), 1)
        for line in paragraph:
            source = whole if whole is not None else seen.owner(line, _ALL)
            sources.append(None if len(sources) in code or line.startswith((">", "    ")) else source)
    return sources


def _is_quote(text: str, *, answered: bool) -> bool:
    count = len(words(text))
    if not answered:
        return count >= _SHORTEST_UNANSWERED_QUOTE
    return count >= _SHORTEST_QUOTE or (count >= RUN and text.rstrip().endswith("?"))
