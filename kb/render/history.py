"""The history of a proposal as text."""

from collections.abc import Iterator

from kb.queries.results import History, HistoryStep
from kb.render.text import REMARK, Line, clip, day, facts, listed, ruling, said

_CHANGES = 3
_SUBJECTS = 2
_LANDED = 8
_SHA = 12


def lines(history: History, *, links: bool = False) -> Iterator[Line]:
    """The title, the summary and each step, oldest first. `links` adds each step's URL."""
    yield Line(clip(history.title, REMARK) or "(no title)", "bold")
    yield Line(facts(history.key, history.summary))
    title = history.title
    for step in history.steps:
        yield Line("")
        yield from _step(step, title, links)
        title = step.title if step.role == "version" else title
    if history.other_matches:
        yield Line("")
        yield Line("Other matches:", "bold")
        yield from (Line(f"  {facts(each.key, each.title, each.decision)}") for each in history.other_matches)


def _step(step: HistoryStep, title_before: str | None, links: bool) -> Iterator[Line]:
    role = None if step.role in ("version", "rfc", "thread") else step.role.replace("_", "-")
    size = f"{step.patches} patches" if step.patches > 1 else None
    # A version's successor is the next step, so who sent that and when would be said twice.
    is_plain = step.decision.decision == "superseded" and step.decision.basis == "inferred"
    ending = "superseded" if is_plain else ruling(step.decision).replace("changes_requested", "changes requested", 1)
    name = " ".join(filter(None, (role, step.label)))
    yield Line(facts(day(step.created_at), name, step.author, size, ending), "bold")
    if step.title != title_before:
        yield Line(f"  {clip(step.title)}")
    if where := (step.url if links else None) or (None if step.key.endswith(step.label) else step.key):
        yield Line(f"  {clip(where, REMARK)}", "dim")
    yield from (Line(f"  {each}") for each in _details(step, is_plain))


def _details(step: HistoryStep, is_plain: bool) -> Iterator[str]:
    if step.changes:
        quoted = "; ".join(f'"{clip(each.text)}"' for each in step.changes[:_CHANGES])
        yield f"Changed: {quoted}" + (f" and {len(step.changes) - _CHANGES} more" if step.changes[_CHANGES:] else "")
    else:
        for name, subjects in (("Added", step.added), ("Dropped", step.dropped)):
            if subjects:
                yield f"{name}: " + listed([f'"{subject}"' for subject in subjects], _SUBJECTS)
    is_commit = (step.decision.decision, step.decision.basis) == ("merged", "git")
    evidence = None if is_plain or is_commit else step.decision.evidence
    if step.objection and step.objection != evidence:
        yield f"Objection: {said(step.objection)}"
    if words := said(evidence):
        yield f"Ending: {words}"
    if step.landed:
        partly = 0 < len(step.landed) < step.patches and step.decision.basis != "platform"
        yield f"Landed, {len(step.landed)} of {step.patches}:" if partly else "Landed:"
        for commit in step.landed[:_LANDED]:
            yield "  " + clip(" ".join(filter(None, (commit.sha and commit.sha[:_SHA], commit.subject))))
        if step.landed[_LANDED:]:
            yield f"  and {len(step.landed) - _LANDED} more"
