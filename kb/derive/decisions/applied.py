"""Which patches of a mailed series its replies report as applied."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ingest.mail import subjects
from kb.derive import fingerprints
from kb.derive.decisions import wording
from kb.derive.timeline import Timeline, TimelineMessage, remembered
from kb.derive.verdicts import WEAK
from kb.text.tokens import vocabulary

# As b4 and Patchwork's robot list them: "[2/5] subject", then the commit's id or URL on a line of its own.
_LISTED = re.compile(
    r"^[ \t-]*\[(?:[^\[\]\n]{0,40},)?(?P<part>\d{1,3})/(?P<parts>\d{1,3})\] (?P<subject>[^\n]{1,300})"
    r"(?:\n[ \t]*(?:commit: |https?://\S*[/=])(?P<sha>[0-9a-f]{7,64})\b)?",
    re.M,
)
_HINT = re.compile(
    r"Pushed|pushed|pplied|erged|ommitted|anded|nstalled|hecked (?:\w+ )?in|ueued|took|taken|accepted|picked| is now in"
    r"| my (?<=(?:to|in) my )(?:staging|tree|queue)|for (?:merg|apply|push|committ)ing"
)
# A tester applies a patch too.
_TRIED_OUT = re.compile(r"\bapplied\b.{0,200}?(?:,|\band) (?:built|compiled|flashed|booted|tested|ran)\b", re.I)
_BEFORE_A_REPORT = vocabulary(", and so fyi btw")
_AFTER_A_REPORT = vocabulary(", pr now already to into as in on upstream with after and thanks for today then too")
_NUMBER = r"#?\d{1,2}(?:/\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})(?: ?(?:-|\.{{2,3}}|to|through) ?({_NUMBER}))?")
_NUMBERS = re.compile(rf"(?<![\w./-]){_NUMBER}(?: ?(?:-|\.{{2,3}}|to|through|,? and|[,+&]) ?{_NUMBER})*(?![\w/-]|\.\w)")
_FIRST = re.compile(r"\b(?:first|1st)(?: (two|three|four|five|\d{1,2}))?\b", re.I)
_COUNTS = {None: 1, "two": 2, "three": 3, "four": 4, "five": 5}
_ALL = re.compile(r"\b(?:series|patch ?set|set|all|both|these|them|patches|rest|everything|lot)\b", re.I)
_EXCEPT = re.compile(r"\b(?:except(?: for)?|all but|apart from|other than|dropp(?:ed|ing)|skipp(?:ed|ing))\b", re.I)


class AppliedReport(NamedTuple):
    """The message that reports a patch as applied, its sentence, and the commit if it gives one."""

    message: TimelineMessage
    sentence: str
    sha: str | None = None


def is_most(landed: int, patches: int) -> bool:
    """Whether so many of a series' patches make the series merged."""
    return 2 * landed > patches


def report_in(timeline: Timeline, message: TimelineMessage) -> AppliedReport | None:
    """The words in which a message says that the change, or part of it, was applied."""
    if message.kind in ("inline", "description") or timeline.proposes(message):
        return None
    if _was_opposed_in_staging(timeline, message):
        return None
    if message.verdict.label == "applied" and message.verdict.strength > WEAK:
        said = message.verdict.evidence or ""
        return None if _TRIED_OUT.search(said) else AppliedReport(message, said)
    if message.kind != "mail" or message.role == "bot" or not _HINT.search(message.text):
        return None
    for sentence in wording.read(timeline, message.text):
        is_own_tree = message.role == "author" and sentence.has("private-tree")
        if _tells_of_a_push(sentence) and not (sentence.has("trial") or sentence.references or is_own_tree):
            return AppliedReport(message, sentence.text)
    return None


