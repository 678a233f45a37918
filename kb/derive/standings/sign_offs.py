"""What a verdict is of: which patches of a series, and which revision."""

import re
from collections.abc import Sequence

from kb.derive.timeline import Timeline, TimelineMessage

_PART = re.compile(r"\[[^\]]*?(\d{1,4})/\d")
_WHOLE_SERIES = re.compile(
    r"\b(?:for|to|on) (?:the|this) (?:(?:whole|entire|full) )?(?:series|(?:patch ?)?set)\b|\bfor (?:all|both)\b"
    r"|\b(?:series|patch ?set)(?: is| looks| lgtm|:)|\b(?:whole|entire) (?:series|(?:patch ?)?set)\b"
    r"|\b(?:all|both|these)(?: of)?(?: the| these)?(?: \w+)? patches|^series\b",
    re.I | re.M,
)
_NUMBER = r"#?\d{1,3}(?:/\d{1,3})?(?![\w/]|\.\d)"
_NUMBERS = rf"{_NUMBER}(?:(?: ?(?:[-–,&+]|\.\.) ?|,? (?:and|to|through) )(?:patch )?{_NUMBER})*"
_NAMED = re.compile(
    r"(?P<excepted>\b(?:except|but|apart from|other than|besides|not) (?:for )?(?:the )?)?"
    rf"(?:(?:\bpatch(?:es)? |> *[#(\[] ?(?:for )?|^for (?={_NUMBERS} ?[:,\n])|^(?=\d++/\d))(?P<numbers>{_NUMBERS})"
    r"|\b(?P<end>first|last) (?:(?P<count>\d{1,2}|two|three|four|five|six)"
    r"(?: patches| ones|(?= (?:are|look)\b|:))|(?:patch|one)\b))",
    re.I | re.M,
)
_RANGE = re.compile(r"(\d+)(?:/\d+)?(?: ?(?:[-–]|\.\.|to|through) ?#?(\d+)(?:/\d+)?)?")
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_SIGNED_COMMIT = re.compile(r"(?:ack|lgtm|r\+)\W+(?:commit\W+|https?://\S+/)?((?=[a-f]*\d)[0-9a-f]{6,40})\b")


def numbered_patches(timeline: Timeline) -> dict[str, int]:
    """The ref of each patch of a mailed series, with its number. Empty for anything else."""
    refs = {patch.message for patch in timeline.patches} if timeline.is_mailed else set()
    parts = ((each.ref, _PART.search(each.subject or "")) for each in timeline.messages if each.ref in refs)
    numbered = {ref: int(part[1]) for ref, part in parts if part}
    return numbered if len(set(numbered.values())) > 1 else {}


def patches_meant(timeline: Timeline, message: TimelineMessage, patches: dict[str, int]) -> Sequence[int]:
    """The indexes, among `patches`, of those that a message's stance is about."""
    if not patches:
        return [0]
    numbers = set(patches.values())
    under = patches.get(timeline.part_of(message) or "")
    meant = numbers if under is None else {under}
    if message.verdict.label in ("approve", "reject"):
        if _WHOLE_SERIES.search(message.text):
            meant = numbers
        meant = _narrowed(message, meant, numbers)
    return [index for index, number in enumerate(patches.values()) if number in meant]


def is_stale(timeline: Timeline, sign_off: TimelineMessage) -> bool:
    """Whether a sign-off is of an earlier revision: by the commit that it names, else by the pushes since."""
    head = timeline.revisions[-1].sha if timeline.revisions else None
    after_the_end = timeline.closed_at and (sign_off.created_at or "") > timeline.closed_at
    if head and not after_the_end and (named := _SIGNED_COMMIT.findall(sign_off.text.lower())):
        return not any(map(head.startswith, named))
    return bool(timeline.pushed_since(sign_off))


def _narrowed(message: TimelineMessage, meant: set[int], numbers: set[int]) -> set[int]:
    """The patches that the words next to a verdict name, if they name any, less those that they except."""
    at = max(message.text.find((message.verdict.evidence or "")[:20]), 0)
    named: set[int] = set()
    excepted: set[int] = set()
    for match in _NAMED.finditer(message.text):
        line_start = message.text.rfind("\n", 0, match.start()) + 1
        # Under one patch, others are mostly named for comparison.
        introduces = message.text[line_start : match.end()].lower().startswith("for ") or line_start <= at < match.end()
        if match["excepted"]:
            excepted |= _numbers(match, max(numbers))
        elif match.start() < message.text.find("\n", at) % (len(message.text) + 1) and (introduces or meant == numbers):
            named = (named if not introduces else set()) | _numbers(match, max(numbers))
    return ((named & numbers) or meant) - excepted


def _numbers(match: re.Match[str], last: int) -> set[int]:
    if match["numbers"]:
        return {n for low, high in _RANGE.findall(match["numbers"]) for n in range(int(low), int(high or low) + 1)}
    word = (match["count"] or "1").lower()
    count = _COUNTS.get(word) or int(word)
    return set(range(1, count + 1) if match["end"].lower() == "first" else range(last - count + 1, last + 1))
