"""A stand-in for GitHub that runs GraphQL queries, and answers REST, from backups of pull requests."""

import re
from functools import cache, partial
from pathlib import Path
from urllib.parse import urlencode

import graphql
import pytest

from tests.forge import dumps
from tests.servers import Reply, Server

TOKEN = "made-up-token-4471"
SETTINGS = [
    "GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN",
    "GH_HOST", "GITHUB_SERVER_URL", "GITHUB_API_URL", "GITHUB_GRAPHQL_URL",
]  # fmt: skip
SCHEMA = graphql.build_schema(Path(__file__).with_name("github.graphql").read_text())
TIMELINE = {"closed": "ClosedEvent", "merged": "MergedEvent", "head_ref_force_pushed": "HeadRefForcePushedEvent"}


class Fault(Exception):
    """Makes one field null, with an entry in `errors`."""

    def __init__(self, message, type=None):
        super().__init__(message)
        self.type = type


class GitHub:
    def __init__(self):
        self.repository = dumps.REPOSITORY
        self.pulls = {}
        self.issues = {}
        self.files = {}
        self.resolved = set()
        # Given a query's text, a Reply to send instead of its answer.
        self.intercept = lambda query: None
        # Faults to raise, in turn, for (number, field); the field None is the whole pull request.
        self.faults = {}
        self.deepest_page = 300
        self.fetched = []
        self._threads = {}
        self.server = Server(self._answer)

    def add(self, *backups):
        self.pulls |= {each["pull"]["number"]: each for each in backups if "pull" in each}
        self.issues |= {each["issue"]["number"]: each for each in backups if "issue" in each}

    def _answer(self, call):
        if call.path.endswith("/graphql"):
            if call.headers.get("authorization") != f"Bearer {TOKEN}":
                return Reply(401, json={"message": "Bad credentials"})
            return self.intercept(call.json()["query"]) or self._query(**call.json())
        asked = re.fullmatch(rf"(?:/api/v3)?/repos/{self.repository}/(.*)", call.path)
        found = self._rest(asked[1], call) if asked else None
        if found is None:
            headers = {"X-GitHub-Enterprise-Version": "3.14.0"}
            return Reply(404, json={"message": "Not Found"}, headers=headers)
        return self._rest_page(found, call) if isinstance(found, list) else Reply(json=found)

    def _query(self, query, variables):
        root = {"repository": self._repository, "search": self._search}
        root["node"] = lambda info, id: self._threads[id]
        result = graphql.execute_sync(SCHEMA, _document(query), root, variable_values=variables)
        errors = []
        for error in result.errors or ():
            assert isinstance(error.original_error, Fault), error
            kind = error.original_error.type
            errors.append({"message": error.message, "path": error.path} | ({"type": kind} if kind else {}))
        return Reply(json={"data": result.data} | ({"errors": errors} if errors else {}))

    def _repository(self, info, owner, name):
        if f"{owner}/{name}" != self.repository:
            raise Fault("Could not resolve to a Repository", "NOT_FOUND")
        kinds = {"pullRequest": self.pulls, "issue": self.issues}
        ones = {name: partial(self._one, held) for name, held in kinds.items()}
        return ones | {f"{name}s": partial(self._index, held) for name, held in kinds.items()}

    def _search(self, info, query, **ignored):
        since = query.partition("updated:>=")[2]
        return {"issueCount": sum(each["pull"]["updated_at"] >= since for each in self.pulls.values())}

    def _index(self, held, info, first, orderBy, after=None):
        self._maybe_fail(None, info.field_name)
        assert first <= 100 and orderBy["direction"] == "DESC"
        # Like GitHub's, a cursor holds the values that the list is sorted by.
        field = orderBy["field"].lower()
        order = sorted((f"{self._head(n)[field]} {n:09}", n) for n in held)[::-1]
        rest = [(cursor, number) for cursor, number in order if after is None or cursor < after]
        edges = [{"cursor": cursor, "node": self._node(number)} for cursor, number in rest[:first]]
        info = {"hasNextPage": len(rest) > first, "endCursor": edges[-1]["cursor"] if edges else None}
        return {"totalCount": len(order), "pageInfo": info, "edges": edges}

    def _one(self, held, info, number):
        if number not in held:
            raise Fault("Could not resolve to a PullRequest", "NOT_FOUND")
        self._maybe_fail(number, None)
        if info.operation.name.value == "Details":
            self.fetched.append(number)
        return self._node(number)

    def _maybe_fail(self, number, field):
        if faults := self.faults.get((number, field)):
            raise faults.pop(0)

    def _head(self, number):
        backup = self.pulls.get(number) or self.issues[number]
        return backup.get("pull") or backup["issue"]

    def _node(self, number):
        head = self._head(number)
        lists = ["labels", "files", "commits", "comments", "reviews", "reviewThreads", "timelineItems"]
        return {field: partial(self._list, number, field) for field in [*lists, "closingIssuesReferences"]} | {
            "id": head.get("node_id", "made-up"),
            "repository": {"databaseId": head.get("base", {}).get("repo", {}).get("id")},
            "number": number,
            "title": head["title"],
            "state": "MERGED" if head.get("merged_at") else head["state"].upper(),
            "stateReason": (head.get("state_reason") or "").upper() or None,
            "isDraft": head.get("draft"),
            "closedAt": head.get("closed_at"),
            "mergedAt": head.get("merged_at"),
            "baseRefName": head.get("base", {}).get("ref"),
            "headRefOid": head.get("head", {}).get("sha"),
            "mergedBy": _actor(head.get("merged_by")),
            "mergeCommit": _commit(head.get("merged_at") and head.get("merge_commit_sha")),
            "duplicateOf": head.get("duplicate_of"),
        } | {name: value for name, value in _comment(head).items() if name != "state"}  # fmt: skip

    def _timeline(self, number):
        return [
            {"__typename": TIMELINE[each["event"]], "actor": _actor(each.get("actor")), "closer": each.get("closer")}
            | {"createdAt": each.get("created_at")}
            | dict.fromkeys(["commit", "afterCommit"], _commit(each.get("commit_id")))
            for each in self._events(number, *TIMELINE)
        ]

    def _events(self, number, *names):
        backup = self.pulls.get(number) or self.issues[number]
        return [each for each in backup["events"] if each["event"] in names]

    def _list(self, number, field, info, itemTypes=None, last=None, **paging):
        self._maybe_fail(number, field)
        commits = self._events(number, "committed")
        nodes = {
            "labels": lambda: self._head(number)["labels"],
            "files": lambda: [{"path": path} for path in self.files.get(number, ())],
            "commits": lambda: [{"commit": _commit(each["sha"], each)} for each in commits],
            "timelineItems": lambda: self._timeline(number),
            "closingIssuesReferences": lambda: self._head(number).get("closes", []),
            "comments": lambda: [_comment(each) for each in self._events(number, "commented")],
            "reviews": lambda: [_comment(each) for each in self._events(number, "reviewed")],
            "reviewThreads": lambda: self._review_threads(number),
        }
        return {"nodes": nodes[field]()[-last:]} if last else _page(nodes[field](), info, **paging)

    def _review_threads(self, number):
        threads, said = {}, {}
        for each in self.pulls[number]["comments"]:
            answered = each.get("in_reply_to_id")
            first = answered or each["id"]
            parent = answered and {"url": f"{each['html_url'].partition('#')[0]}#discussion_r{answered}"}
            said.setdefault(first, []).append(_comment(each) | {"replyTo": parent})
            thread = {"__typename": "PullRequestReviewThread", "id": f"T{first}", "path": each["path"]}
            thread |= {"line": each.get("line"), "originalLine": each.get("original_line")}
            thread |= {"isOutdated": not each.get("line"), "diffSide": each.get("side")}
            thread |= {
                "subjectType": each.get("subject_type"),
                "isResolved": first in self.resolved,
                "comments": partial(_page, said[first]),
            }
            threads.setdefault(thread["id"], thread)
        self._threads |= threads
        return list(threads.values())

    def _rest(self, path, call):
        if path in ("issues/comments", "pulls/comments"):
            lists = [self._rest(path.replace("/", f"/{number}/"), call) for number in self.pulls | self.issues]
            found = [each for listed in lists for each in listed or () if each["updated_at"] >= call.get("since")]
            return sorted(found, key=lambda each: each["updated_at"], reverse=call.get("direction") == "desc")
        kind, number, *part = path.split("/")
        if (number := int(number)) in self.issues and kind == "issues":
            return self._events(number, "commented") if part else self._head(number)
        if number not in self.pulls:
            return None
        commits, closings = self._events(number, "committed"), self._events(number, "closed")
        return {
            ("pulls",): self.pulls[number]["pull"],
            ("issues",): {"closed_by": closings[-1]["actor"] if closings else None},
            ("issues", "comments"): self._events(number, "commented"),
            ("pulls", "comments"): self.pulls[number]["comments"],
            ("pulls", "reviews"): self._events(number, "reviewed"),
            ("pulls", "commits"): [{"sha": each["sha"], "commit": each} for each in commits],
            ("pulls", "files"): [{"filename": path} for path in self.files.get(number, ())],
        }[kind, *part]

    def _rest_page(self, found, call):
        size, page = int(call.get("per_page", 30)), int(call.get("page", 1))
        if page > self.deepest_page:
            return Reply(422, json={"message": "Pagination is limited for this resource"})
        query = urlencode(call.query | {"page": page + 1}, doseq=True)
        link = {"Link": f'<{self.server.url}{call.path}?{query}>; rel="next"'}
        return Reply(json=found[(page - 1) * size : page * size], headers=link if page * size < len(found) else {})


