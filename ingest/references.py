"""The discussions that a text or a commit's message names, by a short form or by URL."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ingest.forges import registry
from ingest.forges.base import Forge, ReviewMention
from ingest.forges.registry import FORGES

_URL = re.compile(r"https?://[^\s<>\"'`()\[\]{}|]++")
_HINTS = ["://", *(hint for forge in FORGES for hint in forge.hints)]
_HINTED = re.compile(rf"(?:{'|'.join(dict.fromkeys(_HINTS))})\S*+", re.ASCII)
# Stack frames, assembly and colours are full of numbers that name nothing.
_INLINE_CODE = re.compile(r"`[^`\n]*+`")
_CODE = re.compile(rf"^[ \t]*+```(?:.*+\n)+?[ \t]*+```|^[ \t]*+#\d++ ++0x|{_INLINE_CODE.pattern}", re.MULTILINE)
_ORDINAL = re.compile(
    r"\b(?:patch|point|item|option|step|case|comment|note|frame|line|cpu|question|approach) $", re.IGNORECASE
)

_HOST_AND_PATH = re.compile(r"https?://(?:www\.)?+([\w.:-]++)(/(?:[^?#]++|(?<=/)#(?=/))*+)", re.IGNORECASE)
_PIPERMAIL = re.compile(r"/pipermail/[^/]++/[^/]++/\d++\.html$")
_MESSAGE_ID = re.compile(r"/(?:[^/@]++/){0,2}([^/@]++@[^/@]++)")
_INBOX_HOSTS = ("lore.", "lkml.kernel.", "inbox.", "public-inbox.", "patch.msgid.", "msgid.", "yhbt.")

_TRAILER = re.compile(r"^[ \t]*+([A-Za-z][A-Za-z -]{1,30}):[ \t]*+<?([^\s<>]++)", re.MULTILINE)
_REVIEW_TRAILERS = frozenset(label for forge in FORGES for label in forge.review_trailers)
_MAIL_TRAILERS = ("link", "message-id")
_LONGEST_SUBJECT = 1_000


def find(text: str, key: str | None, project: str | None) -> list[str]:
    """What `text` names, once each and in order, apart from its own discussion `key`.

    Each is a key or a Message-ID; for a pipermail page, whose URL holds neither, it is the URL.
    """
    if not _HINTED.search(text):
        return []
    found = dict.fromkeys(_targets(text, key or "", project or ""))
    return [target for target in found if target != key]


def key_of_url(url: str) -> str | None:
    """The key of the discussion at `url`, or the Message-ID of the archived mail there."""
    if not (parts := _HOST_AND_PATH.match(url)):
        return None
    host, path = parts[1].lower(), parts[2]
    for forge in FORGES:
        if key := forge.key_of_url(host, path):
            return key
    if _PIPERMAIL.search(path):
        return f"https://{host}{path}"
    if host.startswith(_INBOX_HOSTS) and (match := _MESSAGE_ID.match(path.replace("%40", "@"))):
        return unquote(match[1]).strip("<>")
    return None


def in_commit(subject: str, message: str) -> Iterator[ReviewMention]:
    """The reviews that a commit names in a forge's own way, such as `Merge pull request #7` or `(#7)`."""
    for forge in FORGES:
        yield from forge.reviews_in_commit(subject[:_LONGEST_SUBJECT], message)


def in_trailers(message: str) -> Iterator[ReviewMention]:
    """The reviews that a commit's trailers name. The last is first, as whoever applies a patch adds their link last."""
    for label, value in reversed(_TRAILER.findall(message)):
        names_review = label.lower() in _REVIEW_TRAILERS
        if not names_review and label.lower() not in _MAIL_TRAILERS:
            continue
        url = value if _URL.match(value) else None
        if url:
            name = key_of_url(url) or (url if names_review else None)
        else:
            name = value if "@" in value or (names_review and re.fullmatch(r"[A-Z]\d++", value)) else None
        if name:
            yield ReviewMention(f"{label}: {value}", name, url=url, is_certain=label.lower() != "link")


def _targets(text: str, key: str, project: str) -> Iterator[str]:
    own = registry.of_key(key)
    forges = (own,) if own and own.has_only_own_mentions else FORGES
    code = _CODE if "```" in text or " 0x" in text else _INLINE_CODE
    prose = code.sub(lambda found: " ".join(["", *_URL.findall(found[0]), ""]), text)
    for start, end in _hinted_words(prose):
        for url in _URL.finditer(prose, start, end):
            yield from _short_forms(forges, prose, start, url.start(), key, project)
            if target := key_of_url(url[0].rstrip(".,;:!?*_")):
                yield target
            start = url.end()
        yield from _short_forms(forges, prose, start, end, key, project)


def _hinted_words(prose: str) -> Iterator[tuple[int, int]]:
    """Where each word with a hint of a mention starts and ends. The full patterns are too slow for all the text."""
    end = 0
    while hint := _HINTED.search(prose, end):
        yield max(prose.rfind(" ", end, hint.start()), prose.rfind("\n", end, hint.start()), end), hint.end()
        end = hint.end()


def _short_forms(forges: tuple[Forge, ...], prose: str, start: int, end: int, key: str, project: str) -> list[str]:
    """The keys that this stretch names. Of two forges that can read one mention, the earlier does."""
    if not _HINTED.search(prose, start, end):
        return []
    found: dict[int, str] = {}
    for forge in forges:
        for match in forge.mention.finditer(prose, start, end) if forge.mention else ():
            is_ordinal = match[0].startswith("#") and _ORDINAL.search(prose, max(0, match.start() - 10), match.start())
            if not is_ordinal and (target := forge.key_of_mention(match, key, project)):
                found.setdefault(match.end(), target)
    return [found[place] for place in sorted(found)]
