"""From a commit to the stored discussion in which it was reviewed, by the surest way that there is."""

import shlex
import sqlite3
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ingest import diffs, references
from ingest.forges.base import ReviewMention
from kb.advice.git.checkout import Checkout, CommitMessage
from kb.derive import fingerprints
from kb.errors import NotFound
from kb.model import LANDED
from kb.store import names

_MOST_MERGES = 10
# A shorter subject, such as "Fix a typo", names a discussion only if that is known to have touched the file.
_LONG_SUBJECT = 5
_LANDED = f"decision IN {LANDED}"


class ReviewLink(NamedTuple):
    """A commit's discussion. `link` and `how` are as in `CommitReview`."""

    key: str
    link: str
    how: str


class Linker:
    """Finds the discussion of one commit. `missing` lists the reviews that the commit names and that are not stored."""

    def __init__(self, db: sqlite3.Connection, checkout: Checkout, commit: CommitMessage, path: str | None) -> None:
        self._db = db
        self._checkout = checkout
        self._commit = commit
        self._path = path
        self.missing: list[ReviewMention] = []

    def find(self) -> ReviewLink | None:
        named = list(self._named_by(self._commit, "The commit"))
        # A commit may be listed by pull requests that were stacked on its own, or that were given up.
        ways = chain(
            (link for link, is_certain in named if is_certain or self._holds_patch(link.key)),
            self._by_sha(_LANDED),
            self._by_merge(),
            self._by_sha("TRUE"),
            self._by_patch(),
            self._by_landing(),
            self._by_subject(),
            (link for link, _ in named),
        )
        return next(ways, None)

    def advice(self, found: ReviewLink | None) -> tuple[str, ...]:
        """Return what to ingest, if nothing was found or something surer is missing."""
        for mention in sorted(self.missing, key=lambda mention: not mention.is_certain):
            if not found or (mention.is_certain and found.link in ("merge", "patch", "landed", "subject")):
                return (f'The history says "{mention.words}", which is not stored: {self._command(mention)}.',)
        return () if found else (self._guess(),)

    def _guess(self) -> str:
        home = next((each for each in self._checkout.repositories if each.count("/") == 1), None)
        where = f"run `reviewkb ingest github:{home}`, or ingest" if home else "ingest the pull requests or"
        return (
            "No stored discussion has this commit, its patch or its subject. If it was reviewed, "
            f"{where} the mailing list's archive from around {self._commit.created_at[:7]}."
        )

    def _command(self, mention: ReviewMention) -> str:
        url, repository = mention.url, mention.repository or next(iter(self._checkout.repositories), None)
        if mention.change_id:
            return "ingest its Gerrit project"
        if mention.number and mention.sign != "#":
            return f"ingest the merge requests of {repository or 'its project'}"
        if mention.number and repository:
            url = f"https://{'github.com/' * (repository.count('/') == 1)}{repository}/pull/{mention.number}"
        if mention.number and not url:
            return f"run `reviewkb ingest https://github.com/OWNER/REPO/pull/{mention.number}`"
        if url and (mention.number or any(mark in (mention.name or "") for mark in ("#", "@", "!", "/c/"))):
            return f"run `reviewkb ingest {shlex.quote(url)}`"
        return f"ingest the archive of the list that got its mail, from around {self._commit.created_at[:7]}"

    def _named_by(self, commit: CommitMessage, who: str) -> Iterator[tuple[ReviewLink, bool]]:
        for key in self._best("merge_commit = ?", commit.sha, _LANDED):
            yield ReviewLink(key, "commit", f"{who} is the one with which {key} was merged."), True
        in_trailers = references.in_trailers(commit.message)
        for mention in chain(in_trailers, references.in_commit(commit.subject, commit.message)):
            if found := self._meant_by(mention, commit):
                kind = "number" if mention.number else "trailer"
                yield ReviewLink(found, kind, f'{who} says "{mention.words}".'), mention.is_certain
            else:
                self.missing.append(mention)

    def _meant_by(self, mention: ReviewMention, commit: CommitMessage) -> str | None:
        if mention.number:
            return self._numbered(mention, commit)
        if mention.change_id:
            # A cherry-pick keeps its Change-Id, so the change that has this very commit comes first.
            keys = self._best("change_id = ?", mention.change_id)
            with_commit = (
                self._best("key IN (SELECT discussion FROM revisions WHERE sha = ?)", commit.sha) if keys[1:] else []
            )
            return next((key for key in (*with_commit, *keys) if key in keys), None)
        return self._stored(mention.name or "")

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

    def _by_landing(self) -> Iterator[ReviewLink]:
        """Yield what ingest found for the commit, from a `git:` source or from a maintainer's "applied as"."""
        test = """key IN (SELECT discussion FROM git_commits c JOIN git_matches ON git_commit = c.id WHERE sha = ?1
                          UNION SELECT discussion FROM landed_patches WHERE sha BETWEEN substr(?1, 1, 7) AND ?1
                          AND sha = substr(?1, 1, length(sha)))"""
        for key in self._best(test, self._commit.sha):
            yield ReviewLink(key, "landed", f"{key} is recorded as having landed as this commit.")

    def _by_subject(self) -> Iterator[ReviewLink]:
        if any(mention.number for mention in self.missing):
            return
        sql = "SELECT max(path = ?), max(basis = 'changed') FROM discussion_files WHERE discussion = ?"
        for key in self._with_subject:
            has_file, lists_files = self._db.execute(sql, [self._path, key]).fetchone()
            if has_file or (not lists_files and len(fingerprints.words(self._commit.subject)) >= _LONG_SUBJECT):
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
        fingerprint = fingerprints.of_subject(self._commit.subject)
        return self._best("key IN (SELECT discussion FROM fingerprints WHERE fingerprint = ?)", fingerprint)

    def _best(self, test: str, value: str | None, condition: str = "TRUE") -> list[str]:
        """Return the reviews that pass an SQL test: what landed, then the last version, then the nearest in time."""
        sql = f"""SELECT key FROM discussions WHERE {test} AND {condition} AND kind != 'issue'
                  ORDER BY NOT {_LANDED}, decision = 'superseded', abs(julianday(created_at) - julianday(?)), key"""
        return [key for (key,) in self._db.execute(sql, [value, self._commit.created_at])]

    def _stored(self, name: str) -> str | None:
        try:
            return next(iter(self._best("key = ?", names.discussion(self._db, name))), None)
        except NotFound:
            return None

    def _numbered(self, mention: ReviewMention, commit: CommitMessage) -> str | None:
        """Return the review with this number. Every repository has a #12, so the remotes or the title say whose."""
        sql = """SELECT key, title FROM discussions WHERE number = ?1 AND kind != 'issue'
                 AND key GLOB '*' || ?2 || ?1 ORDER BY key"""
        stored = {key: title or "" for key, title in self._db.execute(sql, [mention.number, mention.sign])}
        homes = [mention.repository] if mention.repository else self._checkout.repositories
        # A fork keeps its repository's name.
        endings = [f"/{name}{mention.sign}".lower() for name in (*homes, *(home.split("/")[-1] for home in homes))]
        said = " ".join(fingerprints.words(commit.message))
        found = chain(
            filter(None, (self._renamed(f"{home}{mention.sign}{mention.number}", stored) for home in homes)),
            (key for ending in endings for key in stored if ending in f"/{key}".lower()),
            (key for key, title in stored.items() if " " in title and " ".join(fingerprints.words(title)) in said),
            stored if len(stored) == 1 and not homes else (),
        )
        return next(found, None)

    def _renamed(self, name: str, keys: Collection[str]) -> str | None:
        """Return the one of these keys that this is, or was before its repository was renamed."""
        key = names.stored_key(self._db, name)
        return key if key in keys else None
