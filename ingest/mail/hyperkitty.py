"""What HyperKitty does to the mail that it exports."""

import re

from ingest.mail.headers import FieldName
from ingest.mail.mime import Mail

# It writes each mail anew with Python's `email`, whose boundaries look like this, and keeps only a few headers.
_BOUNDARY = re.compile(r'multipart/mixed;\s*+boundary="={15}\d++=="')
_DROPPED: tuple[FieldName, ...] = ("Received", "References", "List-Id", "User-Agent")
# In code such as `f(a)->b` no letter follows.
_HIDDEN_AT = re.compile(r"(?<=[\w.+-])\(a\)(?=\w)")


def restored_text(mail: Mail) -> str:
    """The mail's text, with each `@` that an export has written as `(a)` put back."""
    if "(a)" not in mail.text or not _BOUNDARY.match(mail.headers.get("Content-Type")):
        return mail.text
    return mail.text if any(map(mail.headers.get, _DROPPED)) else _HIDDEN_AT.sub("@", mail.text)
