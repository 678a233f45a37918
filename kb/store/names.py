"""From what a user typed to the key or name that the file uses."""

import difflib
import fnmatch
import json
import re
import sqlite3
from urllib.parse import unquote

from kb.errors import NotFound
from kb.model import LANDED

_MOST = 6
_SHORTEST_SHA = 7
_SHA = re.compile(f"[0-9a-f]{{{_SHORTEST_SHA},64}}")
_COMMIT_IN_URL = re.compile(r"(?:/commits?/|/c/|/\+/|[?&;](?:id|h)=)([0-9a-f]{7,64})\b", re.IGNORECASE)
_NUMBER = re.compile("#?([0-9]{1,12})")
_COMMITS = f"""
    SELECT lower(found.sha), d.key FROM (
        SELECT 0 AS rank, merge_commit AS sha, key AS discussion FROM discussions
        UNION ALL SELECT 1, sha, discussion FROM landed_patches
        UNION ALL SELECT 1, sha, discussion FROM git_commits JOIN git_matches ON git_commit = id
        UNION ALL SELECT 2, sha, discussion FROM commits
        UNION ALL SELECT 2, sha, discussion FROM revisions
    ) found CROSS JOIN discussions d ON d.key = found.discussion
    WHERE found.sha >= :start AND found.sha < :start || 'g'
    ORDER BY d.decision NOT IN {LANDED}, found.rank, d.created_at, d.key
"""
_KEY_LOOKUPS = (
    "SELECT key FROM discussions WHERE key = ?1 COLLATE NOCASE OR url = ?1 OR change_id = ?1",
    """SELECT key FROM aliases a JOIN discussions ON key = target
       WHERE alias = ? COLLATE NOCASE AND a.kind = 'discussion'""",
)
# The inner query reads only the index.
_MESSAGE_ID_LOOKUP = """SELECT discussion FROM messages
                        WHERE ref IN (SELECT ref FROM messages WHERE ref = ? COLLATE NOCASE)"""
_PERSON_LOOKUPS = (
    "SELECT name FROM people WHERE name = ?",
    "SELECT name FROM people WHERE name = ? COLLATE NOCASE",
    "SELECT name FROM aliases JOIN people ON name = target WHERE alias = ? AND kind = 'person'",
    "SELECT DISTINCT person FROM identities WHERE lower(?) IN (lower(login), lower(name), address)",
)


def discussion(db: sqlite3.Connection, text: str) -> str:
    """The one key that `discussions` finds. Raises NotFound if it finds none, or several."""
    wanted = _bare(text)
    if key := _only(discussions(db, text), wanted):
        return key
    raise NotFound(f"no discussion {wanted!r}: find its key with `reviewkb search`")


def discussions(db: sqlite3.Connection, text: str) -> list[str]:
    """The keys of the first few discussions that the text may name, in any letter case.

    It may be a key or a former one, a message's ref or Message-ID, a URL, a number such as `#12`, `!7` or `D34`,
    a Change-Id, or a commit's id of 7 characters or more.
    """
    wanted = _bare(text)
    spellings = [storable(text), wanted, *(_in_url(wanted) if "://" in wanted else ())]
    spellings = list(dict.fromkeys(filter(None, spellings)))
    for spelling in spellings:
        if key := stored_key(db, spelling):
            return [key]
    # The other lookups read every discussion, and pasted text is full of commit ids. `D123456` may be a number.
    is_commit = _SHA.fullmatch(wanted.lower()) and not wanted[1:].isdigit()
    for lookup in (_of_commit,) if is_commit else (_of_commit, _in_any_case, _of_number):
        for spelling in spellings:
            if keys := lookup(db, spelling):
                return keys[:_MOST]
    return []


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
        """SELECT t.ref, t.discussion FROM json_each(?) j
           JOIN threads t ON t.ref = coalesce((SELECT thread FROM remarks WHERE ref = j.value), j.value)
           ORDER BY j.key""",
        [json.dumps(refs)],
    ).fetchone()
    return (row[0], row[1]) if row else None


def _bare(text: str) -> str:
    return storable(text).strip().removeprefix("<").removesuffix(">")


