"""What only GitHub's REST API can do: answer without a token, and list comments by when they changed."""

from collections.abc import Iterator

from ingest.forges.github import pulls
from ingest.forges.github.client.api import EXTRAS_LEFT_OUT, Api, Denied, Json, Missing
from ingest.forges.snapshots import snapshot
from ingest.items import Item


def one(api: Api, number: int) -> Item:
    """The pull request or the issue with this number, laid out as python-github-backup does."""
    try:
        whole = _with_lists(api, number, api.get(f"pulls/{number}"))
    except Missing:
        whole = api.get(f"issues/{number}") | {"comment_data": list(api.pages(f"issues/{number}/comments"))}
    return snapshot("github-rest", whole, api.target.location(number))


def shows_repository(api: Api) -> bool:
    try:
        next(api.pages("issues/comments", per_page="1"), None)
    except Denied:
        return False
    return True


def _with_lists(api: Api, number: int, whole: Json) -> Json:
    # These hold whole repositories with their star counts, which would make every snapshot differ.
    for branch in (whole.get("head"), whole.get("base")):
        if isinstance(branch, dict) and isinstance(branch.get("repo"), dict):
            branch["repo"] = {"id": branch["repo"].get("id")}
    whole["comment_regular_data"] = list(api.pages(f"issues/{number}/comments"))
    whole["comment_data"] = list(api.pages(f"pulls/{number}/comments"))
    whole["review_data"] = list(api.pages(f"pulls/{number}/reviews"))
    try:
        whole["commit_data"] = list(api.pages(f"pulls/{number}/commits"))
    except Denied:
        api.notify(EXTRAS_LEFT_OUT)
    whole["files"] = [{"filename": each.get("filename")} for each in api.pages(f"pulls/{number}/files")]
    if whole.get("state") == "closed" and not whole.get("merged_at"):
        whole["closed_by"] = api.get(f"issues/{number}").get("closed_by")
    return whole


def edited(api: Api, since: str, *, of_issues: bool) -> tuple[set[int], str]:
    """The pull requests, or the issues, with a comment edited after `since`, and the time up to which that is known."""
    numbers: set[int] = set()
    until = since
    try:
        for path in ("issues/comments",) if of_issues else ("issues/comments", "pulls/comments"):
            for comment in _changed_comments(api, path, since):
                changed = str(comment.get("updated_at") or "")
                until = max(until, changed)
                where = pulls.address([str(comment.get("html_url"))])
                is_edited = changed > since and changed != comment.get("created_at")
                if is_edited and where and (where.kind == "issue") == of_issues:
                    numbers.add(where.number)
    except Denied as error:
        api.notify(f"edited comments may be missed until the next sync: {error}")
        return numbers, since
    return numbers, until


def _changed_comments(api: Api, path: str, since: str) -> Iterator[Json]:
    """Yield the comments changed since a time.

    Oldest first, so that where GitHub refuses a deep page the list can start again from the last comment.
    """
    while True:
        reached = since
        try:
            for comment in api.pages(path, since=since, sort="updated", direction="asc"):
                reached = max(reached, str(comment.get("updated_at") or ""))
                yield comment
            return
        except Denied:
            if reached == since:
                raise
            since = reached
