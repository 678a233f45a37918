"""What only GitHub's REST API can do: answer without a token, and list comments by when they changed."""

from collections.abc import Callable

from ingest.forges.github import pulls
from ingest.forges.github.client.api import Api, Refused
from ingest.forges.snapshots import snapshot
from ingest.items import Item


def pull(api: Api, number: int) -> Item:
    """One pull request, laid out as python-github-backup does."""
    whole = api.get(f"pulls/{number}")
    # These hold whole repositories with their star counts, which would make every snapshot differ.
    whole.pop("head", None)
    if isinstance(whole.get("base"), dict):
        whole["base"].pop("repo", None)
    whole["comment_regular_data"] = list(api.pages(f"issues/{number}/comments"))
    whole["comment_data"] = list(api.pages(f"pulls/{number}/comments"))
    whole["review_data"] = list(api.pages(f"pulls/{number}/reviews"))
    whole["commit_data"] = list(api.pages(f"pulls/{number}/commits"))
    whole["files"] = [{"filename": each.get("filename")} for each in api.pages(f"pulls/{number}/files")]
    if whole.get("state") == "closed" and not whole.get("merged_at"):
        whole["closed_by"] = api.get(f"issues/{number}").get("closed_by")
    return snapshot("github-rest", whole, api.target.location(number))


def edited(api: Api, since: str, notify: Callable[[str], None]) -> tuple[set[int], str]:
    """The pull requests with a comment edited after `since`, and the time up to which that is known."""
    numbers: set[int] = set()
    until = since
    try:
        for path in ("issues/comments", "pulls/comments"):
            for comment in api.pages(path, since=since, sort="updated", direction="desc"):
                changed = str(comment.get("updated_at") or "")
                until = max(until, changed)
                where = pulls.address([str(comment.get("html_url"))])
                if where and changed > since and changed != comment.get("created_at"):
                    numbers.add(where.number)
    except Refused as error:
        notify(f"edited comments may be missed until the next sync: {error}")
        return numbers, since
    return numbers, until
