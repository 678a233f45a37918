"""The commits and reviews that wrote the lines which a diff removes or changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from ingest import diffs
from kb.advice.as_of import AsOf
from kb.advice.git import tracing
from kb.advice.git.checkout import Checkout, LineAt, split_lines
from kb.advice.git.linking import Linker, ReviewLink
from kb.advice.results import Provenance

# Each file and each commit takes a few runs of git.
_MOST_FILES = 30
_MOST_COMMITS = 40
_PER_HUNK = 3

# A line that stands for a commit, and how many lines that commit wrote.
Written = tuple[LineAt, int]


def by_commit(blamed: Mapping[int, LineAt], texts: Sequence[str]) -> list[tuple[int, int]]:
    """Return for each commit the number of its longest line and the count of its lines, most lines first.

    Blank lines and brackets count only if there is nothing else.
    """
    numbers = [number for number in blamed if any(map(str.isalnum, texts[number - 1]))] or list(blamed)
    groups = defaultdict(list)
    for number in sorted(numbers):
        groups[blamed[number].sha].append(number)
    largest = sorted(groups.values(), key=len, reverse=True)
    return [(max(group, key=lambda number: len(texts[number - 1].strip())), len(group)) for group in largest]


def of_hunks(
    checkout: Checkout, hunks: Iterable[diffs.Hunk], base: str | None, old_blobs: Mapping[str, str]
) -> dict[diffs.Hunk, list[Written]]:
    """Return what wrote each hunk's removed lines, if the checkout has its old side."""
    files = defaultdict(list)
    for hunk in hunks:
        if hunk.old_path and "\n-" in hunk.text:
            files[hunk.old_path].append(hunk)
    found: dict[diffs.Hunk, list[Written]] = {}
    traced: dict[tuple[str, int], LineAt] = {}
    for path, in_file in islice(files.items(), _MOST_FILES):
        for sha in _bases(checkout, path, base, old_blobs.get(path)):
            texts = split_lines(checkout.text(path, sha) or "")
            bare = [text.strip() for text in texts]
            removed = {hunk: _removed_lines(hunk, bare) for hunk in in_file}
            if not any(removed.values()):
                continue
            blamed = checkout.blame(sha, path, (line for lines in removed.values() for line in lines))
            for hunk, lines in removed.items():
                for line, count in by_commit({line: blamed[line] for line in lines}, texts)[:_PER_HUNK]:
                    if len(traced) < _MOST_COMMITS:
                        traced[path, line] = tracing.trace(checkout, blamed[line])[-1]
                        found.setdefault(hunk, []).append((traced[path, line], count))
            break
    return found


def _bases(checkout: Checkout, path: str, base: str | None, blob: str | None) -> Iterator[str]:
    """Yield the commits that a diff may apply to. `git diff main...` does not apply to HEAD."""
    yield base or "HEAD"
    if blob and not base:
        yield from checkout.commits_around(path, blob)


def _removed_lines(hunk: diffs.Hunk, texts: list[str]) -> list[int]:
    """Return the numbers of a hunk's removed lines in a file that has all of its old side, however shifted."""
    rows = [row for row in hunk.text.split("\n")[1:] if not row.startswith(("+", "\\"))]
    old = [row[1:].strip() for row in rows]
    starts = (at for at, text in enumerate(texts) if text == old[0] and texts[at : at + len(old)] == old)
    start = min(starts, key=lambda at: abs(at + 1 - hunk.old_start), default=None)
    return [] if start is None else [start + number for number, row in enumerate(rows, 1) if row.startswith("-")]


class CommitReviews:
    """Finds the discussions of commits, each once."""

    def __init__(self, as_of: AsOf, checkout: Checkout) -> None:
        self._as_of = as_of
        self._checkout = checkout
        self._links: dict[str, ReviewLink | None] = {}

    def link(self, sha: str, path: str | None) -> ReviewLink | None:
        """Return a commit's discussion. The commit at which a shallow clone ends did not write what it has."""
        if sha not in self._links:
            linker = Linker(self._as_of.db, self._checkout, self._checkout.commit(sha), path)
            self._links[sha] = None if self._checkout.is_cut_off(sha) else linker.find()
        return self._links[sha]

    def provenance(self, written: Iterable[Written]) -> list[Provenance]:
        """Return the discussions of these commits, each once."""
        found: dict[str, Provenance] = {}
        sql = "SELECT title, url, project, created_at FROM discussions WHERE key = ?"
        for source, count in written:
            link, commit = self.link(source.sha, source.path), self._checkout.commit(source.sha)
            if not link or link.key in found:
                continue
            title, url, project, created_at = self._as_of.db.execute(sql, [link.key]).fetchone()
            if self._as_of.holds(link.key, project, created_at):
                found[link.key] = Provenance(
                    discussion=link.key,
                    title=title,
                    url=url,
                    decision=self._as_of.decision(link.key),
                    sha=commit.sha,
                    subject=commit.subject,
                    created_at=commit.created_at,
                    lines=count,
                )
        return list(found.values())
