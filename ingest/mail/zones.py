"""A mail's text, zone by zone: the writer's own words apart from all that surrounds them."""

import re
from dataclasses import dataclass

from ingest.mail import patches
from ingest.records import Remark

_QUOTE = re.compile(r"((?:\n>[^\n]*+)++)")


@dataclass(frozen=True, kw_only=True)
class Zones:
    remarks: tuple[Remark, ...]
    # The writer's own diffs, not quoted ones.
    diff: str | None
    # The text for display: quotes and signature in, diffs out.
    body: str


def split(text: str) -> Zones:
    body, diff = patches.extract(f"\n{text}\n")
    pieces = ["", *_QUOTE.split(patches.without_diffstat(body).partition("\n-- \n")[0])]
    remarks = []
    for quote, own in zip(pieces[::2], pieces[1::2], strict=True):
        own = re.sub(r"\n[^\n]*wrote:\s*$", "", own).strip()
        if own:
            remarks.append(Remark(text=own, quote=re.sub(r"\n[> ]*", "\n", quote[-600:]).strip() or None))
    return Zones(remarks=tuple(remarks), diff=diff or None, body=body.strip("\n"))
