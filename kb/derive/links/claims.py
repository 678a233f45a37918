"""What one discussion says of others."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kb.derive import fingerprints
from kb.derive.decisions import closing, cues, landing
from kb.derive.links import reverts
from kb.derive.timeline import Timeline, TimelineMessage
from kb.model import LANDED, Finding
from kb.text import quoting

# Each kind of claim that makes a link: the link's kind, and whether it runs towards the claimant.
LINKS = {
    "mentions": ("mentions", False),
    "supersedes": ("supersedes", False),
    "follows": ("supersedes", False),
    "rivals": ("supersedes", False),
    "superseded_by": ("supersedes", True),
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

_NAME_FOLLOWS = (
    r"(?=\W{0,3}(?:(?:the|my|old|closed|pr|pull|request|from|in|of|work)\W{1,3}){0,4}(?:[\w./-]{0,80}#\d|https?:|D\d))"
)
_REPLACES = re.compile(
    r"\b(?:sup+er[sc]e+d(?:es?|ing)|replac(?:es|ing|ement (?:for|of|to))|obsoletes|reviv(?:es?|ing|al of)"
    r"|resurrect(?:s|ing)?|pick(?:s|ed|ing)? up|tak(?:es|ing|en) over|re-?open(?:s|ing|ed)?"
    r"|re-?submi(?:t|ssion)|successor (?:to|of)"
    r"|(?:rebase|redo|rework|rewrite|(?:rebased|updated|new|reworked|cleaned[- ]up) version) of)" + _NAME_FOLLOWS,
    re.I,
)
_RIVALS = re.compile(
    r"\b(?:alternative (?:\w+ )?(?:to|for|of)|instead of|closes?|continuation of)" + _NAME_FOLLOWS, re.I
)
_SAYS_FIXES = re.compile(r"\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?)(?: issue)?" + _NAME_FOLLOWS, re.I)
_FIXES = re.compile(r"^Fixes: +[0-9a-f]{7,40} +\(\"(.{1,200})\"\)", re.M)
_PULL_REQUEST = "following changes since commit"
_SHORTLOG_AUTHOR = re.compile(r"\S.{0,80} \(\d+\):")


class Claim(NamedTuple):
    """`name` is the key, Message-ID or fingerprint by which the other discussion is named."""

    kind: str
    name: str
    message: str | None = None
    evidence: str | None = None


def made(timeline: Timeline, finding: Finding, recorded: Sequence[tuple[str, str]]) -> list[Claim]:
    """The discussion's claims, with the kinds and targets that its platform `recorded`. Of two alike, the first."""
    found = list(_mentions(timeline))
    if timeline.kind != "issue":
        found += [
            *_predecessors(timeline),
            *_successors(timeline, finding),
            *(Claim(*each) for each in reverts.claimed(timeline)),
            *_versions(timeline),
            *_landings(timeline),
        ]
    opening = timeline.opening
    reason = quoting.revert_reason(opening.text) if opening and recorded else None
    for kind, target in recorded:
        found.append(Claim(kind, target, opening and opening.ref, reason if kind == "reverts" else None))
    if finding.decision not in LANDED:
        # It has fixed nothing, but the issue is still where it began.
        found = [each._replace(kind="would_fix") if each.kind in ("fixes", "says_fixes") else each for each in found]
    return list({claim[:2]: claim for claim in reversed(found)}.values())


def _mentions(timeline: Timeline) -> Iterator[Claim]:
    # Robots list every pull request that touches the same files.
    texts = [message.text for message in timeline.messages if message.role != "bot"]
    if opening := timeline.opening:
        yield from (Claim("mentions", name, opening.ref) for name in timeline.names_in(opening.text))
    for text in [timeline.title or "", *texts, *(commit.text or "" for commit in timeline.commits)]:
        yield from (Claim("mentions", name) for name in timeline.names_in(text))


def _predecessors(timeline: Timeline) -> Iterator[Claim]:
    opening = timeline.opening
    if opening is None or not timeline.names_in(opening.text):
        return
    for sentence in quoting.read(opening.text):
        for kind, cue in (("supersedes", _REPLACES), ("rivals", _RIVALS), ("says_fixes", _SAYS_FIXES)):
            match = cue.search(sentence)
            if match and not cues.UNREAL.search(sentence[: match.start()]) and not cues.PARTLY.search(sentence):
                for name in _listed(sentence[match.end() :], timeline):
                    yield Claim(kind, name, opening.ref, sentence)


def _listed(text: str, timeline: Timeline) -> list[str]:
    """The names at the start of a text: all of "#1, #2 and #3", the first of "#1, which broke #2"."""
    names: list[str] = []
    for word in text.split():
        found = timeline.names_in(word)
        if names and not found and word not in ("and", "&"):
            break
        names += found
    return names


def _successors(timeline: Timeline, finding: Finding) -> Iterator[Claim]:
    if finding.decision == "reverted":
        message = next((message for message in timeline.messages if message.ref == finding.evidence_ref), None)
        for name in timeline.names_in((message and landing.backed_out(message)) or "")[:1]:
            yield Claim("reverted_by", name, finding.evidence_ref, finding.evidence)
    elif finding.decision not in LANDED and (found := closing.successor(timeline)):
        kind = "superseded_by" if found.certain else "points_to"
        yield Claim(kind, found.name, found.message.ref, found.sentence)


def _versions(timeline: Timeline) -> Iterator[Claim]:
    """Where to look for an earlier version of a mailed patch; `versions.earlier` chooses."""
    if timeline.kind not in ("patch", "rfc") or not timeline.messages:
        return
    first = timeline.opening or timeline.messages[0]
    names = [fingerprints.of_subject(each) for each in (timeline.title, *(c.subject for c in timeline.patches)) if each]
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
