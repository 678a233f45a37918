"""Put together the answer to "why is this code so?"."""

import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ingest import diffs
from kb.advice import threads
from kb.advice.as_of import AsOf
from kb.advice.git import origins, tracing
from kb.advice.git.checkout import Checkout, LineAt
from kb.advice.git.linking import Linker, ReviewLink
from kb.advice.precedents import lines
from kb.advice.results import CodeChange, CommitReview, Origin, Precedent, Why
from kb.advice.why import comments, spans
from kb.advice.why.comments import AskedCode
from kb.errors import KnowledgeBaseError, NotFound, UsageError, check_counts
from kb.queries.digest import digest

_WIDEST = 500
_MOST_LINES = 2_000
_MOST_COMMITS = 20
_LONGEST_MESSAGE = 4_000
_SHALLOW = "The history of this shallow clone ends before the line was written: run `git fetch --unshallow`."


def why(
    db: sqlite3.Connection,
    path: Path,
    line: int | None,
    end_line: int | None,
    function: str | None,
    commit: str | None,
    limit: int,
) -> Why:
    """Return the history of some lines, a function or a commit. `limit` bounds each list."""
    check_counts(limit=limit)
    if (line is not None) + bool(function) + bool(commit) != 1 or (end_line is not None and line is None):
        raise UsageError("give one of a line or a range of lines, a function, and a commit")
    try:
        if commit:
            if not path.exists():
                raise NotFound(f"there is no folder {path}")
            return _Explainer(db, Checkout(path if path.is_dir() else path.parent), limit).of_commit(commit)
        span = spans.read(path, line, end_line, function)
        return _Explainer(db, span.checkout, limit).of_lines(span, function)
    except OSError as error:
        raise KnowledgeBaseError(f"{error.filename or path} cannot be read: {error.strerror}") from None