@remembered
def reports(timeline: Timeline) -> dict[int, AppliedReport]:
    """The first report of each patch, by its position in `commits`."""
    found: dict[int, AppliedReport] = {}
    parts: dict[int, int] = {}
    for message in timeline.messages if timeline.is_mailed and timeline.patches else ():
        if report := report_in(timeline, message):
            parts = parts or _parts(timeline)
            listed = dict(_listed(timeline, message, parts))
            for position in listed or _meant(timeline, report, parts):
                if position not in found or listed.get(position):
                    found[position] = report._replace(sha=listed.get(position))
    return found


def is_series(timeline: Timeline) -> bool:
    """Whether the patches are numbered. Unnumbered ones in one thread are attempts at one change."""
    return any((subjects.parse(each.subject or "").parts or 1) > 1 for each in timeline.messages)


def _was_opposed_in_staging(timeline: Timeline, message: TimelineMessage) -> bool:
    """Whether a message tells of its writer's staging tree, where a patch waits for objections, and one came."""
    later = timeline.messages[message.position + 1 :] if "my staging" in message.text else ()
    return any(each.verdict.label == "reject" for each in later)


def _tells_of_a_push(sentence: wording.CitingSentence) -> bool:
    if (cue := sentence.cue("has-landed")) and sentence.is_real(cue):
        return True
    words = sentence.parsed.words
    cues = (cue for cue in sentence.parsed.cues if cue.name == "pushed" and sentence.is_real(cue))
    return any(words[cue.start - 1] in _BEFORE_A_REPORT and words[cue.end] in _AFTER_A_REPORT for cue in cues)


def _parts(timeline: Timeline) -> dict[int, int]:
    """The position of each patch, with its number in the series."""
    mails = {message.ref: message.subject or "" for message in timeline.messages}
    patches = [(position, commit) for position, commit in enumerate(timeline.commits) if commit.subject]
    return {
        position: subjects.parse(mails.get(commit.message or "", "")).part or number
        for number, (position, commit) in enumerate(patches, 1)
    }


def _listed(timeline: Timeline, message: TimelineMessage, parts: dict[int, int]) -> Iterator[tuple[int, str | None]]:
    lines = list(_LISTED.finditer(message.text))
    if not lines:
        return
    names = {position: fingerprints.of_subject(timeline.commits[position].subject or "") for position in parts}
    for line in lines:
        name = fingerprints.of_subject(line["subject"])
        same = [position for position in parts if names[position] == name]
        for position in same or (position for position, part in parts.items() if part == int(line["part"])):
            yield position, line["sha"]


def _meant(timeline: Timeline, report: AppliedReport, parts: dict[int, int]) -> list[int]:
    """The patches that a report in words is of: those that it numbers, else the one that it answers, else all."""
    message, sentence, _ = report
    if len(parts) <= 1:
        return list(parts)
    taken, *left = _EXCEPT.split(sentence, maxsplit=1)
    last = max(parts.values())
    numbers, excepted = _numbers(taken, last), _numbers("".join(left), last)
    under = timeline.part_of(message)
    # With no cover letter, the first patch is where people answer the series.
    if not (numbers or excepted or _ALL.search(sentence)) and under and under != timeline.messages[0].ref:
        return [position for position in parts if timeline.commits[position].message == under]
    return [position for position, part in parts.items() if (not numbers or part in numbers) and part not in excepted]


def _numbers(words: str, last: int) -> set[int]:
    """The numbers of patches in "1-3 and 5" or "the first two"."""
    if first := _FIRST.search(words):
        count = first[1] and first[1].lower()
        return set(range(1, (_COUNTS.get(count) or int(count)) + 1))
    found: set[int] = set()
    for run in _NUMBERS.finditer(words):
        # "All 3 applied" counts them.
        if not words[: run.start()].lower().endswith(("all ", "these ")) and not words[run.end() :].startswith(
            " patches"
        ):
            for start, end in _RANGE.findall(run[0]):
                found.update(range(_part(start), _part(end or start) + 1))
    return found if max(found, default=0) <= last else set()


def _part(number: str) -> int:
    return int(number.lstrip("#").partition("/")[0])
