"""A mail's header fields."""

import re
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from functools import lru_cache
from typing import Literal, get_args

from ingest.text import dates
from ingest.text.decoding import decode

# The fields that are read. Most of a header is others: signatures, spam scores and the hops on the way.
FieldName = Literal[
    "From", "Sender", "Reply-To", "X-Original-From", "To", "Cc", "Subject", "Date", "Received", "User-Agent",
    "Message-ID", "Original-Message-ID", "In-Reply-To", "References",
    "Content-Type", "Content-Transfer-Encoding", "Content-Disposition",
    "List-Id", "List-Post", "List-Archive", "X-Mailing-List", "X-BeenThere", "Archived-At", "X-Archived-At",
    "X-GitHub-Sender", "X-Phabricator-To",
]  # fmt: skip

_FIELD = rb"[!-9;-~]++:.*+\n(?:[ \t].*+\n)*+"
# The engine passes over an alternative at once if it starts with a set, but not if that ignores case.
_WANTED = "|".join(f"[{n[0]}{n[0].lower()}](?i:{n[1:]}):" for n in get_args(FieldName) if n != "Received").encode()
_TO_FIRST_HOP = re.compile(rb"(?:(?!Received:)%b)*+%b" % (_FIELD, _FIELD))
# Past the fields that nothing reads, one that is read; or the body, or a damaged line, with all that follows.
_NEXT_WANTED = re.compile(rb"(?:(?!%b)%b)*+(%b|(?s:.*+))" % (_WANTED, _FIELD, _FIELD))
_PARAMETER = re.compile(r"""[;\s](\w{1,20}+)\s*+=\s*+["']?([\w.:-]++)""")
_NAMES = {
    name: re.compile(rb"^%b:(.*+(?:\n[ \t].*+)*+)" % name.encode(), re.IGNORECASE | re.MULTILINE)
    for name in ("subject", "from", "reply-to")
}
# The standard library takes quadratic time over encoded words that never end.
_LONGEST_NAME = 2000
_WEEKDAY = re.compile(r" (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? ")
# What git writes in place of a time on the separator of a patch.
_GIT_SEPARATOR_TIME = "Mon Sep 17 00:00:00 2001"


def trimmed(mail: bytes) -> bytes:
    """The mail with only the wanted fields below its first Received, since the MIME parser decodes all that it gets."""
    top = _TO_FIRST_HOP.match(mail)
    return b"".join([top[0], *_NEXT_WANTED.findall(mail, top.end())]) if top else mail


class Headers:
    """Decoded fields. Names are matched in any case, and values come on one line."""

    def __init__(self, fields: dict[str, list[str]]) -> None:
        self.fields = dict(zip(map(str.lower, reversed(fields)), reversed(fields.values()), strict=True))

    def get(self, name: FieldName) -> str:
        """The first field of this name; empty if there is none."""
        values = self.fields.get(name.lower())
        if not values:
            return ""
        value = values[0].strip()
        return value if value.isprintable() and "  " not in value else " ".join(value.replace("\0", "").split())

    def decode_names(self, mail: bytes) -> None:
        """Reads the subject and the writer again from the mail's bytes, unless they are plain ASCII.

        The MIME parser keeps to RFC 2047, and mailers do not: they glue an encoded word to a list's tag, cut a letter
        in two, or write in the body's charset with no encoding at all.
        """
        for name, field in _NAMES.items():
            value = self.fields[name][0] if self.fields.get(name) else ""
            if (not value.isascii() or "=?" in value) and (raw := field.search(mail)) and len(raw[1]) < _LONGEST_NAME:
                with suppress(HeaderParseError):
                    words = decode_header(raw[1].replace(b"\n", b"").decode("latin-1"))
                    self.fields[name] = ["".join(self._decoded(*word) for word in words)]

    def _decoded(self, word: bytes | str, charset: str | None) -> str:
        return decode(word.encode("latin-1") if isinstance(word, str) else word, charset or self.parameter("charset"))

    def parameter(self, name: str) -> str:
        """A parameter of Content-Type, such as `charset`, in lower case; empty if there is none."""
        return _parameters(self.get("Content-Type")).get(name, "")

    def date_of_delivery(self, separator: str | None) -> str | None:
        """A time for a mail without a Date: by Received, else by its mbox separator. Never "now"."""
        # The last Received is the first hop, which all copies of a mail share.
        for hop in reversed(self.fields.get("received", ())):
            if date := dates.parse(hop.rpartition(";")[2].strip()):
                return date
        time = _WEEKDAY.search(separator or "")
        if separator and time and not separator.rstrip().endswith(_GIT_SEPARATOR_TIME):
            return dates.parse(separator[time.start() :])
        return None


@lru_cache(maxsize=64)
def _parameters(content_type: str) -> dict[str, str]:
    return dict(_PARAMETER.findall(content_type.lower()))
