"""What a discussion shows of its own end. Platform facts come first, then what people said."""

from collections.abc import Collection

from kb.derive.decisions import closing, landing, reviewing
from kb.derive.findings import Finding
from kb.derive.history import History


def decide(history: History, dropped: Collection[str]) -> Finding:
    """The decision. `dropped` holds the refs of messages whose every point was answered or declined."""
    if landed := landing.find(history):
        return landed
    if history.state in ("closed", "abandoned"):
        return closing.explain(history)
    if history.kind == "thread":
        return Finding("undecided")
    if history.state is None and (given_up := closing.given_up(history)):
        return given_up
    return reviewing.weigh(history, dropped)
