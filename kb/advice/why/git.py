"""Read a checkout's history without running anything that it configures.

Only commits are read, never the index or the working tree, so no filter or file system monitor is started. Pagers,
external diffs, text conversion, signature checks and fetches from a promisor remote are turned off.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ingest.diffs.unified import file_name
from kb.errors import KnowledgeBaseError, NotFound

_SECONDS = 300
_LAST_SECOND = 253_402_300_799
_OPTIONS = ("--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# A hook inherits these, and they would lead to its repository whatever the file's.
_NOT_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_DIFF_OPTS")
_REMOTE = re.compile(r"(?:\w++://)?(?:[^/]*@)?([\w.-]+\.\w+)(?::\d++(?=/))?[:/]/?([\w.-]++/[\w.-]+?)(?:\.git)?/?")
_MOST_FILES = 500


class Commit(NamedTuple):
    sha: str
    author: str
    created_at: str
    message: str

    @property
    def subject(self) -> str:
        return " ".join(self.message.partition("\n\n")[0].split())


class Blamed(NamedTuple):
    """The commit that a line comes from, and where the line was then."""

    sha: str
    path: str
    line: int


class Checkout:
    def __init__(self, folder: Path) -> None:
        self.root = folder
        try:
            self.root = Path(self._run("rev-parse", "--show-toplevel").rstrip("\n")).resolve()
        except KnowledgeBaseError as error:
            if "not a git repository" in str(error) or "work tree" in str(error):
                raise KnowledgeBaseError(f"{folder} is not in a git checkout, and `why` needs its history") from None
            raise

    def committed(self, path: str) -> str:
        """A file's text at HEAD."""
        if self._run("cat-file", "-t", f"HEAD:{path}", or_else="") != "blob\n":
            raise NotFound(f"{path} has never been committed on this branch, so it has no history")
        return self._run("cat-file", "blob", f"HEAD:{path}")

    def blame(self, path: str, line: int, span: range, options: Sequence[str]) -> Blamed:
        """`span` is the lines around `line` that are blamed with it: git sees a move only in a block of some size."""
        lines = f"-L{span.start},{span.stop - 1}"
        fixed = ("--line-porcelain", "--no-textconv", "--no-ignore-revs-file")
        output = self._run("blame", *fixed, *options, lines, "HEAD", "--", path)
        entry = re.split(r"(?m)^\t[^\n]*\n", output)[line - span.start].split("\n")
        sha, then = entry[0].split()[:2]
        name = next(row.removeprefix("filename ") for row in entry if row.startswith("filename "))
        return Blamed(sha, (file_name(f'"b/{name[1:]}') or name) if name.startswith('"') else name, int(then))

    def commit(self, sha: str) -> Commit:
        output = self._run("rev-list", "--no-walk", "--encoding=UTF-8", "--format=%x00%an%x00%at%x00%B", sha, "--")
        _, author, seconds, message = output.split("\0", 3)
        time = datetime.fromtimestamp(min(int(seconds or 0), _LAST_SECOND), UTC)
        return Commit(sha, author, time.strftime("%Y-%m-%dT%H:%M:%SZ"), message.strip())

    def diff(self, sha: str, path: str | None = None) -> str:
        """What a commit changed, in one file or in all. Empty for the import of a whole tree."""
        command = ("diff-tree", "-r", "--root", "--no-commit-id")
        if not path and self._run(*command, "--name-only", sha).count("\n") > _MOST_FILES:
            return ""
        return self._run(*command, "-p", "-M", "--no-ext-diff", "--no-textconv", sha, "--", *([path] if path else []))

    def merges(self, sha: str) -> list[str]:
        """The merges that brought a commit into another branch, earliest first."""
        output = self._run(
            "rev-list", "--ancestry-path", "--date-order", "--reverse", "--parents", f"{sha}..HEAD", "--"
        )
        rows = [row.split() for row in output.splitlines()]
        descendants = {sha, *(row[0] for row in rows)}
        return [row[0] for row in rows if len(row) > 2 and row[1] not in descendants]

    def repositories(self) -> list[str]:
        """The remotes as keys name them, `upstream` first: OWNER/REPO, with the host in front off github.com."""
        rows = self._run("config", "--get-regexp", r"^remote\..*\.url$", or_else="").splitlines()
        rows.sort(key=lambda row: (not row.startswith("remote.upstream."), not row.startswith("remote.origin.")))
        remotes = filter(None, (_REMOTE.fullmatch(row.partition(" ")[2][:500]) for row in rows))
        return [f"{remote[1].lower()}/{remote[2]}".removeprefix("github.com/") for remote in remotes]

    def ignored_revisions(self) -> list[str]:
        """Those in `.git-blame-ignore-revs`, and in the files that `blame.ignoreRevsFile` names."""
        names = self._run("config", "--path", "--get-all", "blame.ignoreRevsFile", or_else="").splitlines()
        files = [self.root / name for name in (".git-blame-ignore-revs", *names)]
        texts = (file.read_text("utf-8-sig", errors="replace") for file in files if file.is_file())
        return [sha.lower() for text in texts for sha in re.findall(r"(?m)^[ \t]*+([0-9a-fA-F]{7,64})\b", text)]

    def is_cut_off(self, sha: str) -> bool:
        """Whether this is where the history of a shallow clone ends."""
        is_shallow = self._run("rev-parse", "--is-shallow-repository") == "true\n"
        return is_shallow and len(self._run("rev-list", "--no-walk", "--parents", sha, "--").split()) == 1

    def _run(self, *arguments: str, or_else: str | None = None) -> str:
        program = shutil.which("git")
        if program is None:
            raise KnowledgeBaseError("`why` needs the git command, which is not installed")
        inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        try:
            done = subprocess.run(
                [program, "-C", str(self.root), *_OPTIONS, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=inherited | _ENVIRONMENT,
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise KnowledgeBaseError(f"git {arguments[0]} did not finish in {_SECONDS} seconds") from None
        if not done.returncode:
            return done.stdout.decode(errors="replace")
        if or_else is not None:
            return or_else
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise KnowledgeBaseError(f"git {arguments[0]} failed: {complaint}")
