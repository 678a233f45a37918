"""Diffs and reviewed pull requests, made to order."""

from tests.made_up import at, comment, pull

DAY = 24 * 60
GROW = """\
 \tif (ring->count < ring->capacity)
 \t\treturn 0;
+\twanted = ring->capacity * GROWTH_FACTOR + spare_slots;
+\tslots = reallocate_slots(ring->slots, wanted * sizeof(*slots));"""
POINT = "This product overflows once the capacity passes two billion, and then we write past the end of the block."


def hunk(body=GROW, function="int ring_grow(struct ring *ring)", line=40):
    rows = body.split("\n")
    old, new = (sum(not row.startswith(sign) for row in rows) for sign in "+-")
    return f"@@ -{line},{old} +{line},{new} @@ {function}\n{body}"


def diff(body=GROW, path="src/ring.c", **place):
    return f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n{hunk(body, **place)}\n"


def inline(identifier, text=POINT, login="bokoro", path="src/ring.c", code=None, **fields):
    return comment(identifier, login, text, path=path, diff_hunk=code or hunk(), **fields)


def reviewed(number, title, reviewer, day=0, path=None, author="aquill", **fields):
    """A pull request that one person commented on, inline if there is a `path`."""
    place = {"path": path, "diff_hunk": hunk()} if path else {}
    remark = comment(number, reviewer, "I read it and have a question.", day * DAY + 60, number, **place)
    opened = {"created_at": at(day * DAY), "user": {"login": author, "type": "User"}, "body": ""}
    return pull([remark], number, day * DAY + 90, title=title, **opened | fields)


def merged(minute=400, sha="f" * 40):
    return {"state": "closed", "merged_at": at(minute), "closed_at": at(minute), "merge_commit_sha": sha}
