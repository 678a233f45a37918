"""What one discussion says of others."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import takewhile
from typing import NamedTuple

from ingest.text import times
from kb.derive import fingerprints
from kb.derive.decisions import issues, landing, successors, wording
from kb.derive.links import reverts
from kb.derive.timeline import Timeline, TimelineMessage
from kb.model import LANDED, POSTING_KINDS, Finding
from kb.text import quoting
from kb.text.tokens import vocabulary

# Each kind of claim that makes a link: the link's kind, and whether it runs towards the claimant.
LINKS = {
    "mentions": ("mentions", False),
    "supersedes": ("supersedes", False),
    "follows": ("supersedes", False),
    "rivals": ("supersedes", False),
    "superseded_by": ("supersedes", True),
    "retried_as": ("supersedes", True),
    "points_to": ("supersedes", True),
    "reverts": ("reverts", False),
    "reverts_part": ("reverts", False),
    "reverted_by": ("reverts", True),
    "relands": ("relands", False),
    "fixes": ("fixes", False),
    "says_fixes": ("fixes", False),
    "fixed_by": ("fixes", True),
    "said_fixed_by": ("fixes", True),
    "duplicates": ("duplicates", False),
    "cherry_picks": ("cherry_picks", False),
}
_MONTHS_BETWEEN_VERSIONS = 3

_DAYS_TO_TRY_AGAIN = 30
_SUBJECTS_TRIED = 3

# The cue by which a description names a discussion, and the kind of claim that makes.
_DESCRIBED = {"replaces": "supersedes", "rivals": "rivals", "fixes": "says_fixes"}
_BEFORE_A_NAME = vocabulary(", the my old closed pr pull request from in of work issue")
_FIXES = re.compile(r"^Fixes: +[0-9a-f]{7,40} +\(\"(.{1,200})\"\)", re.M)
_PULL_REQUEST = "following changes since commit"
_SHORTLOG_AUTHOR = re.compile(r"\S.{0,80} \(\d+\):")


class Claim(NamedTuple):
    """What one discussion says of another.

    `name` is the key, Message-ID or fingerprint by which the other discussion is named.
    """

    kind: str
    name: str
    message: str | None = None
    evidence: str | None = None
    # For a fingerprint: how late its holder may have begun, if later than the claimant.
    until: str | None = None


def made(
    timeline: Timeline, finding: Finding, recorded: Sequence[tuple[str, str]], lines: Sequence[str]
) -> list[Claim]:
    """The discussion's claims; of two alike, the first.

    `recorded` are the kinds and targets of its platform's links, and `lines` the fingerprints of lines that it changes.
    """
    found = list(_mentions(timeline))
    if timeline.kind == "issue":
        found += (Claim(*each) for each in issues.resolutions(timeline))
    else:
        found += [
            *_predecessors(timeline),
            *_successors(timeline, finding),
            *(Claim(*each) for each in reverts.claimed(timeline)),
            *_versions(timeline, lines),
            *_next_attempts(timeline, finding),
            *_landings(timeline),
        ]
    opening = timeline.opening
    reason = quoting.revert_reason(opening.text) if opening and recorded else None
    for kind, target in recorded:
        found.append(Claim(kind, target, opening.ref if opening else None, reason if kind == "reverts" else None))
    if finding.decision not in LANDED:
        # It has fixed nothing, but the issue is still where it began.
        found = [each._replace(kind="would_fix") if each.kind in ("fixes", "says_fixes") else each for each in found]
    return list({claim[:2]: claim for claim in reversed(found)}.values())


def _mentions(timeline: Timeline) -> Iterator[Claim]:
    # Robots list every pull request that touches the same files.
    texts = [message.text for message in timeline.messages if message.role != "bot"]
    if opening := timeline.opening:
        yield from (Claim("mentions", name, opening.ref) for name in timeline.names_in(opening.text))
    for text in filter(None, [timeline.title, *texts, *(commit.text for commit in timeline.commits)]):
        for name in timeline.names_in(text):
            yield Claim("mentions", name)


def _predecessors(timeline: Timeline) -> Iterator[Claim]:
    opening = timeline.opening
    if opening is None or not timeline.names_in(opening.text):
        return
    naming = filter(timeline.names_in, quoting.read(opening.text))
    for sentence in (each for text in naming for each in wording.read(timeline, text)):
        for cue in () if sentence.has("partly") else sentence.parsed.cues:
            if cue.name in _DESCRIBED and sentence.is_real(cue):
                between = len(list(takewhile(_BEFORE_A_NAME.__contains__, sentence.parsed.words[cue.end :])))
                for name in sentence.names(cue.end, between):
                    yield Claim(_DESCRIBED[cue.name], name, opening.ref, sentence.text)


def _next_attempts(timeline: Timeline, finding: Finding) -> Iterator[Claim]:
    """Where to look for the change that a closed one was opened again as; `attempts.following` chooses."""
    if timeline.state in ("closed", "abandoned") and timeline.closed_at and finding.decision not in LANDED:
        until = times.utc(times.parse(timeline.closed_at[:10]) + timedelta(_DAYS_TO_TRY_AGAIN))
        subjects = [timeline.title, *(commit.subject for commit in timeline.patches[:_SUBJECTS_TRIED])]
        yield from (Claim("retried_as", fingerprints.of_subject(each), until=until) for each in subjects if each)


def _successors(timeline: Timeline, finding: Finding) -> Iterator[Claim]:
    if finding.decision == "reverted":
        message = next((message for message in timeline.messages if message.ref == finding.evidence_ref), None)
        for name in timeline.names_in((message and landing.backed_out(timeline, message)) or "")[:1]:
            yield Claim("reverted_by", name, finding.evidence_ref, finding.evidence)
    elif finding.decision not in LANDED and (found := successors.named(timeline)):
        kind = "superseded_by" if found.certain else "points_to"
        yield Claim(kind, found.name, found.message.ref, found.sentence)


def _versions(timeline: Timeline, lines: Sequence[str]) -> Iterator[Claim]:
    """Where to look for an earlier version of a mailed patch; `versions.earlier` chooses."""
    if timeline.kind not in POSTING_KINDS or not timeline.messages:
        return
    first = timeline.opening or timeline.messages[0]
    title = timeline.title or ""
    subjects = [title, fingerprints.without_area(title), *(commit.subject for commit in timeline.patches)]
    names = [*(fingerprints.of_subject(each) for each in subjects if each), *lines]
    if first.parent:
        names.append(first.parent)
    if (timeline.version or 1) > 1:
        names += timeline.names_in(first.text)
        if timeline.author and timeline.created_at:
            months = range(_MONTHS_BETWEEN_VERSIONS)
            names += [fingerprints.of_month(timeline.author, timeline.created_at, before) for before in months]
    for name in names:
        yield Claim("follows", name, first.ref, first.subject)


def _landings(timeline: Timeline) -> Iterator[Claim]:
    """Mailed patches that this discussion shows to be in a tree: it pulls them, or mends them."""
    if not timeline.is_mailed:
        return
    for message in timeline.messages:
        text = message.text
        if "Fixes:" in text:
            for match in _FIXES.finditer(text):
                yield Claim("lands", fingerprints.of_subject(match[1]), message.ref, match[0])
        if _PULL_REQUEST in text:
            yield from _shortlog(message)


def _shortlog(message: TimelineMessage) -> Iterator[Claim]:
    listing = False
    for line in message.text.partition(_PULL_REQUEST)[2].split("\n"):
        if listing and line.startswith("  "):
            yield Claim("lands", fingerprints.of_subject(line.strip()), message.ref, quoting.cut(line.strip()))
        else:
            listing = _SHORTLOG_AUTHOR.fullmatch(line) is not None
