"""What conventions, precedents, reviewers and why answer. Times are ISO 8601; what is unknown is None."""

from dataclasses import dataclass

from kb.model import JsonResult, Quote, Ruling

# Why a thread is shown, as `Precedent.match` has it and in words.
MATCHES = {
    "code": "same code",
    "moved": "like code in another file",
    "renamed": "same code with other names",
    "function": "same function",
    "file": "same file",
}


@dataclass(frozen=True, kw_only=True)
class ConventionExample:
    """A sentence of the message `ref` that makes the request, and what came of it."""

    text: str
    ref: str
    url: str | None
    author: str | None
    created_at: str | None
    discussion: str
    path: str | None
    outcome: str


@dataclass(frozen=True, kw_only=True)
class Convention:
    """Something that reviewers keep asking for. `statement` is from the first of the `examples`.

    Of the `requests`, made in so many `proposals`, those that opened a thread may be known as `followed` or `declined`.
    `reviewers` and `paths` count the requests of the five commonest people and folders.
    """

    statement: str
    project: str | None
    requests: int
    proposals: int
    followed: int
    declined: int
    reviewers: dict[str, int]
    reviewer_count: int
    paths: dict[str, int]
    last_asked_at: str | None
    examples: tuple[ConventionExample, ...]


@dataclass(frozen=True, kw_only=True)
class Conventions(JsonResult):
    """A project's conventions, the most asked for first."""

    conventions: tuple[Convention, ...]


@dataclass(frozen=True, kw_only=True)
class Precedent:
    """A point raised in review. `ref` is the message that raised it, and `hunk` the end of the code that it is about.

    `match` is one of `MATCHES`. `answer` is the sentence that shows the `outcome`, and `basis` how it is known.
    """

    ref: str
    thread: str
    discussion: str
    title: str | None
    url: str | None
    author: str | None
    created_at: str | None
    text: str
    path: str | None
    line: int | None
    function: str | None
    hunk: str | None
    outcome: str
    answer: Quote | None
    decision: str
    match: str
    score: float
    basis: str | None = None


@dataclass(frozen=True, kw_only=True)
class FailedChange:
    """A like change whose `decision` is `reverted` or `rejected`."""

    discussion: str
    title: str | None
    url: str | None
    decision: str
    decided_at: str | None
    reason: Quote | None


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """The discussion of the commit `sha`, which wrote `lines` of the lines that a hunk removes or changes."""

    discussion: str
    title: str | None
    url: str | None
    decision: str
    sha: str
    subject: str
    created_at: str
    lines: int


@dataclass(frozen=True, kw_only=True)
class HunkAdvice:
    """One hunk of the diff, and what history has on it. `line` is where it starts in the new file.

    `origins` are known only with a checkout.
    """

    path: str | None
    line: int
    function: str | None
    hunk: str
    warnings: tuple[FailedChange, ...]
    precedents: tuple[Precedent, ...]
    origins: tuple[Provenance, ...] = ()
    conventions: tuple[Convention, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Precedents(JsonResult):
    """What history has on a diff.

    `hunks` are those on which there is something to say, out of `examined`, in the order of the diff.
    """

    hunks: tuple[HunkAdvice, ...]
    examined: int
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class PastReview:
    """A part in related work, as `reviewer` or `author`. `ref` is their first message; `paths` the files in common."""

    discussion: str
    title: str | None
    url: str | None
    ref: str
    role: str
    created_at: str | None
    comments: int
    paths: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Reviewer:
    """Someone to ask. `score` is this person's share of the weight of all candidates, from 0 to 1."""

    name: str
    display_name: str | None
    score: float
    last_active_at: str | None
    reviews: tuple[PastReview, ...]


@dataclass(frozen=True, kw_only=True)
class Reviewers(JsonResult):
    """The people to ask, best first.

    `read_as` is `diff`, `revision`, `discussion`, `paths` or `description`, and `reading` says so in a sentence.
    `project` is the one whose history was used, if the file has several.
    """

    reviewers: tuple[Reviewer, ...]
    notices: tuple[str, ...] = ()
    read_as: str
    reading: str
    project: str | None = None


@dataclass(frozen=True, kw_only=True)
class Origin:
    """A commit that changed the code, and where a line of it was then. `message` is all that follows the subject."""

    sha: str
    subject: str
    author: str
    created_at: str
    path: str | None
    line: int | None
    message: str


@dataclass(frozen=True, kw_only=True)
class CommitReview:
    """The discussion of a commit.

    `link` is the way that it was found: `commit`, `trailer`, `number`, `merge`, `patch`, `landed` or `subject`.
    `how` says so in a sentence.
    """

    discussion: str
    title: str | None
    url: str | None
    link: str
    how: str
    proposal: Quote | None
    decision: Ruling
    threads: tuple[Precedent, ...]


@dataclass(frozen=True, kw_only=True)
class CodeChange:
    """Another commit behind the code, and its review. `lines` counts those of the code that it wrote."""

    commit: Origin
    review: CommitReview | None
    lines: int = 0


@dataclass(frozen=True, kw_only=True)
class NameMention:
    """What was said of a name in the code, outside the threads that are shown."""

    name: str
    discussion: str
    title: str | None
    quote: Quote


@dataclass(frozen=True, kw_only=True)
class Why(JsonResult):
    """The history of the lines from `line` to `end_line`, or with no `path` of a commit.

    `commit` wrote most of the lines, and `others` the rest. `earlier` changed the same code before, latest first.
    `skipped` are later commits that only moved or reformatted it. With no `review`, `notices` say why.
    """

    path: str | None
    line: int | None
    code: str
    commit: Origin | None
    skipped: tuple[Origin, ...] = ()
    review: CommitReview | None = None
    notices: tuple[str, ...] = ()
    end_line: int | None = None
    function: str | None = None
    mentions: tuple[NameMention, ...] = ()
    others: tuple[CodeChange, ...] = ()
    earlier: tuple[CodeChange, ...] = ()
