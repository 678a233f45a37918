"""The inputs and the result of the classifiers of stances, points and outcomes."""

from typing import Literal

# Several are made for each message, and a frozen dataclass is slow to make.
from msgspec import Struct

Basis = Literal["platform", "trailer", "prose", "inferred"]

# Strengths: recorded by the platform or said in a set form; said in prose; only hinted at, as by a bare "+1".
FIRM = 3
PLAIN = 2
WEAK = 1


class StanceInput(Struct, frozen=True, kw_only=True):
    """What a message's stance is judged from: columns of `messages`, and its place in the conversation."""

    text: str
    author: str | None = None
    role: str = "reviewer"
    kind: str = "comment"
    action: str | None = None
    association: str | None = None
    # Its vote under the label Code-Review.
    vote: int | None = None
    # The prose that the first remark answers.
    quote: str | None = None
    # False in a plain thread or an issue, where there may be nothing to sign off.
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
    """A thread's remarks, oldest first, and whether the platform has it as resolved."""

    turns: tuple[Turn, ...]
    resolved: bool | None = None
    # False where the discussion's author is unknown, so that no turn can have that role.
    author_known: bool = True


class Verdict(Struct, frozen=True):
    """A stance, a kind of point or an outcome. `evidence` is a sentence of the text, `turn` the index of its turn."""

    label: str
    basis: Basis = "inferred"
    evidence: str | None = None
    turn: int | None = None
    strength: int = WEAK
    # The model's probability for the label; 1 where a rule gave it.
    probability: float = 1.0
