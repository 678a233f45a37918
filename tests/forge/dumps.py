"""Made-up pull requests in GitHub's REST shapes, and the way from bytes to records."""

import io
import json

from ingest import formats
from ingest.forges import split
from ingest.items import Item

REPOSITORY = "example/heron"
WEB = f"https://github.com/{REPOSITORY}"
API = f"https://api.github.com/repos/{REPOSITORY}"
HUNK = "@@ -10,3 +10,4 @@ int wade(int depth)\n {\n   int steps = 0;\n+  steps += depth;"


def user(login, type="User"):
    return login and {"login": login, "type": type}


def at(day, hour=12):
    return f"2024-{1 + day // 28:02}-{1 + day % 28:02}T{hour:02}:00:00Z"


def pull(number=7, **fields):
    return {
        "url": f"{API}/pulls/{number}",
        "html_url": f"{WEB}/pull/{number}",
        "number": number,
        "title": f"wade: count steps, take {number}",
        "body": "Counts the steps.",
        "user": user("odalys"),
        "state": "open",
        "draft": False,
        "created_at": at(number),
        "updated_at": at(number, 18),
        "base": {"ref": "main"},
        "labels": [],
        "merge_commit_sha": "7" * 40,
    } | fields


def comment(id, number=7, body="Why here?", login="brannock", **fields):
    return {
        "id": id,
        "html_url": f"{WEB}/pull/{number}#issuecomment-{id}",
        "issue_url": f"{API}/issues/{number}",
        "user": user(login),
        "body": body,
        "created_at": at(number, 13),
        "updated_at": at(number, 13),
    } | fields


def inline(id, number=7, body="This can overflow.", login="brannock", **fields):
    place = {"path": "src/wade.c", "diff_hunk": HUNK, "line": None, "original_line": 12}
    url = {"html_url": f"{WEB}/pull/{number}#discussion_r{id}", "issue_url": None}
    return comment(id, number, body, login) | place | url | fields


def review(id, number=7, state="APPROVED", body="", login="brannock", **fields):
    return {
        "id": id,
        "html_url": f"{WEB}/pull/{number}#pullrequestreview-{id}",
        "user": user(login),
        "body": body,
        "state": state,
        "submitted_at": at(number, 14),
    } | fields


def backup(number=7, comments=(), reviews=(), inlines=(), events=(), **fields):
    """A file of github-metadata-backup."""
    timeline = [each | {"event": "commented"} for each in comments]
    timeline += [each | {"event": "reviewed"} for each in reviews]
    counts = {"comments": len(comments), "review_comments": len(inlines)}
    return {
        "type": "pull",
        "pull": pull(number, **counts | fields),
        "events": [*timeline, *events],
        "comments": list(inlines),
    }


def issue(number=8, comments=(), events=(), **fields):
    """An issue's file of github-metadata-backup."""
    url = f"{WEB}/issues/{number}"
    timeline = [each | {"event": "commented", "html_url": f"{url}#issuecomment-{each['id']}"} for each in comments]
    usual = {key: pull(number)[key] for key in ("number", "user", "state", "created_at", "updated_at", "labels")}
    own = {"html_url": url, "title": "Steps are miscounted", "body": "By one.", "comments": len(comments)}
    return {"type": "issue", "issue": usual | own | fields, "events": [*timeline, *events]}


def committed(sha, date):
    return {"event": "committed", "sha": sha, "message": "Step", "committer": {"date": date}}


def force_pushed(sha, date):
    return {"event": "head_ref_force_pushed", "commit_id": sha, "created_at": date}


def discussed(number=7, **fields):
    """A merged pull request with one of everything."""
    base = number * 1000
    merged = {"state": "closed", "merged_at": at(number, 17), "closed_at": at(number, 17)}
    return backup(
        number,
        comments=[comment(base + 1, number, "> Counts the steps.\r\n\r\nWhich steps?")],
        reviews=[review(base + 2, number, body="Good now.")],
        inlines=[
            inline(base + 3, number),
            inline(base + 4, number, "Widened it.", "odalys", in_reply_to_id=base + 3),
        ],
        events=[{"event": "committed", "sha": "a" * 40, "message": "Count steps\n\nThey were guessed."}],
        **merged | {"merged_by": user("wrenna"), "labels": [{"name": "wading"}]} | fields,
    )


def events(content):
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
    return list(split.items(io.BytesIO(content), "dump"))


def only(kind, found):
    return [each for each in found if isinstance(each, kind)]


def parsed(found):
    return [record for item in only(Item, found) for record in formats.parse(item.format, item.data)]


def records(content):
    return parsed(events(content))


def record(content):
    (one,) = records(content)
    return one


def lines(*values):
    return "".join(json.dumps(each) + "\n" for each in values)
