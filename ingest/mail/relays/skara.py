"""Skara, OpenJDK's relay of GitHub pull requests. One mail may hold a review and its inline comments."""

import re

from msgspec.structs import replace

from ingest.mail.mime import Mail
from ingest.mail.relays.parts import PullName, comment_of, event, report
from ingest.records import Action, Code, Commit, Discussion, Message, Person

_SUBJECT = re.compile(r"\b(RFR|Integrated|Withdrawn): ")
_VERSION = re.compile(r" \[v\d++\]$")
_LINK = re.compile(
    r"^PR(?: Review| Comment| Review Comment)?: https://(?:git\.openjdk\.(?:org|java\.net)|github\.com/openjdk)"
    r"/([\w.-]++)/pull/(\d{1,9})(?:/files)?(#[\w-]++)?",
    re.MULTILINE,
)
_RULER = "\n-------------\n"
_PARENT = re.compile(r"\s*+On \w{3}, \d[^\n]*? wrote:\n++((?:>[^\n]*+\n)*+)")
_PLACE = re.compile(r"^(\S++) line (\d{1,9}):\n\n((?:>[^\n]*+(?:\n|\Z))*+)", re.MULTILINE)
_QUOTED_PLACE = re.compile(r"^>[> ]*+(\S++) line (\d{1,9}):$", re.MULTILINE)
_NUMBERED = re.compile(r"^>[> ]*+(\d{1,9}):(?: |$)([^\n]*+)", re.MULTILINE)
_VERDICT = re.compile(r"^(Marked as reviewed|Changes requested) by [^\n]{1,200}\)\.$", re.MULTILINE)
_PUSHED = re.compile(
    r"^[^>\n][^\n]{0,200}? has (?:updated the pull request|refreshed the contents of this pull request)", re.M
)
_CHANGESET = re.compile(r"^(?:Changeset: +|URL: +\S+/commit/)([0-9a-f]{7,40})$", re.MULTILINE)
_COMMIT_SUBJECTS = re.compile(r"^Commit(?: message)?s:\n((?: - [^\n]*+\n)++)", re.MULTILINE)
# Those who are not in OpenJDK's census get an address that holds their GitHub login.
_GUEST = re.compile(r"github\.com\+\d++\+([\w-]++)@")
_ACTIONS: dict[str, Action] = {"Marked as reviewed": "approved", "Changes requested": "changes_requested"}


def parse(mail: Mail) -> Discussion | None:
    subject = _SUBJECT.search(mail.subject)
    if not subject:
        return None
    text, _, footer = f"\n{mail.text}".rpartition(_RULER)
    links = list(_LINK.finditer(footer))
    # Outlook leaves the mail that it answers unquoted.
    if not links or "\nSubject: " in text:
        return None
    pull = PullName(f"openjdk/{links[0][1]}", int(links[0][2]))
    urls = [pull.url + link[3] for link in links if link[3]]
    record, messages = _read(mail, pull, text, footer, urls)
    return report(record, mail, _VERSION.sub("", mail.subject[subject.end() :]), *messages)


def _author(mail: Mail) -> Person | None:
    guest = _GUEST.match(mail.sender.address or "") if mail.sender else None
    if mail.sender and guest:
        return Person(login=guest[1], name=mail.sender.name)
    if mail.sender and (mail.sender.address or "duke@").startswith("duke@"):
        return Person(name=mail.sender.name) if mail.sender.name not in (None, "duke") else None
    return mail.sender


def _read(mail: Mail, pull: PullName, text: str, footer: str, urls: list[str]) -> tuple[Discussion, list[Message]]:
    record, author = pull.record(), _author(mail)
    parent = _PARENT.match(text)
    own = text[parent.end() :] if parent else text
    if own.strip() == "This pull request has been closed without being integrated.":
        return record, [event(mail, author, "closed", own)]
    if own.lstrip().startswith("This pull request has now been integrated."):
        commit = max(_CHANGESET.findall(own), key=len, default=None)
        return replace(record, merge_commit=commit), [replace(event(mail, author, "merged", own), sha=commit)]
    if not parent and "\nChanges:" in f"\n{footer}":
        if pushed := _PUSHED.search(text):
            return record, [event(mail, author, "pushed", text[pushed.start() :])]
        listed = _COMMIT_SUBJECTS.search(footer)
        commits = tuple(Commit(subject=line[3:]) for line in listed[1].splitlines()) if listed else ()
        return replace(record, commits=commits), [comment_of(mail, "description", author, text, url=pull.url)]
    messages = _comments(mail, author, parent[1] if parent else "", own, footer)
    return record, _with_urls(messages, urls)


def _comments(mail: Mail, author: Person | None, quoted: str, own: str, footer: str) -> list[Message]:
    verdict = _VERDICT.search(own) or _VERDICT.search(footer)
    words, *inlines = _PLACE.split(_VERDICT.sub("", own))
    messages = []
    if verdict:
        messages.append(comment_of(mail, "review", author, words, action=_ACTIONS[verdict[1]]))
    elif place := _QUOTED_PLACE.search(quoted):
        last = [line for line in quoted.splitlines() if not re.match(r"> ?>", line)]
        answered = _QUOTED_PLACE.sub("", "\n".join(last))
        code = _code(place[1], place[2], quoted)
        messages.append(comment_of(mail, "inline", author, f"{answered}\n\n{words}", code=code))
    elif words.strip() or not inlines:
        # Skara quotes the description above every comment, whatever that is about.
        messages.append(comment_of(mail, "review" if "\nPR Review: " in footer else "comment", author, words))
    for path, line, lines, body in zip(*(inlines[start::4] for start in range(4)), strict=True):
        messages.append(comment_of(mail, "inline", author, body, code=_code(path, line, lines)))
    return messages


def _code(path: str, line: str, quoted: str) -> Code:
    lines = [f" {code}" for number, code in _NUMBERED.findall(quoted) if int(number) <= int(line)]
    return Code(path=path, line=int(line), hunk="\n".join(lines) or None)


def _with_urls(messages: list[Message], urls: list[str]) -> list[Message]:
    """The footer links to each part of the mail, in order. Where the counts differ, no link is trusted."""
    named = list(messages)
    for inline in (True, False):
        places = [index for index, message in enumerate(messages) if (message.kind == "inline") == inline]
        own = [url for url in urls if ("#discussion_r" in url) == inline]
        for index, url in zip(places, own, strict=True) if len(places) == len(own) else ():
            named[index] = replace(messages[index], ref=url, url=url)
    return named
