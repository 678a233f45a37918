"""Small made-up pull requests and mails, and ways to read what was derived from them."""

import json
from datetime import datetime, timedelta
from email.utils import format_datetime
from itertools import count

PROJECT = "example/tern"
_files = count()


def at(day, minute=0):
    return datetime.fromisoformat("2024-01-01T09:00:00Z") + timedelta(days=day, minutes=minute)


def key(number):
    return f"{PROJECT}#{number}"


def pull(number, *says, title="Cache the register map", body="It is rebuilt on every call.", **fields):
    """A pull request by `ana`, opened on day `number`. Each of `says` is (who, text) or (who, text, fields)."""
    messages = [
        {"id": index, "author": who, "body": text, "created_at": at(number, index).isoformat(), **dict(*more)}
        for index, (who, text, *more) in enumerate(says, 1)
    ]
    record = {
        "reviewkb": 1, "key": key(number), "project": PROJECT, "number": number, "title": title, "body": body,
        "author": "ana", "created_at": at(number).isoformat(), "state": "open", "messages": messages, **fields,
    }  # fmt: skip
    if record["state"] not in ("open", None):
        record.setdefault("closed_at", at(number, len(says) + 1).isoformat())
    return json.dumps(record)


def mail(name, subject, text="", *, who="Ana Moss", day=0, minute=0, to=None, path=None):
    """A mail with the Message-ID `name@example.org`, in reply to `to`, with a patch if `path` is given."""
    address = who.split()[0].lower()
    head = [
        f"From: {who} <{address}@example.org>",
        f"Subject: {subject}",
        f"Date: {format_datetime(at(day, minute))}",
        f"Message-ID: <{name}@example.org>",
        "List-Id: <tern-dev.example.org>",
        *([f"In-Reply-To: <{to}@example.org>"] if to else []),
    ]
    diff = f"---\ndiff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-old\n+{name}\n"
    return "\n".join([*head, "", text, "", diff if path else ""])


def patch(name, title="spill: reuse slots", version=1, **fields):
    tag = "PATCH" if version == 1 else f"PATCH v{version}"
    return mail(name, f"[{tag}] {title}", "Slots are never freed.", **{"path": "lib/spill.c"} | fields)


def series(name, titles, version=1, cover="Spill less", day=0):
    """A cover letter `name` and its patches `name1`, `name2`..."""
    tag = "PATCH" if version == 1 else f"PATCH v{version}"
    mails = [mail(name, f"[{tag} 0/{len(titles)}] {cover}", "Loops spill too much.", day=day)]
    for part, title in enumerate(titles, 1):
        subject = f"[{tag} {part}/{len(titles)}] {title}"
        mails.append(mail(f"{name}{part}", subject, day=day, minute=part, to=name, path=f"lib/{part}.c"))
    return mails


def reply(to, text, who="Ben Okoro", minute=60, day=0):
    return mail(f"re-{to}-{minute}", "Re: [PATCH] spill", text, who=who, day=day, minute=minute, to=to)


def feed(base, *inputs):
    """Ingest these in one run, and return their folder."""
    folder = base.path.parent / f"inputs{next(_files)}"
    folder.mkdir()
    for number, text in enumerate(inputs):
        (folder / str(number)).write_text(text, encoding="utf-8")
    assert base.ingest(folder, embed=False).failures == []
    return folder


def decision(base, name):
    """The row of `decisions` of a pull request's number or a mail's name."""
    wanted = key(name) if isinstance(name, int) else f"{name}@example.org"
    (row,) = base.sql("SELECT * FROM decisions WHERE discussion = ? AND thread IS NULL", [wanted])
    assert base.sql("SELECT decision FROM discussions WHERE key = ?", [wanted]) == [{"decision": row["decision"]}]
    return row


def links(base, kind):
    rows = base.sql("SELECT source, target FROM links WHERE kind = ?", [kind])
    return {tuple(_short(name) for name in row.values()) for row in rows}


def topics(base, number):
    rows = base.sql("SELECT topic, basis FROM discussion_topics WHERE discussion = ?", [key(number)])
    return {row["topic"]: row["basis"] for row in rows}


def derived(base):
    """Every public derived value, for comparing two files."""
    queries = (
        "SELECT key, decision, topic FROM discussions",
        "SELECT ref, stance FROM messages",
        "SELECT ref, outcome FROM threads",
        *(f"SELECT * FROM {table}" for table in ("reviews", "decisions", "discussion_topics", "links")),
        *(f"SELECT * FROM {table}" for table in ("proposals", "landed_patches", "maintainers")),
        *(f"SELECT * FROM {view}" for view in ("follow_ups", "reviewers_by_topic", "review_times")),
    )
    return {query: sorted(map(repr, base.sql(query))) for query in queries}


def _short(name):
    return int(name.rpartition("#")[2]) if "#" in name else name.removesuffix("@example.org")
