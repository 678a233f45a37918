"""GitLab's REST API on loopback, and made-up merge requests and issues for it to serve."""

import re
from urllib.parse import urlencode

from tests.servers import Reply, Server

PATH = "birds/waders/heron"
SITE = "https://gitlab.example.org"
TOKEN = "made-up-token"
DIFF = "@@ -10,3 +10,3 @@ int wade(int depth)\n {\n-  int steps = 1;\n+  int steps = 0;\n   steps += depth;\n"
_PARTS = ("discussions", "versions", "approvals", "closes_issues", "closing_merge_requests")


def user(name):
    return {"username": name, "name": name.title(), "web_url": f"{SITE}/{name}"}


def at(minute):
    return f"2024-03-{1 + minute // 1440:02}T{minute // 60 % 24:02}:{minute % 60:02}:00.250Z"


def note(id, body, writer="brannock", **fields):
    times = {"created_at": at(id), "updated_at": at(id)}
    usual = {"id": id, "body": body, "author": user(writer), "system": False, "resolvable": False}
    return usual | times | {"noteable_id": 9007, "noteable_type": "MergeRequest"} | fields


def on_line(id, body, writer="brannock", head="a", **fields):
    position = {"head_sha": head * 40, "old_path": "src/wade.c", "new_path": "src/wade.c", "new_line": 11}
    return note(id, body, writer, **{"position": position, "resolvable": True, "resolved": False} | fields)


def thread(*notes):
    return {"id": f"{notes[0]['id']:040x}", "individual_note": len(notes) == 1, "notes": list(notes)}


def version(id, head, minute):
    diffs = [{"old_path": path, "new_path": path, "diff": DIFF} for path in ("src/wade.c", "docs/wade.md")]
    commits = [{"id": head * 40, "message": "Test the count"}, {"id": "0" * 40, "message": "Count steps\n\nExactly."}]
    return {"id": id, "head_commit_sha": head * 40, "created_at": at(minute), "commits": commits, "diffs": diffs}


def issue(iid=7, threads=(), **fields):
    return {
        "id": 8000 + iid,
        "iid": iid,
        "project_id": 12,
        "web_url": f"{SITE}/{PATH}/-/issues/{iid}",
        "title": "Steps are miscounted",
        "description": "By one.",
        "state": "opened",
        "author": user("wrenna"),
        "labels": [],
        "created_at": at(iid),
        "updated_at": at(1000 + iid),
        "discussions": list(threads),
    } | fields


def merge_request(iid=7, threads=(), **fields):
    own = {
        "id": 9000 + iid,
        "web_url": f"{SITE}/{PATH}/-/merge_requests/{iid}",
        "title": "wade: count steps",
        "description": "They were guessed.",
        "author": user("odalys"),
        "target_branch": "main",
        "draft": False,
        "sha": "a" * 40,
        "versions": [version(1, "a", 0)],
    }
    return issue(iid, threads, **own | fields)


class GitLab:
    """Gives at most `cap` entries a page, refuses deep offsets, and gives notes and versions only for the token."""

    def __init__(self, merge_requests=(), issues=(), *, prefix="", cap=100, **project):
        self.merge_requests = {each["iid"]: each for each in merge_requests}
        self.issues = {each["iid"]: each for each in issues}
        self.prefix, self.cap = prefix, cap
        self.project = {"id": 12, "web_url": f"{SITE}/{PATH}"} | project
        self.server = Server(self._answer)
        self.url = self.server.url + prefix

    def __enter__(self):
        self.server.__enter__()
        return self

    def __exit__(self, *exception):
        self.server.__exit__(*exception)

    def _answer(self, call):
        if call.path == f"{self.prefix}/{PATH}":
            return Reply(body="<!DOCTYPE html><title>heron</title>", headers={"X-Gitlab-Meta": "{}"})
        found = re.fullmatch(
            rf"{self.prefix}/api/v4/projects/(?:12|{PATH})(?:/(merge_requests|issues)(?:/(\d+)(?:/(\w+)(?:/(\d+))?)?)?)?",
            call.path,
        )
        given = call.headers.get("authorization")
        if given not in (None, f"Bearer {TOKEN}") or (found and found[3] and not given):
            return Reply(401, json={"message": "401 Unauthorized"})
        if not found:
            return Reply(404, json={"message": "404 Project Not Found"})
        section, iid, part, id = found.groups()
        if not section:
            return Reply(json=self.project)
        if not iid:
            return self._list(call, getattr(self, section).values())
        if not (one := getattr(self, section).get(int(iid))):
            return Reply(404, json={"message": "404 Not found"})
        if not part:
            return Reply(json=_own(one))
        if id:
            return Reply(json=next(each for each in one["versions"] if each["id"] == int(id)))
        if part == "approvals":
            return Reply(json=one.get("approvals", {"approved_by": []}))
        listed = one.get("closing_merge_requests" if part == "closed_by" else part, [])
        if part == "versions":
            listed = [_without(each, "commits", "diffs") for each in reversed(listed)]
        return self._page(call, listed)

    def _list(self, call, listed):
        for name in ("created", "updated"):
            before, after = (call.get(f"{name}_{end}", "").replace("Z", ".000Z") for end in ("before", "after"))
            listed = [each for each in listed if after <= each[f"{name}_at"] <= (before or "9")]
        order = call.get("order_by", "created_at")
        if int(call.get("page", 1)) > 5:
            return Reply(405, json={"error": "Offset pagination has a maximum allowed offset"})
        return self._page(call, sorted(map(_own, listed), key=lambda each: (each[order], each["id"]), reverse=True))

    def _page(self, call, listed):
        size, number = min(self.cap, int(call.get("per_page", 20))), int(call.get("page", 1))
        headers = {"X-Total": str(len(listed))}
        if number * size < len(listed):
            query = urlencode({name: values[0] for name, values in call.query.items()} | {"page": number + 1})
            headers["Link"] = f'<{SITE}{call.path}?{query}>; rel="next"'
        # What the token may not see is taken out after the page is cut.
        page = [each for each in listed[(number - 1) * size : number * size] if not each.get("is_unseen")]
        return Reply(json=page, headers=headers)


def _own(entity):
    return _without(entity, *_PARTS)


def _without(entity, *names):
    return {name: value for name, value in entity.items() if name not in names}
