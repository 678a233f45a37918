"""The database ids inside a GraphQL id, which are also those of REST and of a comment's web URL.

GitHub does not promise these two encodings, so anything unexpected gives None.
"""

import re
from base64 import urlsafe_b64decode

import msgspec

_LEGACY = re.compile(rb"\d{2,3}:(?:Issue(?:Comment)?|PullRequest(?:Review(?:Comment)?)?)(\d{1,18})")
_PREFIXES = ("I", "IC", "PR", "PRR", "PRRC")


def number(node_id: str | None) -> int | None:
    """The object's own database id."""
    return _ids(node_id)[1]


def repository(node_id: str | None) -> int | None:
    """The database id of the object's repository, which only the newer encoding holds."""
    return _ids(node_id)[0]


def _ids(node_id: str | None) -> tuple[int | None, int | None]:
    prefix, _, packed = (node_id or "").partition("_")
    try:
        if prefix in _PREFIXES:
            version, owner, own = msgspec.msgpack.decode(_unpadded(packed), type=tuple[int, int, int])
            return (owner, own) if version == 0 else (None, None)
        legacy = _LEGACY.fullmatch(_unpadded(prefix))
    except (ValueError, msgspec.DecodeError):
        return None, None
    return None, int(legacy[1]) if legacy else None


def _unpadded(text: str) -> bytes:
    return urlsafe_b64decode(text + "==")
