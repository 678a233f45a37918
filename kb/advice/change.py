"""Make sense of what advice is asked about: a diff, a revision, a stored discussion, paths or a description."""

import os
import re
import sqlite3
from contextlib import suppress
from dataclasses import dataclass, field

from ingest import diffs
from ingest.diffs.unified import HUNK_HEADER, file_name
from ingest.limits import MEGABYTE, in_words
from ingest.mail import addresses
from kb.advice.git.checkout import Checkout, CommitRange
from kb.advice.git.linking import Linker
from kb.errors import NotFound, UsageError
from kb.store import names

LARGEST = 16 * MEGABYTE
_LONGEST_NAME = 500
_PREAMBLE = 20_000
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")
_FIRST_FILE = re.compile(r"^(?:diff --git |Index: |---(?: |$)|@@ -\d)", re.MULTILINE)
_BINARY = re.compile(r"^Binary files [^\n]++(?<= differ)$", re.MULTILINE)
_AUTHOR = re.compile(r"^(?:From|Author): ([^\n]++)", re.MULTILINE)
_SUBJECT = re.compile(r"^Subject: (?:\[[^\]\n]*+\] ?)*+([^\n]*+(?:\n [^\n]++)*+)", re.MULTILINE)
_OLD_BLOB = re.compile(r"^index ([0-9a-f]{7,64})\.\.[^\n]*+\n--- ([^\n]++)", re.MULTILINE)
_RENAMED = re.compile(r"^rename from ([^\n]++)", re.MULTILINE)
_REVISION = re.compile(
    r"(?:(?:FETCH_|ORIG_|MERGE_)?HEAD|@|(?=\d*+[a-f])[0-9a-f]{7,64})|[^\s:]+?(?:[~^]\d*+|@\{[^}]*+\})++"
    r"|[\w@][^\s:]*?(?<![/\\])\.{2,3}(?![/\\])[^\s:]*+|\.{2,3}\w\S*+"
)
_NUMBER = re.compile(r"#?\d{1,6}")
_MOST_SUBJECTS = 20
_KEY = re.compile(r"(?:[\w./-]*+#)?\d++|https?://\S++|(?:\S*/)?D\d++|[\w.-]++/t/\d++|<\S++|page:\w++")
_PATH = re.compile(r"[^/]*+/.*+|[\w-]*+(?:\.[\w-]++)++")


@dataclass(frozen=True, kw_only=True)
class Change:
    """What advice is asked about.

    `kind` is as `Reviewers.read_as`. `key` is the change's own discussion, and `author` a stored person. `base` is the
    commit that the diff applies to, and `old_blobs` are git's ids of its files there, where known.
    """

    kind: str
    base: str | None = None
    old_blobs: dict[str, str] = field(default_factory=dict)
    hunks: tuple[diffs.Hunk, ...] = ()
    paths: tuple[str, ...] = ()
    title: str = ""
    description: str = ""
    key: str | None = None
    author: str | None = None
    notices: tuple[str, ...] = ()


def read(db: sqlite3.Connection, text: str, checkout: Checkout | None = None) -> Change:
    """Return the change that a text is or names. It names no file to open, and a revision only in a `checkout`."""
    if len(text) > LARGEST:
        raise UsageError(f"the input is larger than {in_words(LARGEST)}: give a part of it")
    text = _COLOUR.sub("", names.storable(text)).replace("\r\n", "\n").replace("\0", "").lstrip("\ufeff")
    # A diff copied from a web page or a mail has no-break spaces.
    text = text.replace("\xa0", " ")
    words = text.split(maxsplit=2)
    if not words:
        raise UsageError("the input is empty (after `git add`, changes show only in `git diff --cached`)")
    hunks, paths = diffs.hunks(text), diffs.paths(text)
    if hunks or (paths and "diff --git " in text) or _BINARY.search(text):
        return _of_diff(db, text, hunks, paths)
    is_name = len(words) == 1 and len(words[0]) <= _LONGEST_NAME
    return (_of_name(db, words[0], checkout) if is_name else None) or _of_words(db, text.strip())


def _of_name(db: sqlite3.Connection, word: str, checkout: Checkout | None) -> Change | None:
    """Return the revision or the discussion that a word names. A file or a number is never a revision."""
    may_be_revision = checkout and not _NUMBER.fullmatch(word) and not os.path.lexists(checkout.root / word)
    if checkout and may_be_revision and (commits := checkout.changes(word)):
        if not commits.diff:
            raise UsageError(f"{word} changes nothing")
        return _of_commits(db, checkout, commits)
    if key := _key(db, word):
        return _of_discussion(db, key)
    if _REVISION.fullmatch(word):
        if checkout:
            raise NotFound(f"there is no revision {word} in {checkout.root}")
        raise UsageError(f"{word} looks like a git revision, which can be read only in its checkout: give its diff")
    return None


