"""The revisions, diffs and blame of a checkout. Only commits are read, and nothing that it configures is run."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ingest.diffs.unified import file_name
from ingest.sources import git
from ingest.text import times
from kb.errors import KnowledgeBaseError, NotFound, UsageError

_MOST_FILES = 500
_PATCH = ("-p", "-M", "--no-ext-diff", "--no-textconv")
_LOG = ("log", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-color")
_RANGE = re.compile(r"\.{2,3}")


class CommitMessage(NamedTuple):
    """A commit without its diff, which takes far longer to read."""

    sha: str
    parents: tuple[str, ...]
    author: str
    address: str
    created_at: str
    message: str

    @property
    def subject(self) -> str:
        return " ".join(self.message.partition("\n\n")[0].split())

    @property
    def body(self) -> str:
        return self.message.partition("\n\n")[2].strip()


class LineAt(NamedTuple):
    """A line's place in one commit."""

    sha: str
    path: str
    line: int


class CommitRange(NamedTuple):
    """What a revision or a range changes. `commits` are newest first, and `base` is the commit before them."""

    diff: str
    commits: list[str]
    base: str | None


def split_lines(text: str) -> list[str]:
    """Return the lines as git counts them."""
    return text.removesuffix("\n").split("\n") if text else []


class Checkout:
    """The history of the checkout that holds a folder. Only `resolve` and `changes` take a user's revision."""

    def __init__(self, folder: Path) -> None:
        self.root = folder
        self._commits: dict[str, CommitMessage] = {}
        self._diffs: dict[tuple[str, str | None, int], str] = {}
        try:
            self.root = Path(self._run("rev-parse", "--show-toplevel").rstrip("\n")).resolve()
        except KnowledgeBaseError as error:
            if "not a git repository" in str(error) or "work tree" in str(error):
                raise KnowledgeBaseError(f"{folder} is not in a git checkout, so it has no history") from None
            raise

    def resolve(self, revision: str) -> str | None:
        """Return the id of the commit that a revision names, if there is one."""
        if revision.startswith("-"):
            raise UsageError(f"{revision!r} is no revision: a revision does not start with a dash")
        if "\0" in revision or revision.startswith("^"):
            return None
        found = self._run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}", or_else="")
        return found.strip() or None

    def changes(self, text: str) -> CommitRange | None:
        """Return what a revision changes, or what B changes since it left A for `A..B` and `A...B`."""
        names = _RANGE.split(text, maxsplit=1)
        *start, tip = ends = [self.resolve(name or "HEAD") for name in names]
        if not tip or not all(ends):
            return None
        if start:
            base = self._run("merge-base", str(start[0]), tip, or_else="").strip() or None
            if not base:
                raise NotFound(f"the two ends of {text} have no commit in common")
        else:
            base = next(iter(self.commit(tip).parents), None)
        commits = self._run("rev-list", "--first-parent", f"{base}..{tip}", "--").split() if start else [tip]
        diff = self._run("diff-tree", "-r", "--no-commit-id", *_PATCH, base or "--root", tip, "--")
        return CommitRange(diff, commits, base)

    def text(self, path: str, sha: str = "HEAD") -> str | None:
        """Return a file's text in a commit, if it is there."""
        if self._run("cat-file", "-t", f"{sha}:{path}", or_else="") != "blob\n":
            return None
        return self._run("cat-file", "blob", f"{sha}:{path}")

    def commits_around(self, path: str, blob: str) -> list[str]:
        """Return the last commit that wrote or replaced this version of a file, and its parent."""
        options = ("-1", "--format=%H %P", "--no-patch", f"--find-object={blob}")
        return self._run(*_LOG, *options, "HEAD", "--", path, or_else="").split()[:2]

    def files_with(self, word: str) -> list[str]:
        """Return the paths of the text files at HEAD that have this word."""
        output = self._run("grep", "-lIwFz", "--no-textconv", "--no-color", "-e", word, "HEAD", "--", or_else="")
        return [name.removeprefix("HEAD:") for name in output.split("\0") if name]

    def blame(self, sha: str, path: str, lines: Iterable[int], ignored: Sequence[str] = ()) -> dict[int, LineAt]:
        """Return, for each of these lines of a file in a commit, the commit that last changed it."""
        wanted = set(lines)
        starts, ends = (sorted(line for line in wanted if line + step not in wanted) for step in (-1, 1))
        options = [f"-L{start},{end}" for start, end in zip(starts, ends, strict=True)]
        options += [f"--ignore-rev={each}" for each in ignored]
        fixed = ("--line-porcelain", "--no-textconv", "--no-ignore-revs-file")
        output = self._run("blame", *fixed, *options, sha, "--", path) if wanted else ""
        found = {}
        for entry in re.split(r"(?m)^\t[^\n]*\n", output)[:-1]:
            origin, then, now = entry.split(maxsplit=3)[:3]
            name = entry.rpartition("\nfilename ")[2].rstrip("\n")
            name = (file_name(f'"b/{name[1:]}') or name) if name.startswith('"') else name
            found[int(now)] = LineAt(origin, name, int(then))
        return found

    def line_history(self, path: str, first: int, last: int, count: int) -> list[str]:
        """Return the latest commits that changed these lines of a file at HEAD, or the code that they replaced."""
        output = self._run(*_LOG, f"-{count}", "--format=%x00%H", "--no-merges", f"-L{first},{last}:{path}", "HEAD")
        return re.findall(r"(?m)^\0([0-9a-f]+)$", output)

    def commit(self, sha: str) -> CommitMessage:
        if sha not in self._commits:
            fields = "--format=%x00%P%x00%an%x00%ae%x00%at%x00%B"
            output = self._run("rev-list", "--no-walk", "--encoding=UTF-8", fields, sha, "--")
            _, parents, author, address, seconds, message = output.split("\0", 5)
            time = times.of_seconds(seconds)
            self._commits[sha] = CommitMessage(sha, tuple(parents.split()), author, address, time, message.strip())
        return self._commits[sha]

    def diff(self, sha: str, path: str | None = None, context: int = 3) -> str:
        """Return what a commit changed, in one file or in all. It is empty for a merge or the import of a tree."""
        if (sha, path, context) not in self._diffs:
            command = ("diff-tree", "-r", "--root", "--no-commit-id")
            is_import = not path and self._run(*command, "--name-only", sha, "--").count("\n") > _MOST_FILES
            options = (*_PATCH, f"-U{context}", sha, "--", *([path] if path else []))
            self._diffs[sha, path, context] = "" if is_import else self._run(*command, *options)
        return self._diffs[sha, path, context]

    def diff_of_any(self, shas: Sequence[str]) -> str:
        """Return the diffs of those of these commits that the checkout has."""
        options = ("--no-walk", "--ignore-missing", "--format=", "--src-prefix=a/", "--dst-prefix=b/")
        known = [sha for sha in shas if re.fullmatch(r"[0-9a-f]{40,64}", sha)]
        return self._run(*_LOG, *options, *_PATCH, *known, "--", or_else="") if known else ""

    def merges(self, sha: str) -> list[str]:
        """Return the merges that brought a commit into another branch, earliest first."""
        output = self._run(
            "rev-list", "--ancestry-path", "--date-order", "--reverse", "--parents", f"{sha}..HEAD", "--"
        )
        rows = [row.split() for row in output.splitlines()]
        descendants = {sha, *(row[0] for row in rows)}
        return [row[0] for row in rows if len(row) > 2 and row[1] not in descendants]

    @cached_property
    def repositories(self) -> list[str]:
        """The remotes as keys name them, `upstream` first."""
        return git.repositories(self.root)

    @cached_property
    def ignored_revisions(self) -> tuple[str, ...]:
        """The commits in `.git-blame-ignore-revs`, and in the files that `blame.ignoreRevsFile` names."""
        names = self._run("config", "--path", "--get-all", "blame.ignoreRevsFile", or_else="").splitlines()
        files = [self.root / name for name in (".git-blame-ignore-revs", *names)]
        texts = (file.read_text("utf-8-sig", errors="replace") for file in files if file.is_file())
        return tuple(sha.lower() for text in texts for sha in re.findall(r"(?m)^[ \t]*+([0-9a-fA-F]{7,64})\b", text))

    def is_cut_off(self, sha: str) -> bool:
        """Whether this is where the history of a shallow clone ends."""
        return not self.commit(sha).parents and git.is_shallow(self.root)

    def _run(self, *arguments: str, or_else: str | None = None) -> str:
        try:
            return git.run(self.root, *arguments, or_else=or_else)
        except git.GitError as error:
            raise KnowledgeBaseError(str(error)) from None
