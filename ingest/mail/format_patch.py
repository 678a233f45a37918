"""The commits in the output of `git format-patch`, as attached to a mail or pasted into one."""

import re

from fast_mail_parser import parse_email_tree

from ingest.mail import patches
from ingest.mail.headers import Headers
from ingest.records import Commit

_SEPARATOR = re.compile(r"^From ([0-9a-f]{40}|[0-9a-f]{64}) Mon Sep 17 00:00:00 2001$", re.MULTILINE)
_PATCH_TAG = re.compile(r"\[(?:RFC )?PATCH[^\]]*+\] ?")


def split(text: str) -> tuple[str, tuple[Commit, ...]]:
    """What comes before the series, and its commits."""
    if " Mon Sep 17 " not in text:
        return text, ()
    before, *rest = _SEPARATOR.split(text)
    return before, tuple(_commit(sha, patch) for sha, patch in zip(rest[::2], rest[1::2], strict=True))


def commits(attachment: str) -> tuple[Commit, ...]:
    """The commits of an attached patch. A bare diff is one, without a subject."""
    found = split(attachment)[1] or (Commit(diff=patches.extract(f"\n{attachment}\n")[1]),)
    return tuple(commit for commit in found if commit.diff)


def _commit(sha: str, patch: str) -> Commit:
    head, _, body = patch.lstrip().partition("\n\n")
    subject = Headers(parse_email_tree(f"X: -\n{head}\n\n", mode="metadata").headers).get("Subject")
    prose, diff = patches.extract(f"\n{body}\n")
    return Commit(
        sha=sha if sha.strip("0") else None,
        subject=_PATCH_TAG.sub("", subject, count=1) or None,
        text=prose.partition("\n---\n")[0].strip() or None,
        diff=diff or None,
    )
