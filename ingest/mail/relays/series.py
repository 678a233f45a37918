"""The commits of a `git format-patch` series that a robot has pasted into its mail."""

import re

from ingest.mail import headers, patches
from ingest.mail.relays.damage import mended_diff
from ingest.records import Commit

_SEPARATOR = re.compile(r"^From ([0-9a-f]{40}) Mon Sep 17 00:00:00 2001$", re.MULTILINE)
_PATCH_TAG = re.compile(r"\[PATCH[^\]]*+\] ?")


def split(text: str) -> tuple[str, tuple[Commit, ...]]:
    """What comes before the series, and its commits."""
    before, *rest = _SEPARATOR.split(mended_diff(text))
    return before, tuple(_commit(sha, patch) for sha, patch in zip(rest[::2], rest[1::2], strict=True))


def _commit(sha: str, patch: str) -> Commit:
    head, _, body = patch.lstrip("\n").partition("\n\n")
    subject = headers.split(f"{head}\n\n".encode())[0].get("Subject") or ""
    prose, diff = patches.extract(f"\n{body}\n")
    return Commit(
        sha=sha,
        subject=_PATCH_TAG.sub("", subject, count=1) or None,
        text=prose.partition("\n---\n")[0].strip() or None,
        diff=diff or None,
    )
