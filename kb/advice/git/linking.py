"""From a commit to the stored discussion in which it was reviewed, by the surest way that there is."""

import shlex
import sqlite3
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ingest import diffs
from kb.advice.git import mentions
from kb.advice.git.checkout import Checkout, Commit
from kb.advice.git.mentions import Mention
from kb.derive.links import handles
from kb.errors import NotFound
from kb.store import names

_MOST_MERGES = 10
# A shorter subject, such as "Fix a typo", names a discussion only if that is known to have touched the file.
_TELLING_SUBJECT = 5
_LANDED = "decision IN ('merged', 'reverted')"


class ReviewLink(NamedTuple):
    """A commit's discussion. `link` and `how` are as in `Review`."""

    key: str
    link: str
    how: str


class Linker:
    """`missing` lists the reviews that the commit names and that are not stored."""

    def __init__(self, db: sqlite3.Connection, checkout: Checkout, commit: Commit, path: str | None) -> None:
        self._db = db
        self._checkout = checkout
        self._commit = commit
        self._path = path
        self.missing: list[Mention] = []

    def find(self) -> ReviewLink | None:
        named = list(self._named_by(self._commit, "The commit"))
        # A commit may be listed by pull requests that were stacked on its own, or that were given up.
        ways = chain(
            (link for link, is_certain in named if is_certain or self._holds_patch(link.key)),
            self._by_sha(_LANDED),
            self._by_merge(),
            self._by_sha("TRUE"),
            self._by_patch(),
            self._by_subject(),
            (link for link, _ in named),
        )
        return next(ways, None)

    def advice(self, found: ReviewLink | None) -> tuple[str, ...]:
        """Return what to ingest, if nothing was found or something surer is missing."""
        for mention in sorted(self.missing, key=lambda mention: not mention.is_certain):
            if not found or (mention.is_certain and found.link in ("merge", "patch", "subject")):
                return (f'The history says "{mention.words}", which is not stored: {self._command(mention)}.',)
        return () if found else (self._guess(),)

    def _guess(self) -> str:
        home = next((each for each in self._repositories if each.count("/") == 1), None)
        where = f"run `reviewkb ingest github:{home}`, or ingest" if home else "ingest the pull requests or"
        return (
            "No stored discussion has this commit, its patch or its subject. If it was reviewed, "
            f"{where} the mailing list's archive from around {self._commit.created_at[:7]}."
        )

    def _command(self, mention: Mention) -> str:
        url, repository = mention.url, mention.repository or next(iter(self._repositories), None)
        if mention.number and repository:
            url = f"https://{'github.com/' * (repository.count('/') == 1)}{repository}/pull/{mention.number}"
        if mention.number and not url:
            return f"run `reviewkb ingest https://github.com/OWNER/REPO/pull/{mention.number}`"
        if url and (mention.number or any(mark in (mention.name or "") for mark in "#@")):
            return f"run `reviewkb ingest {shlex.quote(url)}`"
        return f"ingest the archive of the list that got its mail, from around {self._commit.created_at[:7]}"

    def _named_by(self, commit: Commit, who: str) -> Iterator[tuple[ReviewLink, bool]]:
        for key in self._best("merge_commit = ?", commit.sha, _LANDED):
            yield ReviewLink(key, "commit", f"{who} is the one with which {key} was merged."), True
        for mention in chain(mentions.trailers(commit.message), mentions.pull_requests(commit.subject, commit.message)):
            if found := self._numbered(mention, commit) if mention.number else self._stored(mention.name or ""):
                kind = "number" if mention.number else "trailer"
                yield ReviewLink(found, kind, f'{who} says "{mention.words}".'), mention.is_certain
            else:
                self.missing.append(mention)

    def _by_sha(self, condition: str) -> Iterator[ReviewLink]:
        for key in self._best("key IN (SELECT discussion FROM commits WHERE sha = ?)", self._commit.sha, condition):
            yield ReviewLink(key, "commit", f"The commit is one of those of {key}.")

    def _by_merge(self) -> Iterator[ReviewLink]:
        missed = len(self.missing)
        for sha in self._checkout.merges(self._commit.sha)[:_MOST_MERGES]:
            # Later merges carry a whole branch along, and their discussions are not this commit's.
            if any(mention.is_certain for mention in self.missing[missed:]):
                return
            named = self._named_by(self._checkout.commit(sha), f"The merge that brought it in, {sha[:12]},")
            yield from (link._replace(link="merge") for link, is_certain in named if is_certain)

    def _by_patch(self) -> Iterator[ReviewLink]:
        for key in self._with_patch:
            yield ReviewLink(key, "patch", f"A patch in {key} makes the same change as the commit (same patch id).")

    def _by_subject(self) -> Iterator[ReviewLink]:
        if any(mention.number for mention in self.missing):
            return
        sql = "SELECT max(path = ?), max(basis = 'changed') FROM discussion_files WHERE discussion = ?"
        for key in self._with_subject:
            has_file, lists_files = self._db.execute(sql, [self._path, key]).fetchone()
            if has_file or (not lists_files and len(handles.words(self._commit.subject)) >= _TELLING_SUBJECT):
                yield ReviewLink(
                    key, "subject", f"The commit has the subject of {key} or of one of its patches: a guess."
                )

    def _holds_patch(self, key: str) -> bool:
        return key in self._with_subject or key in self._with_patch

    @cached_property
    def _with_patch(self) -> list[str]:
        patch_id = diffs.patch_id(self._checkout.diff(self._commit.sha))
        return self._best("key IN (SELECT discussion FROM commits WHERE patch_id = ?)", patch_id)

    @cached_property
    def _with_subject(self) -> list[str]:
        handle = handles.of_subject(self._commit.subject)
        return self._best("key IN (SELECT discussion FROM handles WHERE handle = ?)", handle)

    @cached_property
    def _repositories(self) -> list[str]:
        return self._checkout.repositories()

    def _best(self, test: str, value: str | None, condition: str = "TRUE") -> list[str]:
        """Return the reviews that pass an SQL test: what landed first, then the last version, then the nearest in time."""
        sql = f"""SELECT key FROM discussions WHERE {test} AND {condition} AND kind != 'issue'
                  ORDER BY NOT {_LANDED}, decision = 'superseded', abs(julianday(created_at) - julianday(?)), key"""
        return [key for (key,) in self._db.execute(sql, [value, self._commit.created_at])]

    def _stored(self, name: str) -> str | None:
        try:
            return next(iter(self._best("key = ?", names.discussion(self._db, name))), None)
        except NotFound:
            return None

    def _numbered(self, mention: Mention, commit: Commit) -> str | None:
        """Every repository has a #12, so the remotes or the title must say whose is meant. A fork keeps its name."""
        sql = "SELECT key, title FROM discussions WHERE number = ? AND kind = 'pull_request' ORDER BY key"
        stored = {key: title or "" for key, title in self._db.execute(sql, [mention.number])}
        homes = [mention.repository] if mention.repository else self._repositories
        endings = [f"/{home}#".lower() for home in homes] + [f"/{home.split('/')[-1]}#".lower() for home in homes]
        said = " ".join(handles.words(commit.message))
        found = chain(
            (key for ending in endings for key in stored if ending in f"/{key}".lower()),
            (key for key, title in stored.items() if " " in title and " ".join(handles.words(title)) in said),
            stored if len(stored) == 1 and not homes else (),
        )
        return next(found, None)
