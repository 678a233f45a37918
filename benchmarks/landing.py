"""How much of what landed is `merged`: python -m benchmarks.landing io-uring.db liburing

The file holds a list's mail and no `git:` source; a copy of it is given the checkout. What landed is worked out here
from `git log` alone. A commit is of the mail with its subject and its date, else of the mail that its trailer links to,
else of the last mail with its subject before it was committed. A posting landed if most of its patches did.
"""

import argparse
import re
import sqlite3
import tempfile
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ingest.sources import git
from kb import KnowledgeBase

SECONDS_TO_LAND = 365 * 86_400


class Patch(NamedTuple):
    discussion: str
    message_id: str
    subject: str
    sent: int


def patches(db: sqlite3.Connection, checkout: Path) -> list[Patch]:
    """The patches of the postings that are for this repository: most of the files that they change were once in it."""
    known = set(git.run(checkout, "log", "--name-only", "--format=").splitlines())
    paths = defaultdict(list)
    for key, path in db.execute("SELECT discussion, path FROM discussion_files WHERE basis = 'changed'"):
        paths[key].append(path in known)
    rows = db.execute(
        """SELECT c.discussion, m.ref, lower(c.subject), CAST(strftime('%s', m.created_at) AS INTEGER)
           FROM commits c JOIN messages m ON m.ref = c.message WHERE c.subject NOT NULL AND m.created_at NOT NULL"""
    )
    return [Patch(*row) for row in rows if 2 * sum(paths[row[0]]) >= len(paths[row[0]]) > 0]


def committed(sent: list[Patch], checkout: Path) -> set[Patch]:
    """The patches that the checkout has a commit of."""
    by_id = {patch.message_id: patch for patch in sent}
    by_subject = defaultdict(list)
    for patch in sorted(sent, key=lambda patch: patch.sent):
        by_subject[patch.subject].append(patch)
    found = set()
    for entry in git.run(checkout, "log", "--no-merges", "-z", "--format=%at%n%ct%n%s%n%b").split("\0")[:-1]:
        authored, done, subject, text = entry.split("\n", 3)
        linked = [by_id[name] for name in re.findall(r"^Link: \S*/([^/\s]+@[^/\s]+)", text, re.M) if name in by_id]
        titled = by_subject[subject.lower()]
        dated = [patch for patch in titled if patch.sent == int(authored)]
        before = [patch for patch in titled if -86_400 <= int(done) - patch.sent <= SECONDS_TO_LAND]
        found.update((dated or linked or before)[-1:])
    return found


def report(name: str, path: Path, sent: list[Patch], landed: set[Patch], misses: bool) -> None:
    with closing(sqlite3.connect(path)) as db:
        merged = {key for (key,) in db.execute("SELECT key FROM discussions WHERE decision IN ('merged', 'reverted')")}
    # A patch that is sent again within its thread is one patch.
    sizes, counts = (Counter(key for key, _ in {(p.discussion, p.subject) for p in some}) for some in (sent, landed))
    truth = {key for key, count in counts.items() if 2 * count > sizes[key]}
    claimed = merged & sizes.keys()
    last = {patch.subject: patch.sent for patch in landed}
    earlier = {patch.discussion for patch in sent if patch.sent < last.get(patch.subject, 0)} - truth
    print(name)
    print(
        f"  landed, and merged           {len(truth & merged)} of {len(truth)}  {len(truth & merged) / len(truth):.3f}"
    )
    print(f"  merged, and landed           {len(truth & merged)} of {len(claimed)}")
    print(f"  earlier versions, and merged {len(earlier & merged)} of {len(earlier)}")
    for key in sorted(truth ^ claimed) if misses else ():
        print("  missed" if key in truth else "  claimed", key)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db", type=Path, help="a knowledge base; it is not changed")
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the postings on which the two disagree")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.db")
        with KnowledgeBase(args.db) as base:
            base.snapshot(copy)
        with closing(sqlite3.connect(copy)) as db:
            sent = patches(db, args.checkout)
        if not (landed := committed(sent, args.checkout)):
            parser.error("the checkout has none of the file's patches")
        report("from mail alone", copy, sent, landed, args.misses)
        with KnowledgeBase(copy) as base:
            for failure in base.ingest(f"git:{args.checkout}", embed=False).failures:
                parser.error(failure.cause)
        report("with the checkout", copy, sent, landed, args.misses)


if __name__ == "__main__":
    main()
