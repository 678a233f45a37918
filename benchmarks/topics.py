"""How often an inferred topic is right: python -m benchmarks.topics bitcoin.db

In a copy of the file, a tenth of the discussions lose their labels and the prefixes of their titles and
commit subjects. A hit is one whose main topic is then among the topics that were hidden.
"""

import argparse
import sqlite3
import tempfile
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from kb import KnowledgeBase, derive
from kb.derive.topics import tags, words
from kb.progress import Reporter
from kb.store.connection import transaction, writing


def hide(db: sqlite3.Connection, tenth: int) -> dict[str, set[str]]:
    """Hide the stated topics of one tenth of the discussions, and return their slugs."""
    hidden = defaultdict(set)
    for key, topic in db.execute("SELECT discussion, topic FROM discussion_topics WHERE basis IN ('tag', 'label')"):
        if zlib.crc32(key.encode()) % 10 == tenth:
            hidden[key].add(words.slugify(topic))
    db.create_function("untagged", 1, lambda title: title and tags.of_title(title)[1])
    keys = [(key,) for key in hidden]
    with transaction(db):
        db.executemany("UPDATE discussions SET title = untagged(title), labels = '[]' WHERE key = ?", keys)
        db.executemany("UPDATE commits SET subject = untagged(subject) WHERE discussion = ?", keys)
        # Paths state topics of their own, which would leave nothing to infer.
        db.executemany("DELETE FROM discussion_files WHERE discussion = ? AND basis = 'changed'", keys)
        db.executemany("INSERT OR IGNORE INTO stale VALUES (?)", keys)
    return hidden


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("db", type=Path, help="a knowledge base; it is not changed")
    parser.add_argument("--tenth", type=int, choices=range(10), default=0, help="which tenth to hide")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "copy.db")
        with KnowledgeBase(args.db) as base:
            base.snapshot(copy)
        with writing(copy) as db:
            hidden = hide(db, args.tenth)
            derive.refresh(db, Reporter())
            found = dict(db.execute("SELECT key, coalesce(topic, '') FROM discussions"))
    if not hidden:
        parser.error("no discussion in that tenth has a label or a prefix")
    hits = sum(words.slugify(found[key]) in slugs for key, slugs in hidden.items())
    commonest = max(Counter(slug for slugs in hidden.values() for slug in slugs).values())
    print(f"discussions hidden          {len(hidden)}")
    inferred = sum(bool(found[key]) for key in hidden)
    print(f"a topic is inferred         {inferred}")
    print(f"it is one of those hidden   {hits}")
    print(f"always the commonest topic  {commonest}")


if __name__ == "__main__":
    main()
