"""Where a mail can be read on the web."""

import base64
import hashlib
import re
from functools import lru_cache
from urllib.parse import quote

from ingest.mail.headers import FieldName, Headers

PLACEHOLDER = "{id}"
# What Mailman 3 calls a Message-ID-Hash.
HASH = "{hash}"
LORE = "https://lore.kernel.org/all/{id}/"

# What `quote` would leave as it is.
_PLAIN_ID = re.compile(r"[\w.~@-]++", re.ASCII)
_WEB_URL = re.compile(r"https?://[^<>]++")
# lore archives every public list on these hosts.
_LORE_HOSTS = re.compile(r"[.@](?:vger\.kernel\.org|lists\.linux\.dev)\b|\blinux-mm[.@]kvack\.org")
_LORE_INBOX = re.compile(r"https?://lore\.kernel\.org/[\w.-]++")
_HYPERKITTY_LIST = re.compile(r"https?://\S+/list/[^/\s]+(?:@|%40)[^/\s]++")


def from_pattern(pattern: str, message_id: str) -> str:
    """The pattern with the Message-ID in place of `{id}` or `{hash}`; without either, it is a public-inbox's URL."""
    if HASH in pattern:
        digest = hashlib.sha1(message_id.encode(errors="replace"), usedforsecurity=False).digest()
        return pattern.replace(HASH, base64.b32encode(digest).decode())
    pattern = pattern if PLACEHOLDER in pattern else f"{pattern.rstrip('/')}/{PLACEHOLDER}/"
    return pattern.replace(PLACEHOLDER, message_id if _PLAIN_ID.fullmatch(message_id) else quote(message_id, safe="@"))


def of_mail(fields: Headers, message_id: str | None) -> str | None:
    """The mail's own page, by Archived-At, by List-Archive, or on lore. None where only the list's is known."""
    if own := _url(fields, "Archived-At") or _url(fields, "X-Archived-At"):
        return own
    if not message_id:
        return None
    pattern = _pattern(_url(fields, "List-Archive"), fields.get("List-Id"), fields.get("X-Mailing-List"))
    return pattern and from_pattern(pattern, message_id)


@lru_cache(maxsize=16)
def _pattern(archive: str, *list_names: str) -> str | None:
    if inbox := _LORE_INBOX.match(archive):
        return inbox[0]
    if hyperkitty := _HYPERKITTY_LIST.match(archive):
        return f"{hyperkitty[0]}/message/{HASH}/"
    return LORE if any(map(_LORE_HOSTS.search, list_names)) else None


def _url(fields: Headers, name: FieldName) -> str:
    value = fields.get(name)
    found = _WEB_URL.search(value) if value else None
    return found[0].replace(" ", "") if found else ""
