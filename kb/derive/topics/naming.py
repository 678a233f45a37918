"""One name for each topic, however it is spelt."""

import sqlite3

from kb.derive.topics import words


def name(db: sqlite3.Connection, slug: str) -> None:
    """Name the topic that this slug belongs to: as a correction says, else by its commonest spelling."""
    declared = synonyms(db)
    root, chosen = follow(declared, slug)
    members = {root, *(each for each in declared if follow(declared, each)[0] == root)}
    spellings = {member: _commonest(db, member) for member in members}
    chosen = (chosen or spellings[root]) if any(spellings.values()) else None
    for member in sorted(members):
        row = db.execute("SELECT name FROM topic_names WHERE slug = ?", [member]).fetchone()
        if (row and row[0]) == chosen:
            continue
        db.execute("DELETE FROM topic_names WHERE slug = ?", [member])
        if chosen:
            db.execute("INSERT INTO topic_names (slug, name) VALUES (?, ?)", [member, chosen])
        db.execute(
            """INSERT OR IGNORE INTO pending (step, subject)
               SELECT 'publish', discussion FROM topic_spellings WHERE slug = ?""",
            [member],
        )


def synonyms(db: sqlite3.Connection) -> dict[str, str]:
    """The spelling that each slug was declared to be the same as."""
    rows = db.execute("SELECT subject, value FROM corrections WHERE kind = 'same_topic' ORDER BY created_at, subject")
    return {words.slugify(subject): value for subject, value in rows}


def follow(declared: dict[str, str], slug: str) -> tuple[str, str | None]:
    """The slug at the end of a chain of synonyms, and the spelling declared for it, if any."""
    seen = set()
    while slug in declared and slug not in seen:
        seen.add(slug)
        slug = words.slugify(declared[slug])
    spellings = [value for value in declared.values() if words.slugify(value) == slug]
    return slug, declared.get(slug) or (spellings[-1] if spellings else None)


def _commonest(db: sqlite3.Connection, slug: str) -> str | None:
    """The slug's commonest spelling. People's own come before those of paths and titles."""
    row = db.execute(
        """SELECT spelling FROM topic_spellings WHERE slug = ? GROUP BY basis, spelling
           ORDER BY basis = 'inferred', basis = 'path', count(*) DESC, spelling LIMIT 1""",
        [slug],
    ).fetchone()
    return str(row[0]) if row else None
