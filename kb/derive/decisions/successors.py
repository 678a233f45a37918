"""The discussion that the last words name as taking a change's place."""

from datetime import timedelta
from typing import NamedTuple

from kb.derive.decisions import last_words, wording
from kb.derive.timeline import Timeline, TimelineMessage, remembered
from kb.derive.verdicts import FIRM

# Words: "in favour of the simpler approach taken in #12".
_REACH = {"plainly-replaced": 14, "obsolete": 14, "replaced": 8}
_LONGEST_POINTER = 40
_LAST_DAYS = timedelta(days=3)
_DAYS_AFTER = timedelta(days=2)
_LINKS_TO_A_COMMENT = ("#issuecomment", "#discussion_r", "#pullrequestreview", "#note_")


class Successor(NamedTuple):
    """The replacement that a sentence names. Unless `certain`, the sentence only points there."""

    name: str
    message: TimelineMessage
    sentence: str
    certain: bool


@remembered
def named(timeline: Timeline) -> Successor | None:
    """The best supported successor of a change that is not open."""
    if timeline.state == "open" or timeline.kind == "thread":
        return None
    others = last_words.of(timeline)[::-1]
    if timeline.state is None:
        others = [each for each in others if each.role == "author" and not timeline.proposes(each)][:1]
    parting = last_words.parting(timeline) if timeline.state else []
    hints = []
    for message in parting + others:
        if message.role == "bot" or not timeline.names_in(message.text):
            continue
        age = last_words.age(timeline, message)
        for sentence in wording.read(timeline, message.text):
            found = _named_in(timeline, sentence, message)
            if found and found.certain and (age <= last_words.RECENT or not _went_on_since(timeline, message)):
                return found
            # A pointer counts from the closer, or as one of the last things that anyone told the author.
            is_timely = -_DAYS_AFTER <= age <= _LAST_DAYS and not last_words.is_aside(timeline, message)
            if found and (message in parting or is_timely):
                hints.append(found._replace(certain=False))
    return hints[0] if hints else None


def _went_on_since(timeline: Timeline, message: TimelineMessage) -> bool:
    """Whether the author still worked on the change after this."""
    return bool(timeline.pushed_since(message) or timeline.authors_replies(message))


def _may_name_an_issue(sentence: wording.CitingSentence) -> bool:
    return sentence.has("talk") or "/issues/" in sentence.text


def _is_elsewhere(timeline: Timeline, name: str) -> bool:
    """Whether a key is of another repository's pull request."""
    return "#" in name and name.partition("#")[0] != timeline.key.partition("#")[0]


def _named_in(timeline: Timeline, sentence: wording.CitingSentence, message: TimelineMessage) -> Successor | None:
    names = sentence.names()
    # An objection cites other work as its reason, and thanks after a merge cite the fix for its fallout.
    doubtful = last_words.may_have_merged(timeline) or (
        message.verdict.label == "reject" and message.verdict.strength == FIRM
    )
    if not names or (doubtful and not last_words.is_surely_over(timeline, sentence.text)):
        return None
    for cue in sentence.parsed.cues:
        is_plain = cue.name == "plainly-replaced"
        if is_plain or (cue.name in _REACH and timeline.state):
            after = sentence.names(cue.start, _REACH[cue.name])
            if after and (cue.mood == "not" or sentence.has("partly")) and not is_plain:
                return None
            if after:
                is_real = sentence.is_real(cue) or (is_plain and timeline.state is not None and cue.mood in ("", "?"))
                is_sure = is_real and (is_plain or not _is_elsewhere(timeline, after[0]))
                return Successor(after[0], message, sentence.text, is_sure and not _may_name_an_issue(sentence))
    if timeline.state is None:
        return None
    for cue in sentence.parsed.cues:
        if cue.name == "replaces-this" and (after := sentence.names(cue.start)):
            return Successor(after[0], message, sentence.text, sentence.is_real(cue))
    is_brief = len(message.text.split()) <= _LONGEST_POINTER
    is_aside = sentence.has("no-successor") or any(mark in sentence.text for mark in _LINKS_TO_A_COMMENT)
    # What its title names is what it builds on.
    is_aside = is_aside or names[0] in timeline.names_in(timeline.title or "")
    if (is_brief or (sentence.has("closing") and len(sentence.text.split()) <= _LONGEST_POINTER // 2)) and not is_aside:
        return Successor(names[0], message, sentence.text, False)
    return None
