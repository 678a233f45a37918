"""The people, messages and pull requests that all relays make."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from ingest import diffs
from ingest.forges import accounts
from ingest.forges.github import keys
from ingest.mail import addresses, subjects
from ingest.mail.mime import Mail
from ingest.mail.relays.damage import repaired_diff, repaired_prose
from ingest.records import Action, Code, Discussion, Message, MessageKind, Person, State
from ingest.text import markdown

LOGIN = r"[\w.-]{1,100}+(?:\[bot\])?"
PULL_URL = r"https?://(?P<host>[\w.:-]++)/(?P<repo>[\w.-]++/[\w.-]++)/pull/(?P<number>\d{1,9})(?!\d)"

# Robots of Phabricator and of Apache, whose logins do not give them away.
_ROBOTS = frozenset({"herald", "harbormaster", "llvm-premerge-tests", "hadoop-yetus", "flinkbot", "asfbot"})
_STATES: dict[Action | None, State] = {
    "opened": "open", "reopened": "open", "closed": "closed", "merged": "merged", "abandoned": "abandoned",
}  # fmt: skip


@dataclass(frozen=True)
class PullName:
    """Which pull request a mail is about."""

    repo: str
    number: int
    host: str = "github.com"

    @classmethod
    def of(cls, found: re.Match[str]) -> "PullName":
        """The name in a match that holds PULL_URL."""
        return cls(found["repo"], int(found["number"]), found["host"].lower().removeprefix("www."))

    @property
    def url(self) -> str:
        return f"https://{self.host}/{self.repo}/pull/{self.number}"

    def record(self) -> Discussion:
        project = keys.project(self.host, self.repo)
        key = keys.key(project, self.number)
        return Discussion(kind="pull_request", key=key, project=project, number=self.number, url=self.url)


def display_name(mail: Mail) -> str | None:
    """The name in From. Its address is the robot's, and Reply-To names the patch's authors."""
    header = mail.headers.get("From").lstrip('"')
    sender = None if header.startswith("via ") else addresses.person(mail.headers.get("From"))
    name = sender.name if sender else None
    return None if name in ("None", "Phabricator", "GitBox") else name


def user(login: str, name: str | None = None) -> Person | None:
    """The person with this account; None for GitHub's stand-in for a deleted one."""
    person = accounts.github_person(login, None if name == login else name)
    return Person(login=person.login, is_bot=True) if person and is_robot(login) else person


def is_robot(login: str) -> bool:
    person = accounts.github_person(login)
    return login.lower() in _ROBOTS or bool(person and person.is_bot)


def code_of(hunk: str, path: str | None = None) -> Code:
    hunk = repaired_diff(hunk).strip("\n")
    line = diffs.last_line(hunk)
    removed = hunk.rpartition("\n")[2].startswith("-")
    return Code(path=path, line=line, hunk=hunk or None, side=None if line is None else "old" if removed else "new")


def comment_of(
    mail: Mail,
    kind: MessageKind,
    author: Person | None,
    body: str,
    *,
    url: str | None = None,
    code: Code | None = None,
    action: Action | None = None,
) -> Message:
    """A comment in Markdown. `url` is its own address on the forge, where the mail gives one."""
    body = repaired_prose(body).strip("\n").rstrip()
    return Message(
        kind=kind,
        ref=url,
        url=url,
        author=author,
        created_at=mail.date,
        body=body,
        markdown=True,
        remarks=markdown.remarks(body, code),
        code=code,
        action=action,
    )


def event(mail: Mail, author: Person | None, action: Action | None, body: str) -> Message:
    """Something done rather than said: `body` is shown, and never searched."""
    return Message(kind="event", author=author, created_at=mail.date, action=action, body=body.strip())


def report(record: Discussion, mail: Mail, title: str | None, *messages: Message) -> Discussion:
    """The record with these messages, and with all that they show of its author and state."""
    draft = subjects.parse(title or "").draft or None
    record = replace(record, title=title or None, draft=draft, updated_at=mail.date, messages=messages)
    for message in messages:
        if message.kind == "description":
            record = replace(record, author=message.author, created_at=mail.date, state="open")
        if state := _STATES.get(message.action):
            record = replace(record, state=state)
            if state != "open":
                record = replace(record, closed_at=mail.date, closed_by=message.author)
        if message.action in ("draft", "ready", "merged"):
            record = replace(record, draft=message.action == "draft")
    return record
