"""Inputs made to order, and a way to compare whole files."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from itertools import count

from tools.public_columns import public_rows

START = datetime(2024, 3, 4, 9, 0, tzinfo=UTC)
ADA = "Ada Quill <ada@example.org>"
BEN = "Ben Okoro <ben@example.org>"
CY = "Cy Marsh <cy@example.org>"

_numbers = count()


def mail(name, subject="Ring sizes", body="Some words.", sender=ADA, minute=0, refs=(), headers=""):
    """One mbox entry, whose Message-ID is NAME@x."""
    return (
        f"From list@example.org Mon Mar  4 09:00:00 2024\nFrom: {sender}\nSubject: {subject}\n"
        f"Date: {format_datetime(START + timedelta(minutes=minute))}\n"
        + (f"Message-ID: <{name}@x>\n" if name else "")
        + (f"References: {' '.join(f'<{ref}@x>' for ref in refs)}\n" if refs else "")
        + f"{headers}\n{body}\n\n"
    )


def patch(name, tag="PATCH", title="ring: grow the queue", path="src/ring.c", **fields):
    body = (
        f"It was too small.\n---\ndiff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
        "@@ -10,3 +10,3 @@ int ring_init(struct ring *ring)\n {\n-\tring->size = 8;\n+\tring->size = 64;\n \treturn 0;"
    )
    return mail(name, f"[{tag}] {title}", body, **fields)


def at(minute):
    return (START + timedelta(minutes=minute)).strftime("%Y-%m-%dT%H:%M:%SZ")


def url(number=7):
    return f"https://github.com/example/wren/pull/{number}"


def comment(identifier, login, body, minute=None, number=7, **fields):
    time = at(identifier if minute is None else minute)
    return {
        "id": identifier,
        "html_url": f"{url(number)}#{'discussion_r' if 'path' in fields else 'issuecomment-'}{identifier}",
        "user": {"login": login, "type": "User"},
        "body": body,
        "created_at": time,
        "updated_at": time,
        **fields,
    }


def pull(comments=(), number=7, updated=500, **fields):
    """A pull request's backup. Comments with a `path` are inline."""
    return json.dumps(
        {
            "type": "pull",
            "pull": {
                "html_url": url(number),
                "number": number,
                "state": "open",
                "title": "[Ring] Grow the queue",
                "user": {"login": "aquill", "type": "User"},
                "body": "The queue overflows under load.",
                "created_at": at(0),
                "updated_at": at(updated),
                "comments": sum("path" not in each for each in comments),
                "review_comments": sum("path" in each for each in comments),
                **fields,
            },
            "events": [{"event": "commented", **each} for each in comments if "path" not in each],
            "comments": [each for each in comments if "path" in each],
        }
    )


def feed(base, *texts, **options):
    """Ingest each text as a file of its own, in one run that must not fail. Returns the report."""
    paths = [base.path.parent / f"input-{next(_numbers)}" for _ in texts]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text, encoding="utf-8")
    report = base.ingest(paths, embed=False, **options)
    assert report.failures == []
    return report


def rows(base, sql, *parameters):
    return base.connection.execute(sql, parameters).fetchall()


def column(base, sql, *parameters):
    return [value for (value,) in rows(base, sql, *parameters)]


def records(path):
    """Every public record in a file. Aliases tell of the order of arrival, and are left out."""
    return {table: found for table, found in public_rows(path).items() if table != "aliases"}
