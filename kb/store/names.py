"""From what a user typed to the key or name that the file uses."""

import difflib
import json
import sqlite3

from ingest.references import key_of_url
from kb.errors import NotFound

_PERSON_LOOKUPS = (
    "SELECT name FROM people WHERE name = ?",
    "SELECT name FROM people WHERE name = ? COLLATE NOCASE",
    "SELECT name FROM aliases JOIN people ON name = target WHERE alias = ? AND kind = 'person'",
    "SELECT DISTINCT person FROM identities WHERE lower(?) IN (lower(login), lower(name), address)",
)


def discussion(db: sqlite3.Connection, text: str) -> str:
    """The key meant by a key, a former key, a message's ref, a URL, or a number such as `#12` or `D34`."""
    wanted = storable(text).strip().removeprefix("<").removesuffix(">")
    for candidate in filter(None, (storable(text), wanted, key_of_url(wanted))):
        if key := stored_key(db, candidate):
            return key
    return _only(_loosely(db, wanted), wanted) or _no_discussion(wanted)


def stored_key(db: sqlite3.Connection, name: str) -> str | None:
    """The key of the stored discussion that has this key, former key or message."""
    row = db.execute(
        """SELECT coalesce(
               (SELECT key FROM discussions WHERE key = :name),
               (SELECT discussion FROM messages WHERE ref = :name),
               (SELECT discussion FROM threads WHERE ref = :name),
               (SELECT key FROM aliases a JOIN discussions ON key = target
                WHERE alias = :name AND a.kind = 'discussion'),
               (SELECT discussion FROM aliases a JOIN messages ON ref = target
                WHERE alias = :name AND a.kind = 'message'))""",
        {"name": name},
    ).fetchone()
    return None if row[0] is None else str(row[0])


def message(db: sqlite3.Connection, name: str) -> str | None:
    """The ref of the message meant by a message's, a remark's or a thread's ref, or a former one."""
    row = db.execute(
        """SELECT ref FROM messages WHERE ref = :name
           UNION ALL SELECT message FROM remarks WHERE ref = :name
           UNION ALL SELECT target FROM aliases WHERE alias = :name AND kind = 'message'""",
        {"name": name},
    ).fetchone()
    return row[0] if row else None


def thread(db: sqlite3.Connection, ref: str) -> tuple[str, str] | None:
    """The ref and discussion of the thread that holds this remark, under a present or a former ref."""
    message, mark, number = ref.rpartition("#")
    former = [(ref, ""), (message, mark + number)] if number.isdigit() else [(ref, "")]
    refs = [ref]
    for alias, suffix in former:
        renamed = db.execute("SELECT target FROM aliases WHERE alias = ? AND kind = 'message'", [alias])
        refs += [target + suffix for (target,) in renamed]
    row = db.execute(
        """SELECT t.ref, t.discussion FROM json_each(?) j LEFT JOIN remarks r ON r.ref = j.value
           JOIN threads t ON t.ref = coalesce(r.thread, j.value) ORDER BY j.key""",
        [json.dumps(refs)],
    ).fetchone()
    return (row[0], row[1]) if row else None


def _loosely(db: sqlite3.Connection, wanted: str) -> list[str]:
    ending = f"#{wanted}" if wanted.isdigit() else wanted if wanted.startswith("#") else f"/{wanted}"
    rows = db.execute(
        """SELECT key FROM discussions
           WHERE key = :all COLLATE NOCASE OR url = :all OR substr(key, -length(:end)) = :end COLLATE NOCASE
           ORDER BY key LIMIT 6""",
        {"all": wanted, "end": ending},
    )
    return [key for (key,) in rows]


def _no_discussion(wanted: str) -> str:
    raise NotFound(f"no discussion {wanted!r}: find its key with `reviewkb search`")


def person(db: sqlite3.Connection, text: str) -> str:
    """The name meant by a name, a former name, a login, a display name or an address."""
    wanted = storable(text).strip().removeprefix("@")
    for sql in _PERSON_LOOKUPS if wanted else ():
        if name := _only([name for (name,) in db.execute(sql, [wanted])], wanted):
            return name
    close = _people_like(db, wanted)
    raise NotFound(f"no person {wanted!r}" + (f": did you mean {', '.join(close)}?" if close else ""))


def _people_like(db: sqlite3.Connection, wanted: str) -> list[str]:
    spellings: dict[str, str] = {}
    for name, display_name in db.execute("SELECT name, display_name FROM people ORDER BY name"):
        for spelling in (name, display_name or name, *(display_name or "").split()):
            spellings.setdefault(spelling.casefold(), name)
    close = difflib.get_close_matches(wanted.casefold()[:100], spellings, n=3, cutoff=0.7)
    return list(dict.fromkeys(spellings[spelling] for spelling in close))


def _only(found: list[str], wanted: str) -> str | None:
    if len(found) > 1:
        raise NotFound(f"{wanted!r} could be any of {', '.join(sorted(found)[:5])}: say which")
    return found[0] if found else None


def storable(text: str) -> str:
    """Bytes of an argument or a file name that are no Unicode arrive as lone surrogates, which SQLite refuses."""
    return text.encode(errors="replace").decode()
