"""A pull request from a GitHub backup, rendered as the mails that LLVM's two robots would have sent."""

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime
from email.header import Header
from email.utils import format_datetime

LIST_FOOTER = (
    f"{'_' * 47}\nllvm-commits mailing list\nllvm-commits@lists.llvm.org\n"
    "https://lists.llvm.org/cgi-bin/mailman/listinfo/llvm-commits\n"
)


@dataclass(frozen=True)
class Act:
    """`what` is description, comment, inline, a review's state in lower case, closed, merged or reopened."""

    what: str
    login: str
    time: str
    body: str = ""
    path: str = ""
    line: int = 1
    hunk: str = ""


def acts(backup):
    """All that the robots would mail. They send nothing for a review that has neither words nor verdict."""
    pull = backup["pull"]
    found = [_act("description", pull, pull["created_at"])]
    for event in backup["events"]:
        if event["event"] == "commented":
            found.append(_act("comment", event, event["created_at"]))
        elif event["event"] == "reviewed" and event.get("submitted_at"):
            state = event["state"].lower().replace("dismissed", "commented")
            if state != "commented" or (event.get("body") or "").strip():
                found.append(_act(state, event, event["submitted_at"]))
        elif event["event"] in ("closed", "merged", "reopened"):
            found.append(_act(event["event"], event, event["created_at"]))
    for comment in backup["comments"]:
        place = {"path": comment["path"], "line": comment.get("original_line") or 1}
        found.append(_act("inline", comment, comment["created_at"], hunk=comment["diff_hunk"], **place))
    return sorted(found, key=lambda act: (act.what != "description", act.time))


def _act(what, source, time, **place):
    login = (source.get("user") or source.get("actor") or {"login": "ghost"})["login"]
    return Act(what, login, time, (source.get("body") or "").replace("\r\n", "\n"), **place)


def mail(sender, subject, time, body, message_id=None, parent=None):
    """One entry of an mboxrd file."""
    when = datetime.fromisoformat(time)
    message_id = message_id or hashlib.sha1(f"{subject}{time}{body}".encode()).hexdigest() + "@example.org"
    fields = {
        "From": sender,
        "Date": format_datetime(when),
        "Subject": subject if subject.isascii() else Header(subject, "utf-8").encode(),
        "Message-ID": f"<{message_id}>",
        "In-Reply-To": parent and f"<{parent}>",
        "Content-Type": "text/plain; charset=utf-8",
    }
    head = "".join(f"{name}: {value}\n" for name, value in fields.items() if value)
    escaped = re.sub(r"^(>*From )", r">\1", body, flags=re.MULTILINE)
    return f"From robot@example.org {when.ctime()}\n{head}\n{escaped}\n{LIST_FOOTER}\n"


def github_relay(backup):
    pull = backup["pull"]
    url, first = pull["html_url"], f"llvm.org{pull['html_url'].removeprefix('https://github.com')}@github.com"
    subject = f"[llvm] {pull['title'].strip()} (PR #{pull['number']})"
    for act in acts(backup):
        sender = "None via llvm-commits <llvm-commits@lists.llvm.org>"
        if act.what == "merged":
            yield _commit_mail(pull, act, f"{pull['title'].strip()} (#{pull['number']})")
        elif act.what == "description":
            yield mail(sender, subject, act.time, _github_body(act, url), first)
        else:
            yield mail(sender, subject, act.time, _github_body(act, url), parent=first)


def _github_body(act, url):
    account = act.login if not act.login.endswith("[bot]") else f"apps/{act.login.removesuffix('[bot]')}"
    actor = f"https://github.com/{account}"
    return {
        "description": f"{actor} created {url}\n\n{act.body or None}\n\n",
        "comment": f"{act.login} wrote:\n\n{act.body}\n\n{url}",
        "inline": f"\n{'=' * 16}\n{act.hunk}\n{'-' * 16}\n{act.login} wrote:\n\n{act.body}\n\n{url}",
        "approved": f"{actor} approved this pull request.\n\n{act.body}\n\n{url}",
        "changes_requested": f"{actor} requested changes to this pull request.\n\n{act.body}\n\n{url}",
        "commented": f"{actor} commented:\n\n{act.body}\n\n{url}",
    }.get(act.what, f"{actor} {act.what} {url}")


def _commit_mail(pull, act, log):
    sha = pull["merge_commit_sha"] or "0" * 40
    url = f"{pull['html_url'].partition('/pull/')[0]}/commit/{sha}"
    body = (
        f"\nAuthor: {pull['user']['login']}\nDate: {act.time}\nNew Revision: {sha}\n\nURL: {url}\n"
        f"DIFF: {url}.diff\n\nLOG: {log}\n\nAdded: \n    \n\nModified: \n    \n\nRemoved: \n    \n"
    )
    return mail("via llvm-commits <llvm-commits@lists.llvm.org>", f"[llvm] {sha[:7]} - {log}", act.time, body)


def phabricator(backup):
    """Inline comments that one person wrote in a row share a mail, and each quotes the thread so far."""
    pull = backup["pull"]
    url = f"https://reviews.llvm.org/D{pull['number']}"
    subject = f"[PATCH] D{pull['number']}: {pull['title'].strip()}"
    threads = {}
    batches = []
    for act in acts(backup):
        last = batches[-1][-1] if batches else None
        if last and act.what == last.what == "inline" and act.login == last.login:
            batches[-1].append(act)
        elif act.what != "closed" or not pull.get("merged_at"):
            batches.append([act])
    for batch in batches:
        first = batch[0]
        words = "".join(_inline(act, threads) for act in batch) if first.what == "inline" else first.body
        body = (
            f"{_deeds(first, pull)}\n\n{words}\n\n\nRepository:\n  rG LLVM Github Monorepo\n\n"
            f"CHANGES SINCE LAST ACTION\n  {url}/new/\n\n{url}\n\n\n"
        )
        sender = f'"{first.login} via Phabricator via llvm-commits" <llvm-commits@lists.llvm.org>'
        yield mail(sender, subject, first.time, body)


def _deeds(act, pull):
    commented = f"\n{act.login} added a comment." if act.body.strip() else ""
    return {
        "description": f"{act.login} created this revision.\nHerald added a project: LLVM.",
        "inline": f"{act.login} added inline comments.",
        "approved": f"{act.login} accepted this revision.{commented}\nThis revision is now accepted and ready to land.",
        "changes_requested": f"{act.login} requested changes to this revision.{commented}\n"
        "This revision now requires changes to proceed.",
        "closed": f"{act.login} abandoned this revision.",
        "reopened": f"{act.login} reclaimed this revision.",
        "merged": "This revision was automatically updated to reflect the committed changes.\n"
        f"Closed by commit rG{(pull.get('merge_commit_sha') or '0' * 12)[:12]}: Title (authored by someone).",
    }.get(act.what, f"{act.login} added a comment.")


def _inline(act, threads):
    place = act.path, act.line, act.hunk
    earlier = threads.get(place, "")
    text = earlier + act.body.strip("\n")
    threads[place] = f"{act.login} wrote:\n" + "".join(f"> {line}\n" for line in text.split("\n"))
    code = "\n".join(act.hunk.split("\n")[1:][-3:])
    return f"\n{'=' * 16}\nComment at: {act.path}:{act.line}\n{code}\n{'-' * 16}\n{text}\n\n"
