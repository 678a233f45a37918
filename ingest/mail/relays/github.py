"""GitHub's own notification mail about a pull request."""

import re

from msgspec.structs import replace

from ingest.mail.mime import Mail
from ingest.mail.relays.parts import LOGIN, PULL_URL, PullName, code_of, comment_of, display_name, event, report, user
from ingest.records import Action, Code, Commit, Discussion, Message, Person

_FOOTER = re.compile(
    r"\n(?:-- ?|---|—)\n++(?=You are receiving this because|Reply to this email directly|View it on GitHub)"
)
_LINK = re.compile(rf"{PULL_URL}(?P<page>/[\w./]*+)?(?:#(?P<anchor>[\w-]++))?")
_TITLE = re.compile(r"\[[\w.-]++(?:/[\w.-]++)?\] (.*) \((?:PR )?#\d++\)$")
_GREETING = re.compile(rf"\s*+({LOGIN}) left a comment \([^()\n]*+\)\n")
_VERDICT = re.compile(rf"\s*+@?({LOGIN}) (approved|requested changes on|commented on) this pull request\. *+(?:\n|\Z)")
_INVITATION = "You can view, comment on, or merge this pull request online at:"
_FILE = re.compile(r"^    [ACDMRT] ([^\n]{1,500}?) \(\d++\)$", re.MULTILINE)
_PUSHED = re.compile(rf"\s*+@({LOGIN}) pushed \d++ commits?\.")
_PUSHED_COMMIT = re.compile(r"^([0-9a-f]{7,40})  (\S[^\n]*+)", re.MULTILINE)
_CHANGE = re.compile(r"\s*+(Merged|Closed|Reopened) #\d++(?: into (\S+)| via ([0-9a-f]{7,40})| via \S+)?\.")
# Only the first line of a hunk has a ">". A person's quote has no diff marker after it, or goes on with ">".
_HUNK = re.compile(r"(?:\A\n*+|\n\n)> ((?:@@ -|[-+ ])[^\n]*+(?:\n[-+ \\][^\n]*+)*+)(?=\n\n)")
_BULLET = re.compile(r"- \w[^\n]*+")
_ACTIONS: dict[str, Action] = {
    "approved": "approved", "requested changes on": "changes_requested",
    "Merged": "merged", "Closed": "closed", "Reopened": "reopened",
}  # fmt: skip


def parse(mail: Mail) -> Discussion | None:
    if not (mail.subject.endswith(")") or mail.headers.get("X-GitHub-Sender")):
        return None
    footers = list(_FOOTER.finditer(f"\n{mail.text}"))
    link = _LINK.search(mail.text, footers[-1].start()) if footers else None
    if not link or not _sent_by_github(mail):
        return None
    pull, text = PullName.of(link), f"\n{mail.text}"[: footers[-1].start()]
    named = _GREETING.match(text) or _VERDICT.match(text) or _PUSHED.match(text)
    login, name = named[1] if named else mail.headers.get("X-GitHub-Sender"), display_name(mail)
    author = user(login, name) if login else Person(name=name) if name else None
    record, messages = _read(mail, pull, link, author, text)
    title = _TITLE.search(mail.subject[:1000])
    return report(record, mail, title[1] if title else None, *messages)


def _sent_by_github(mail: Mail) -> bool:
    """A person's reply may carry the whole notification, unquoted, below their own words."""
    sender = mail.headers.get("From").replace(" at ", "@")
    return bool(
        mail.headers.get("X-GitHub-Sender")
        or "notifications@github.com" in sender
        or "/pull/" in mail.headers.get("Message-ID")
    )


def _read(
    mail: Mail, pull: PullName, link: re.Match[str], author: Person | None, text: str
) -> tuple[Discussion, list[Message]]:
    record, anchor = pull.record(), link["anchor"] or ""
    url = f"{pull.url}#{anchor}"
    if anchor.startswith("issuecomment-"):
        greeting = _GREETING.match(text)
        return record, [comment_of(mail, "comment", author, text[greeting.end() if greeting else 0 :], url=url)]
    if anchor.startswith("pullrequestreview-"):
        return record, _review(mail, author, text, url)
    if number := re.fullmatch(r"(?:discussion_)?r(\d++)", anchor):
        verdict = _VERDICT.match(text)
        before, inlines = _inlines(text[verdict.end() if verdict else 0 :])
        code, body = inlines[0] if inlines else (Code(), before)
        body = "\n\n".join([body, *(more for _, more in inlines[1:])])
        return record, [comment_of(mail, "inline", author, body, url=f"{pull.url}#discussion_r{number[1]}", code=code)]
    if _PUSHED.match(text):
        commits = tuple(Commit(sha=sha, subject=subject) for sha, subject in _PUSHED_COMMIT.findall(text))
        push = replace(event(mail, author, "pushed", text), sha=commits[-1].sha if commits else None)
        return replace(record, commits=commits), [push]
    if not anchor and not link["page"]:
        description, _, summary = text.partition(_INVITATION)
        files = tuple(_FILE.findall(summary.partition("-- File Changes --")[2]))
        return replace(record, files=files), [comment_of(mail, "description", author, description, url=pull.url)]
    change = _CHANGE.match(text)
    if not change:
        return record, [event(mail, author, None, text)]
    return replace(record, base_branch=change[2]), [
        replace(event(mail, author, _ACTIONS[change[1]], text), sha=change[3])
    ]


def _review(mail: Mail, author: Person | None, text: str, url: str) -> list[Message]:
    verdict = _VERDICT.match(text)
    body, inlines = _inlines(text[verdict.end() if verdict else 0 :])
    review = comment_of(mail, "review", author, body, url=url, action=_ACTIONS.get(verdict[2]) if verdict else None)
    return [review, *(comment_of(mail, "inline", author, words, code=code) for code, words in inlines)]


def _inlines(text: str) -> tuple[str, list[tuple[Code, str]]]:
    """The text before the first hunk, and each hunk with the comment below it."""
    hunks = [hunk for hunk in _HUNK.finditer(text) if not _BULLET.fullmatch(hunk[1])]
    starts = [*(hunk.start() for hunk in hunks), len(text)]
    pairs = zip(hunks, starts[1:], strict=True)
    return text[: starts[0]], [(code_of(hunk[1]), text[hunk.end() : end]) for hunk, end in pairs]
