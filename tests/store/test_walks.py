"""Following ties costs what is followed, however much else an analysed file holds."""

import pytest

from kb.advice.threads import with_earlier_versions
from kb.derive import proposals
from kb.derive.git import naming
from kb.store.connection import writing

WALKS = {
    "proposal": lambda db: proposals.group(db, ["example/tern#101"]),
    "earlier versions": lambda db: with_earlier_versions(db, "example/tern#101"),
    "reverts": lambda db: naming.name(db, "0"),
}


def steps(db, walk, others):
    numbers = [(str(number),) for number in range(1, others)]
    db.executemany("INSERT OR IGNORE INTO links VALUES (?1, ?1 || 'x', 'supersedes')", numbers)
    db.executemany("INSERT OR IGNORE INTO git_names VALUES (?1, 'sha', ?1), (?1, 'subject', ?1 || 'x')", numbers)
    db.execute("ANALYZE")
    taken = []
    db.set_progress_handler(lambda: taken.append(1), 1)
    walk(db)
    db.set_progress_handler(None, 0)
    return len(taken)


@pytest.mark.parametrize("name", WALKS)
def test_unrelated_rows_add_nothing(examples, name):
    examples.close()
    with writing(examples.path) as db:
        assert 2 * steps(db, WALKS[name], 500) > steps(db, WALKS[name], 5000)


def test_a_loop_of_versions_ends(examples):
    examples.close()
    with writing(examples.path) as db:
        db.executemany("INSERT INTO links VALUES (?, ?, 'supersedes')", ["cb", "ba", "ac"])
        assert with_earlier_versions(db, "c") == ["c", "b", "a"]