@cache
def _document(query):
    document = graphql.parse(query)
    assert not graphql.validate(SCHEMA, document)
    return document


def _page(nodes, info, first, after=None):
    assert first <= 100
    end = int(after or 0) + first
    return {
        "nodes": nodes[end - first : end],
        "pageInfo": {"hasNextPage": end < len(nodes), "endCursor": str(end)},
    }


def _actor(user):
    if not user or user["login"] == "ghost":
        return None
    if user["type"] == "Bot":
        return {"__typename": "Bot", "login": user["login"].removesuffix("[bot]")}
    return {"__typename": "User", "login": user["login"], "name": user.get("name")}


def _commit(sha, event=None):
    event = event or {}
    return sha and {
        "oid": sha,
        "message": event.get("message"),
        "committedDate": event.get("committer", {}).get("date"),
    }


def _comment(said):
    return {
        "url": said["html_url"],
        "author": _actor(said.get("user")),
        "body": said.get("body") or "",
        "createdAt": said.get("created_at"),
        "updatedAt": said.get("updated_at"),
        "submittedAt": said.get("submitted_at"),
        "state": said.get("state"),
        "diffHunk": said.get("diff_hunk"),
        "authorAssociation": said.get("author_association"),
        "isMinimized": bool(said.get("minimized")),
        "minimizedReason": (said.get("minimized") or {}).get("reason"),
        "commit": _commit(said.get("commit_id")),
        "originalCommit": _commit(said.get("original_commit_id")),
    }


@pytest.fixture
def no_settings(monkeypatch, tmp_path):
    """No token, no server and no `gh` of whoever runs the tests."""
    for name in SETTINGS:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def github(no_settings, monkeypatch):
    """The stand-in, set as the server that `github:OWNER/REPO` means, with its token."""
    fake = GitHub()
    with fake.server:
        monkeypatch.setenv("GITHUB_API_URL", fake.server.url)
        monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
        yield fake
