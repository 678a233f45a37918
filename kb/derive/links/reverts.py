"""What a revert takes out, and what a reland puts back."""

import re
from collections.abc import Iterator

from kb.derive import fingerprints
from kb.derive.decisions import wording
from kb.derive.timeline import Timeline
from kb.text import quoting

_LONGEST_TITLE = 500
_VERB = re.compile(
    r"(?:\[[^\[\]]{0,40}\] ?|[\w/,.()-]{1,30}: ){0,3}?\[?(?P<partly>partial(?:ly)? )?"
    r"(?:(?P<revert>revert(?:s|ing)?|back ?out|roll ?back)|re-?(?:land|apply|commit))\b\]?:? ?(?P<rest>.*)",
    re.I,
)
_QUOTED = re.compile(r"[\"“'`](.+)[\"”'`]")
_SHA = r"(?:commit )?`?(?:\S{1,100}/commit/)?(?P<sha>(?=[a-f]*\d)[0-9a-f]{7,40})\b"
_OBJECT = rf":? (?:the changes? (?:from|in|of) )?(?:pr |pull request )?(?:{_SHA}|(?P<name>\S*(?:#\d|/pull/|D\d)\S*))"
_SUBJECT = r"^\W*(?:this (?:pr |patch |change |commit )?)?(?:effectively |simply |just )?"
_SAYS = {
    "reverts": re.compile(_SUBJECT + r"revert(?:s|ing)?" + _OBJECT, re.I),
    "relands": re.compile(_SUBJECT + r"(?:is a )?re-?(?:land|appl|commit)\w{0,4}(?: of)?" + _OBJECT, re.I),
}


def claimed(timeline: Timeline) -> Iterator[tuple[str, str, str | None, str | None]]:
    """Claims of the kinds `reverts`, `reverts_part` and `relands`, each with the reason given."""
    if timeline.kind == "thread" and timeline.state is None:
        return
    opening = timeline.opening
    title = (timeline.title or "")[:_LONGEST_TITLE]
    verb = _VERB.match(title)
    found = list(_in_title(verb, timeline)) if verb else []
    texts: list[tuple[str | None, str]] = [(opening.ref, opening.text)] if opening else []
    texts += [(each.message, each.text or "") for each in timeline.patches if verb or len(timeline.patches) == 1]
    for _, text in texts:
        found += _in_text(text, timeline)
    if not found:
        return
    reasons = [(ref, reason) for ref, text in texts if (reason := quoting.revert_reason(text))]
    ref, reason = min(reasons, key=lambda pair: quoting.is_revert_form(pair[1]), default=(None, None))
    partly = any(each.has("partly") for each in wording.read(timeline, f"{_QUOTED.sub('', title)}. {reason or ''}"))
    for kind, name in found:
        yield "reverts_part" if partly and kind == "reverts" else kind, name, ref, reason


def _in_title(verb: re.Match[str], timeline: Timeline) -> Iterator[tuple[str, str]]:
    quoted = _QUOTED.search(verb["rest"])
    subject = quoted[1] if quoted else verb["rest"]
    inner = _VERB.match(subject)
    if verb["revert"] and inner and inner["revert"]:
        # Reverting a revert lands the first change again.
        yield "reverts", fingerprints.of_subject(subject)
        again = _QUOTED.search(inner["rest"])
        yield from (("relands", name) for name in _named(again[1] if again else inner["rest"], timeline)[:1])
        return
    names = _named(subject, timeline)
    # `Revert "Reland "x (#1)" (#2)"` takes out the last named, and `Reland "x (#1)" (#2)` puts back the first.
    if verb["revert"]:
        yield "reverts", names[-1] if quoted else names[0]
    else:
        yield "relands", names[0]
    if not quoted and (sha := re.match(_SHA, subject)):
        yield "reverts" if verb["revert"] else "relands", fingerprints.of_sha(sha["sha"])


def _named(subject: str, timeline: Timeline) -> list[str]:
    """The pull requests that a subject names as its own, else the subject's fingerprint."""
    numbers = " ".join(re.findall(r"^(?:pr )?\S*#\d+|\(#\d+\)", subject, re.I))
    return timeline.names_in(numbers) or [fingerprints.of_subject(subject)]


def _in_text(text: str, timeline: Timeline) -> Iterator[tuple[str, str]]:
    if not any(hint in text for hint in ("evert", "eland", "e-land", "eappl", "e-appl", "ecommit")):
        return
    for sentence in quoting.read(text):
        for kind, cue in _SAYS.items():
            if match := cue.search(sentence):
                if match["sha"]:
                    yield kind, fingerprints.of_sha(match["sha"])
                else:
                    yield from ((kind, n) for n in timeline.names_in(match["name"]))
