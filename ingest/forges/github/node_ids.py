"""The number inside a GraphQL id, which is also the one in a comment's web URL.

GitHub does not promise these two encodings, so anything unexpected gives None.
"""

import re
from base64 import urlsafe_b64decode

import msgspec

_LEGACY = re.compile(rb"\d{2,3}:(?:IssueComment|PullRequestReview(?:Comment)?)(\d{1,18})")
_PREFIXES = ("IC", "PRR", "PRRC")


def number(node_id: str | None) -> int | None:
    prefix, _, packed = (node_id or "").partition("_")
    try:
        if prefix in _PREFIXES:
            version, _, found = msgspec.msgpack.decode(_unpadded(packed), type=tuple[int, int, int])
            return found if version == 0 else None
        legacy = _LEGACY.fullmatch(_unpadded(prefix))
    except (ValueError, msgspec.DecodeError):
        return None
    return int(legacy[1]) if legacy else None


def _unpadded(text: str) -> bytes:
    return urlsafe_b64decode(text + "==")