def _in_url(url: str) -> list[str | None]:
    """The key, the commit's id and the Message-ID that a URL may hold."""
    # Every search imports this module, and few need all the forges' patterns compiled.
    from ingest.references import key_of_url

    commit = _COMMIT_IN_URL.search(url)
    mails = [part.strip("<>") for part in map(unquote, re.split("[/?#=]", url)[3:]) if "@" in part]
    return [key_of_url(url), commit and commit[1], *mails[-1:]]


def _of_commit(db: sqlite3.Connection, text: str) -> list[str]:
    """For each commit whose id starts so, the discussion that landed it, else the first to have it."""
    if not _SHA.fullmatch(sha := text.lower()):
        return []
    homes: dict[str, str] = {}
    for stored, key in db.execute(_COMMITS, {"start": sha[:_SHORTEST_SHA]}):
        # A mail that reports a commit gives its id abbreviated too.
        if stored.startswith(sha) or sha.startswith(stored):
            homes.setdefault(next((s for s in homes if s.startswith(stored) or stored.startswith(s)), stored), key)
    return list(dict.fromkeys(homes.values()))


def _in_any_case(db: sqlite3.Connection, text: str) -> list[str]:
    lookups = [*_KEY_LOOKUPS, _MESSAGE_ID_LOOKUP] if "@" in text and "://" not in text else _KEY_LOOKUPS
    return next(filter(None, (_column(db, sql, text) for sql in lookups)), [])


def _of_number(db: sqlite3.Connection, text: str) -> list[str]:
    """By the end of a key: `12`, `#12`, `!7`, `wren#12`, `D34`."""
    ending = f"#{text}" if text.isdigit() else text if text.startswith(("#", "!")) else f"/{text}"
    keys = _column(db, "SELECT key FROM discussions WHERE substr(key, -length(?1)) = ?1 COLLATE NOCASE", ending)
    if number := _NUMBER.fullmatch(text):
        numbered = _column(db, "SELECT key FROM discussions WHERE number = ?", number[1])
        return (keys or numbered) if text.startswith("#") else sorted({*keys, *numbered})
    return keys


def _column(db: sqlite3.Connection, sql: str, value: str) -> list[str]:
    return sorted({found for (found,) in db.execute(sql, [value]) if found})


def person(db: sqlite3.Connection, text: str) -> str:
    """The one name that `people` finds. Raises NotFound if it finds none, or several."""
    wanted = storable(text).strip().removeprefix("@")
    if name := _only(people(db, wanted), wanted):
        return name
    close = _people_like(db, wanted)
    raise NotFound(f"no person {wanted!r}" + (f": did you mean {', '.join(close)}?" if close else ""))


def people(db: sqlite3.Connection, text: str) -> list[str]:
    """The names of those who have this name, former name, login, display name or address."""
    wanted = storable(text).strip().removeprefix("@")
    return next(filter(None, (_column(db, sql, wanted) for sql in _PERSON_LOOKUPS if wanted)), [])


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


def projects(db: sqlite3.Connection, text: str) -> list[str]:
    """The stored projects that `matching` finds. Raises NotFound if it finds none."""
    sql = "SELECT DISTINCT project FROM discussions WHERE project NOT NULL ORDER BY 1"
    return matching("project", storable(text).strip(), [name for (name,) in db.execute(sql)])


def matching(kind: str, value: str, known: list[str]) -> list[str]:
    """The known project, path or function of that name; else those that have it as a part, or fit it as a glob."""
    if value in known:
        return [value]
    joint = "::" if kind == "function" else "/"

    def framed(text: str) -> str:
        parts = text.lower().replace("\\", "/").replace("." if kind == "function" else joint, joint)
        return joint + parts.removeprefix("./").strip(joint) + joint

    fits = re.compile(fnmatch.translate(f"*{framed(value)}*")).match
    found = [each for each in known if fits(framed(each))]
    if not found and kind == "project":
        near = difflib.get_close_matches(value, known, 1, 0.4)
        raise NotFound(f"no project {value!r}" + (f"; did you mean {near[0]!r}?" if near else ""))
    return found


def project(db: sqlite3.Connection, text: str) -> str | None:
    """The one project that `projects` finds. Raises NotFound if it finds none, or several."""
    return _only(projects(db, text), text)


def storable(text: str) -> str:
    """Bytes of an argument or a file name that are no Unicode arrive as lone surrogates, which SQLite refuses."""
    return text.encode(errors="replace").decode()
