"""Runs git without anything that a checkout configures, and reads a checkout's history.

Only commits are read, never the index or the working tree, so no filter or file system monitor is started. Pagers,
external diffs, text conversion, signature checks and fetches from a promisor remote are turned off.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ingest.diffs import unified
from ingest.items import BadInput
from ingest.records import Person
from ingest.text import times

_SECONDS = 300
_OPTIONS = ("--no-pager", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false")
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# A hook inherits these, and they would lead to its repository whatever the folder's.
_NOT_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_DIFF_OPTS")
_REMOTE = re.compile(r"(?:\w++://)?(?:[^/]*@)?([\w.-]+\.\w+)(?::\d++(?=/))?[:/]/?([\w.-]++/[\w./-]+?)(?:\.git)?/?")
_FIELDS = ("%H", "%an", "%ae", "%at", "%cn", "%ce", "%ct", "%B")
_DIFF_START = re.compile(r"^([0-9a-f]{40,64})\n", re.M)
_MOST_PATHS = 50


class GitError(BadInput):
    """Git is not installed, failed, or took too long."""


class GitCommit(NamedTuple):
    """One commit. A merge, a root, and a commit whose files a partial clone lacks have no `patch_id` or `paths`."""

    sha: str
    author: Person
    authored_at: str
    committer: Person
    committed_at: str
    subject: str
    text: str
    patch_id: str | None
    paths: list[str]


def command(*arguments: str) -> list[str]:
    """The command line that runs git with these arguments. Raises GitError if git is not installed."""
    program = shutil.which("git")
    if program is None:
        raise GitError("reading a git repository needs the git command, which is not installed")
    return [program, *_OPTIONS, *arguments]


def environment() -> dict[str, str]:
    """The environment in which git reads only the repository that it is given, and fetches nothing."""
    return {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED} | _ENVIRONMENT


def run(folder: Path, *arguments: str, or_else: str | None = None, stdin: str = "") -> str:
    """The output of a git command. If it fails, `or_else`, and without that a GitError."""
    try:
        done = subprocess.run(
            command("-C", str(folder), *arguments),
            input=stdin.encode(),
            capture_output=True,
            env=environment(),
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git {arguments[0]} did not finish in {_SECONDS} seconds") from None
    if not done.returncode:
        return done.stdout.decode(errors="replace")
    if or_else is not None:
        return or_else
    complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
    raise GitError(f"git {arguments[0]} failed: {complaint}")


def repositories(folder: Path) -> list[str]:
    """The remotes as keys name them, `upstream` first: OWNER/REPO, with the host in front off github.com."""
    rows = run(folder, "config", "--get-regexp", r"^remote\..*\.url$", or_else="").splitlines()
    rows.sort(key=lambda row: (not row.startswith("remote.upstream."), not row.startswith("remote.origin.")))
    remotes = filter(None, (_REMOTE.fullmatch(row.partition(" ")[2][:500]) for row in rows))
    return [f"{remote[1].lower()}/{remote[2]}".removeprefix("github.com/") for remote in remotes]


def is_shallow(folder: Path) -> bool:
    """Whether the clone's history is cut off."""
    return run(folder, "rev-parse", "--is-shallow-repository") == "true\n"


def mainline(folder: Path) -> str:
    """The ref that holds what has landed: HEAD, unless that is off the remote's default branch, as work in hand is."""
    branch = run(folder, "symbolic-ref", "--quiet", "HEAD", or_else="").strip().removeprefix("refs/heads/")
    for remote in ("refs/remotes/upstream/", "refs/remotes/origin/"):
        if default := run(folder, "symbolic-ref", "--quiet", f"{remote}HEAD", or_else="").strip():
            return "HEAD" if default == remote + branch else default
    return "HEAD"


def ancestry(folder: Path, ref: str, since: str | None) -> dict[str, int]:
    """The commits that lead to a ref, newest first, each with the number of its parents that the clone has."""
    if not run(folder, "rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}", or_else=""):
        return {}
    limit = [f"--max-age={max(int(times.parse(since).timestamp()), 0)}"] if since else []
    rows = map(str.split, run(folder, "rev-list", "--parents", *limit, ref, "--").splitlines())
    return {row[0]: len(row) - 1 for row in rows}


def commits(folder: Path, shas: Sequence[str]) -> list[GitCommit]:
    """These commits, with what each changed."""
    asked = "".join(f"{sha}\n" for sha in shas)
    layout = "--format=" + "".join(f"%x00{field}" for field in _FIELDS) + "%x00"
    fields = run(folder, "rev-list", "--no-walk=unsorted", "--encoding=UTF-8", layout, "--stdin", stdin=asked)
    values = fields.split("\0")
    diffs = _diffs(folder, asked)
    found = []
    for start in range(1, len(values), len(_FIELDS) + 1):
        sha, author, address, authored, committer, by_address, committed, message = values[start:][: len(_FIELDS)]
        subject, _, text = message.replace("\r\n", "\n").strip().partition("\n\n")
        diff = diffs.get(sha, "")
        found.append(
            GitCommit(
                sha=sha,
                author=Person(name=author or None, address=address.lower() or None),
                authored_at=times.of_seconds(authored),
                committer=Person(name=committer or None, address=by_address.lower() or None),
                committed_at=times.of_seconds(committed),
                subject=" ".join(subject.split()),
                text=text,
                patch_id=unified.patch_id(diff),
                paths=unified.paths(diff)[:_MOST_PATHS],
            )
        )
    return found


def _diffs(folder: Path, shas: str) -> dict[str, str]:
    # In a partial clone git stops at the first file that is missing, and the commits go without their diffs.
    options = ("--stdin", "-r", "-p", "-M", "--no-ext-diff", "--no-textconv")
    output = run(folder, "-c", "core.bigFileThreshold=1m", "diff-tree", *options, stdin=shas, or_else="")
    parts = _DIFF_START.split(output)
    return dict(zip(parts[1::2], parts[2::2], strict=True))
