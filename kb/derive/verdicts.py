"""What the judges of stances and outcomes are given, and what they answer."""

from typing import Literal

# Several are made for each message, and a frozen dataclass is slow to make.
from msgspec import Struct

Basis = Literal["platform", "trailer", "prose", "inferred"]

# Strengths: recorded by the platform or said in a set form; said in prose; only hinted at, as by a bare "+1".
FIRM = 3
PLAIN = 2
WEAK = 1


class Said(Struct, frozen=True, kw_only=True):
    """One message, with the columns of `messages` of the same names."""

    text: str
    role: str = "reviewer"
    kind: str = "comment"
    action: str | None = None
    # The prose that the first remark answers.
    quote: str | None = None
    # False in a discussion of kind `thread`, where there may be nothing to sign off.
    on_change: bool = True
    # The stance of the message that this one follows: its parent, else the last human one before it.
    follows: str | None = None
    # Whether its parent is an inline comment or a "Re:" mail, and so not the change itself.
    in_exchange: bool = False


class Turn(Struct, frozen=True, kw_only=True):
    """One remark of a thread. `speaker` only tells people apart, and `stance` is its message's."""

    text: str
    role: str = "reviewer"
    speaker: str | None = None
    stance: str = "none"


class Exchange(Struct, frozen=True, kw_only=True):
    """A thread: its remarks, oldest first, and whether the platform has it as resolved."""

    turns: tuple[Turn, ...]
    resolved: bool | None = None
    # False where the discussion's author is unknown, so that no turn can have that role.
    author_known: bool = True


class Verdict(Struct, frozen=True):
    """A stance or an outcome. `evidence` is a sentence of the text, and `turn` the index of its turn."""

    label: str
    basis: Basis = "inferred"
    evidence: str | None = None
    turn: int | None = None
    strength: int = WEAK