def _of_commits(db: sqlite3.Connection, checkout: Checkout, changed: CommitRange) -> Change:
    if len(changed.diff) > LARGEST:
        raise UsageError(f"the diff of these commits is larger than {in_words(LARGEST)}: give fewer")
    tip, *earlier = map(checkout.commit, changed.commits[:_MOST_SUBJECTS])
    first, paths = [tip, *earlier][-1], diffs.paths(changed.diff)
    # A merge's author only merged.
    writer = checkout.commit(tip.parents[-1]) if len(tip.parents) > 1 else tip
    return Change(
        kind="revision",
        base=changed.base,
        hunks=tuple(diffs.hunks(changed.diff)),
        paths=_with_former_names(paths, changed.diff),
        title=first.subject if earlier else writer.subject,
        description="\n".join(each.subject for each in (tip, *earlier[:-1])) if earlier else writer.body,
        key=_own_review(db, checkout, tip.sha, paths),
        author=_person(db, f"{writer.author} <{writer.address}>"),
    )


def _own_review(db: sqlite3.Connection, checkout: Checkout, sha: str, paths: list[str]) -> str | None:
    """Return the discussion of a commit. One that only has its subject may be an earlier attempt, and is history."""
    link = Linker(db, checkout, checkout.commit(sha), next(iter(paths), None)).find()
    return link.key if link and link.link != "subject" else None


def _of_diff(db: sqlite3.Connection, text: str, hunks: list[diffs.Hunk], paths: list[str]) -> Change:
    """`git format-patch` and `git show` put the author and the message before the first file."""
    preamble = _FIRST_FILE.split(text[:_PREAMBLE], maxsplit=1)[0].lstrip()
    author = _AUTHOR.search(preamble)
    subject = _SUBJECT.search(preamble)
    message = (preamble.partition("\n\n")[2] if author or subject else preamble).strip()
    title, description = (subject[1], message) if subject else message.partition("\n")[::2]
    return Change(
        kind="diff",
        old_blobs={file_name(name) or "": blob for blob, name in _OLD_BLOB.findall(text)},
        hunks=tuple(hunks),
        paths=_with_former_names(paths, text),
        title=" ".join(title.split()),
        description=description.strip(),
        author=_person(db, author[1]) if author else None,
    )


def _with_former_names(paths: list[str], diff: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*paths, *filter(None, map(file_name, _RENAMED.findall(diff)))]))


def _person(db: sqlite3.Connection, header: str) -> str | None:
    person = addresses.person(header)
    for spelling in filter(None, (person.address, person.name) if person else ()):
        with suppress(NotFound):
            return names.person(db, spelling)
    return None


def _key(db: sqlite3.Connection, word: str) -> str | None:
    """Return the discussion that a word names. It is an error if the word looks like a key and is unknown."""
    try:
        return names.discussion(db, word)
    except NotFound:
        if _KEY.fullmatch(word) or ("@" in word[1:] and "/" not in word and "@{" not in word):
            raise
        return None


def _of_discussion(db: sqlite3.Connection, key: str) -> Change:
    def column(sql: str) -> list[str]:
        return [value for (value,) in db.execute(sql, [key]) if value]

    title, author = db.execute("SELECT title, author FROM discussions WHERE key = ?", [key]).fetchone()
    hunks, is_whole = stored_hunks(db, key)
    partial = f"The diff of {key} is not stored, so only the hunks that were commented on are looked at."
    return Change(
        kind="discussion",
        hunks=tuple(hunks),
        paths=tuple(column("SELECT path FROM discussion_files WHERE discussion = ? ORDER BY path")),
        title=title or "",
        description="".join(column("SELECT text FROM messages WHERE discussion = ? AND position = 0")),
        key=key,
        author=author,
        notices=(partial,) if hunks and not is_whole else (),
    )


def stored_hunks(db: sqlite3.Connection, key: str) -> tuple[list[diffs.Hunk], bool]:
    """Return the hunks of a discussion's patches and True, or else those that were commented on and False."""
    sql = "SELECT diff FROM commits WHERE discussion = ? AND diff IS NOT NULL AND subject IS NOT NULL ORDER BY position"
    if whole := [hunk for (diff,) in db.execute(sql, [key]) for hunk in diffs.hunks(diff)]:
        return whole, True
    # Each comment's hunk ends at its line, so of those that start alike the longest has them all.
    longest: dict[tuple[str, int], diffs.Hunk] = {}
    sql = "SELECT path, hunk FROM threads WHERE discussion = ? AND hunk IS NOT NULL ORDER BY length(hunk), ref"
    for path, text in db.execute(sql, [key]):
        header = HUNK_HEADER.match(text)
        old, new = (int(header[1]), int(header[3])) if header else (0, 0)
        longest[path or "", old] = diffs.Hunk(path=path, old_path=path, old_start=old, new_start=new, text=text)
    return [longest[place] for place in sorted(longest)], False


def _of_words(db: sqlite3.Connection, text: str) -> Change:
    """Return a list of paths, one a word or one a line; else a description."""
    sql = "SELECT 1 FROM discussion_files WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0'"
    for entries in (text.split(), [line.strip() for line in text.split("\n") if line.strip()]):
        paths = [entry.replace("\\", "/").removeprefix("./") for entry in entries]
        if all((" " not in path and _PATH.fullmatch(path)) or db.execute(sql, [path]).fetchone() for path in paths):
            return Change(kind="paths", paths=tuple(dict.fromkeys(paths)))
    title, _, description = text.partition("\n")
    return Change(kind="description", title=title, description=description.strip())
