"""Which list a mail came through."""

import re
from functools import lru_cache

from ingest.mail import addresses, pipermail
from ingest.mail.mime import Mail

_LIST_ID = re.compile(r"<?([\w+=-]++)\.([\w.-]++)>?$")
# Names that every project has, and that only say something with the project's own in front.
_COMMON_NAME = re.compile(r"dev|devel|users?|commits|issues|discuss|general|announce|reviews|notifications")
_HOST_LABELS = frozenset({"lists", "list", "mail", "mailman", "www"})
_ATTACHMENT_URL = re.compile(r"\nU(?:RL|rl) ?:\s<?https?://[^\s/]++/(?:[\w-]++/){1,2}?([\w.+-]++)/attachments/")
# Mailman's default subject prefix: the list's name with a capital.
_DEFAULT_PREFIX = re.compile(r"\[([A-Z][a-z]++(?:-[A-Za-z][a-z]++)++)\]")
_ADDRESS = re.compile(r"(?<![\w.+-])([\w.+-]++)@([\w.-]++)")
_LIST_ADDRESS = re.compile(rf"(?:^|-)(?:{_COMMON_NAME.pattern}|patches|list)@|@(?:lists?|vger|mailman|googlegroups)\.")
_FIRST_TAG = re.compile(r"(?:re: )?\[([\w.+-]{1,60})\]")


def name(mail: Mail) -> str | None:
    """The list's name in lower case: `io-uring`, or `maven-dev` for dev@maven.apache.org."""
    if identified := _of_identifier(mail.headers.get("List-Id")[-200:]):
        return identified
    if address := addresses.list_address(mail.headers):
        mailbox, _, host = address.partition("@")
        return qualified(mailbox, host)
    found = pipermail.archived(mail) and (_DEFAULT_PREFIX.match(mail.subject) or _ATTACHMENT_URL.search(mail.text))
    return found[1].lower() if found else _addressed(mail)


@lru_cache(maxsize=16)
def _of_identifier(list_id: str) -> str | None:
    found = _LIST_ID.match(list_id.rpartition("<")[2])
    return qualified(found[1].lower(), found[2].lower()) if found else None


def _addressed(mail: Mail) -> str | None:
    """The subject's first tag, if the mail was sent to a list of that name."""
    tag = _FIRST_TAG.match(mail.subject.lower())
    if not tag:
        return None
    to, cc = (_ADDRESS.findall(mail.headers.get(field).lower()) for field in ("To", "Cc"))
    # A tag may be a topic, with the team or person of that name among the recipients.
    lists = [(box, host) for box, host in to + cc if _LIST_ADDRESS.search(f"{box}@{host}")] or to
    return next((qualified(box, host) for box, host in lists if box == tag[1]), None)


def qualified(name: str, host: str) -> str:
    """The name of the list `name@host`, with its project's in front if it says little alone."""
    project = next((label for label in host.split(".") if label not in _HOST_LABELS), None)
    return f"{project}-{name}" if project and _COMMON_NAME.fullmatch(name) else name
