"""Apache's relay of GitHub pull requests: GitBox, and the older robot that it replaced in 2017."""

import re
from textwrap import dedent

from msgspec.structs import replace

from ingest import diffs
from ingest.mail import patches
from ingest.mail.footers import without_footer
from ingest.mail.mime import Mail
from ingest.mail.relays.parts import LOGIN, PULL_URL, PullName, code_of, comment_of, event, report, user
from ingest.records import Action, Code, Commit, Discussion, Message, MessageKind

_LINK = rf"{PULL_URL}(?P<anchor>#[\w-]++)?[^\n]*+"
_GITBOX = re.compile(
    rf"\s*+(?P<login>{LOGIN}) (?P<deed>[a-z ]{{5,40}}?)(?:pull request|PR|issue),? #\d++:?"
    rf"(?P<title>[^\n]*+)\n(?:[^\n]++\n){{0,3}}?URL: {_LINK}"
)
_OLDER = re.compile(rf"\s*+Git[Hh]ub user (?P<login>{LOGIN}) (?P<deed>[a-z ]{{5,60}}+):\s++{_LINK}")
_GITBOX_FOOTER = re.compile(r"\n(?:-{64}|-- ?)\nThis is an automated message from the Apache Git Service")
_OLDER_FOOTER = re.compile(r"\n---(?:\n|\Z)|\nYou can merge this pull request into a Git repository")
_GITBOX_CODE = re.compile(r"^ ?#{10}\n ?(?:File path: )?([^\n]*+)\n ?#{10}\n", re.MULTILINE)
_GITBOX_COMMENT = re.compile(r"^ ?Review [Cc]omment:\n", re.MULTILINE)
_OLDER_CODE = re.compile(r"^ *+--- Diff: ([^\n]*+)\n", re.MULTILINE)
_OLDER_COMMENT = re.compile(r"^ *+--- End diff --\n", re.MULTILINE)
_OLDER_COMMIT = re.compile(r"^commit ([0-9a-f]{40})\nAuthor: [^\n]*+\nDate: [^\n]*+\n\n {4}([^\n]*+)", re.M)
_SUBJECT = re.compile(r"#\d++: (.*)|\[PR\] (.*) \[[\w.-]++\]$|pull request: (.*)")
_CHANGES: dict[str, Action] = {"closed": "closed", "merged": "merged", "reopened": "reopened"}


def parse(mail: Mail) -> Discussion | None:
    if head := _GITBOX.match(mail.text):
        rest = mail.text[head.end() :]
        footer = _GITBOX_FOOTER.search(rest)
    elif head := _OLDER.match(mail.text):
        rest = mail.text[head.end() :]
        footer = _OLDER_FOOTER.search(rest)
    else:
        return None
    text = rest[: footer.start()] if footer else without_footer(rest)
    pull = PullName.of(head)
    message = _message(mail, head, pull, text)
    record = report(pull.record(), mail, _title(mail, head, text), message)
    if (record.title or "").endswith("..."):
        # A title that the older robot cut short must not replace a whole one.
        record = replace(record, title=None) if record.state else replace(record, updated_at=None)
    if message.kind == "description":
        commits = tuple(Commit(sha=sha, subject=subject) for sha, subject in _OLDER_COMMIT.findall(rest))
        return replace(record, commits=commits)
    if message.kind == "event" and (diff := patches.extract(f"\n{text}\n")[1]):
        return replace(record, files=tuple(diffs.paths(diff)), commits=(Commit(subject=record.title, diff=diff),))
    return record


def _title(mail: Mail, head: re.Match[str], text: str) -> str | None:
    if head.re is _OLDER and _opens(head):
        return text.strip().partition("\n")[0]
    found = _SUBJECT.search(mail.subject[:1000])
    return head.groupdict().get("title", "").strip() or (found and (found[1] or found[2] or found[3]))


def _opens(head: re.Match[str]) -> bool:
    return head["deed"].startswith("opened")


def _message(mail: Mail, head: re.Match[str], pull: PullName, text: str) -> Message:
    author, verb = user(head["login"]), head["deed"].partition(" ")[0]
    url = pull.url + head["anchor"] if head["anchor"] else None
    if _opens(head):
        body = text.lstrip().partition("\n")[2] if head.re is _OLDER else text
        body = "" if body.strip() == "(no comment)" else body
        return comment_of(mail, "description", author, _unindented(body), url=pull.url)
    if "comment" not in head["deed"]:
        return event(mail, author, _CHANGES.get(verb), verb)
    code, body = _code_and_comment(text, older=head.re is _OLDER)
    kind: MessageKind = "inline" if code else "review" if "pullrequestreview" in (url or "") else "comment"
    message = comment_of(mail, kind, author, _unindented(body), url=url, code=code)
    if verb == "commented":
        return message
    # The mail tells when the comment was edited or removed, and not when it was written.
    return replace(message, created_at=None, updated_at=mail.date, deleted=verb == "removed")


def _code_and_comment(text: str, *, older: bool) -> tuple[Code | None, str]:
    start = (_OLDER_CODE if older else _GITBOX_CODE).search(text)
    end = start and (_OLDER_COMMENT if older else _GITBOX_COMMENT).search(text, start.end())
    if not start or not end:
        return None, text
    hunk = text[start.end() : end.start()]
    indent = len(hunk) - len(hunk.lstrip(" ")) if hunk.lstrip(" ").startswith("@@") else 0
    lines = [line.removeprefix(" " * indent) for line in hunk.split("\n")]
    path = start[1].removesuffix(" ---").removesuffix(":").strip()
    return code_of("\n".join(lines), path or None), text[end.end() :]


def _unindented(body: str) -> str:
    """The robots indent every line, which Markdown would take for code."""
    lines = dedent(body).strip("\n").split("\n")
    indent = " " * (len(lines[0]) - len(lines[0].lstrip(" ")))
    return "\n".join(line.removeprefix(indent) for line in lines)