class _Explainer:
    def __init__(self, db: sqlite3.Connection, checkout: Checkout, limit: int) -> None:
        self._db = db
        self._checkout = checkout
        self._limit = limit
        self._reviews = origins.CommitReviews(AsOf(db), checkout)
        self._shown: set[str] = set()

    def of_lines(self, span: spans.Span, function: str | None) -> Why:
        checkout, path, texts = self._checkout, span.path, span.texts[span.first - 1 : span.last]
        found = Why(
            path=path,
            line=span.first,
            end_line=span.last,
            function=function or spans.function_at(span.texts, span.first, path),
            code="\n".join(text.rstrip()[:_WIDEST] for text in texts[:_MOST_LINES]),
            commit=None,
        )
        at_head = tracing.committed_lines(path, span.texts, span.committed, range(span.first, span.last + 1))
        if not at_head:
            these = "This line is" if len(texts) == 1 else "These lines are"
            return replace(found, notices=(f"{these} not committed yet.",))
        blamed = checkout.blame("HEAD", path, at_head)
        trails: dict[str, list[LineAt]] = {}
        counts: Counter[str] = Counter()
        for number, count in origins.by_commit(blamed, span.committed)[:_MOST_COMMITS]:
            trail = tracing.trace(checkout, blamed[number])
            trails.setdefault(trail[-1].sha, trail)
            counts[trail[-1].sha] += count
        (*skipped, source), *rest = (trails[sha] for sha, _ in counts.most_common())

        def code(at: LineAt) -> AskedCode:
            return AskedCode({path, at.path}, texts, found.function, at.line)

        found = self._with_review(found, self._origin(*source), code(source))
        others = [self._change(self._origin(*at), code(at), counts[at.sha]) for *_, at in rest[: self._limit]]
        earlier: Iterable[Origin] = (self._origin(*at) for at in tracing.earlier_forms(checkout, source))
        if len(texts) > 1:
            known = {at.sha for trail in trails.values() for at in trail}
            history = checkout.line_history(path, min(at_head), max(at_head), len(known) + self._limit)
            earlier = (self._origin(sha) for sha in history if sha not in known)
        before = (self._change(each, AskedCode({path, each.path or path}, texts, found.function)) for each in earlier)
        found = replace(
            found,
            skipped=tuple(self._origin(*each) for each in skipped),
            others=tuple(others),
            earlier=tuple(islice(before, self._limit)),
        )
        # Of a function's many names, only its own says what it is for.
        return self._with_mentions(found, [threads.short_name(function)] if function else lines.identifiers(found.code))

    def of_commit(self, revision: str) -> Why:
        changed = self._checkout.changes(revision) if ".." not in revision else None
        if not changed:
            raise NotFound(f"there is no commit {revision} in {self._checkout.root}")
        hunks = diffs.hunks(changed.diff)
        rows = [row for hunk in hunks for row in hunk.text.split("\n") if row.startswith(("+", "-"))][:_MOST_LINES]
        code = AskedCode(diffs.paths(changed.diff), [row[1:_WIDEST] for row in rows])
        found = Why(path=None, line=None, code="", commit=None)
        found = self._with_review(found, self._origin(changed.commits[0]), code)
        written = origins.of_hunks(self._checkout, hunks, changed.base, {}).values()
        counts: Counter[str] = Counter()
        for at, count in (each for of_hunk in written for each in of_hunk):
            counts[at.sha] += count
        places = {at.sha: at for of_hunk in written for at, _ in of_hunk}
        most = [self._origin(*places[sha]) for sha, _ in counts.most_common(self._limit)]
        most.sort(key=lambda each: each.created_at, reverse=True)
        return replace(found, earlier=tuple(self._change(each, code, counts[each.sha]) for each in most))

    def _with_review(self, found: Why, commit: Origin, code: AskedCode) -> Why:
        if self._checkout.is_cut_off(commit.sha) and found.path:
            return replace(found, commit=commit, notices=(_SHALLOW,))
        path = commit.path or min(code.paths, default=None)
        linker = Linker(self._db, self._checkout, self._checkout.commit(commit.sha), path)
        link = linker.find()
        review = link and self._review(link, comments.nearest_threads(self._db, link.key, code)[: self._limit])
        return replace(found, commit=commit, review=review, notices=linker.advice(link))

    def _with_mentions(self, found: Why, names: list[str]) -> Why:
        reviews = [found.review, *(each.review for each in (*found.others, *found.earlier))]
        keys = [review.discussion for review in reviews if review]
        return replace(
            found, mentions=tuple(islice(comments.mentions(self._db, names, keys, self._shown), self._limit))
        )

    def _change(self, commit: Origin, code: AskedCode, count: int = 0) -> CodeChange:
        """Return another commit behind the code, with the best thread on these very lines."""
        link = self._reviews.link(commit.sha, commit.path or min(code.paths, default=None))
        near = comments.nearest_threads(self._db, link.key, code) if link else []
        on_lines = [each for each in near if each.match == "code" and each.ref not in self._shown]
        return CodeChange(commit=commit, review=link and self._review(link, on_lines[:1]), lines=count)

    def _review(self, link: ReviewLink, near: list[Precedent]) -> CommitReview:
        title, url = self._db.execute("SELECT title, url FROM discussions WHERE key = ?", [link.key]).fetchone()
        summary = digest(self._db, link.key)
        self._shown.update(each.ref for each in near)
        return CommitReview(
            discussion=link.key,
            title=title,
            url=url,
            link=link.link,
            how=link.how,
            proposal=summary.proposal,
            decision=summary.decision,
            threads=tuple(near),
        )

    def _origin(self, sha: str, path: str | None = None, line: int | None = None) -> Origin:
        commit = self._checkout.commit(sha)
        return Origin(
            sha=sha,
            subject=commit.subject,
            message=commit.body[:_LONGEST_MESSAGE],
            author=commit.author,
            created_at=commit.created_at,
            path=path,
            line=line,
        )
