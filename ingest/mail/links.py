"""Where a mail can be read on the web."""

import base64
import hashlib
import re
from urllib.parse import quote

from ingest.mail.headers import Headers

PLACEHOLDER = "{id}"
# What Mailman 3 calls a Message-ID-Hash.
HASH = "{hash}"
LORE = "https://lore.kernel.org/all/{id}/"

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
    return pattern.replace(PLACEHOLDER, quote(message_id, safe="@"))


def of_mail(fields: Headers, message_id: str | None) -> str | None:
    """The mail's own page, by Archived-At, by List-Archive, or on lore. None where only the list's is known."""
    if own := _url(fields, "Archived-At") or _url(fields, "X-Archived-At"):
        return own
    if not message_id:
        return None
    archive = _url(fields, "List-Archive")
    if inbox := _LORE_INBOX.match(archive):
        return from_pattern(inbox[0], message_id)
    if hyperkitty := _HYPERKITTY_LIST.match(archive):
        return from_pattern(f"{hyperkitty[0]}/message/{HASH}/", message_id)
    names = (fields.get(name) for name in ("List-Id", "X-Mailing-List"))
    return from_pattern(LORE, message_id) if any(map(_LORE_HOSTS.search, names)) else None


def _url(fields: Headers, name: str) -> str:
    value = fields.get(name)
    found = _WEB_URL.search(value) if value else None
    return found[0].replace(" ", "") if found else ""
