"""LLVM's relay of GitHub pull requests: one mail an event, the login in the body, the name in From."""

import re

from msgspec.structs import replace

from ingest import diffs
from ingest.forges import llvm
from ingest.mail import format_patch
from ingest.mail.footers import without_footer
from ingest.mail.mime import Mail
from ingest.mail.relays import llvm_lists
from ingest.mail.relays.damage import repaired_diff
from ingest.mail.relays.parts import LOGIN, PULL_URL, PullName, code_of, comment_of, display_name, event, report, user
from ingest.records import Action, Discussion, Message, Revision

# The relay builds Reply-To from the patch. A line break there spills the rest of the header into the body.
_SPILLED_HEADER = re.compile(r"\s*+(?:[^\n]++\n){0,500}?In-Reply-To:\s++<llvm\.org/[^\n]*+\n\s*+")
_HEAD = re.compile(
    r"={16}\n(?P<inline>)"
    rf"|(?P<writer>{LOGIN}) (?:wrote|(?P<edit>edited a comment)): *+$"
    rf"|https://github\.com/(?P<app>apps/)?(?P<actor>{LOGIN})\s(?:"
    rf"(?P<verdict>commented:|(?:requested changes to|\w++) this pull request\.)|(?P<verb>\w++)\s{PULL_URL}:?)",
    re.MULTILINE,
)
_END_OF_HUNK = re.compile(rf"^-{{16}}\n++({LOGIN}) wrote: *+$", re.MULTILINE)
_FOOTER = re.compile(rf"^<?{PULL_URL}>? *+$", re.MULTILINE)
_SUMMARY = re.compile(r"<!--LLVM PR SUMMARY COMMENT-->|^ ?(?:@|at )llvm/pr-subscribers-", re.MULTILINE)
_TEAM = re.compile(r"llvm/pr-subscribers-([\w-]++)")
# A team is named for its label, with a hyphen for the colon.
_LABEL_GROUP = re.compile(r"^(backend|llvm|mlir|flang|lld|clang(?!-(?:format|tidy|tools-extra)))-")
_SUMMARY_AUTHOR = re.compile(rf"^Author: ([^\n]{{0,200}}?) ?\(({LOGIN})\)$", re.MULTILINE)
_SUMMARY_FILE = re.compile(
    r"^- \((?:modified|added|removed|renamed|copied|changed)\) ([^\n]{1,500}?) \([-+\d]*+\) *+$", re.MULTILINE
)
_ACTIONS: dict[str, Action] = {
    "approved this pull request.": "approved", "requested changes to this pull request.": "changes_requested",
    "updated": "pushed", "synchronize": "pushed", "edited": "edited", "closed": "closed", "merged": "merged",
    "dismissed": "dismissed",
    "reopened": "reopened", "ready_for_review": "ready", "converted_to_draft": "draft",
}  # fmt: skip


def parse(mail: Mail) -> Discussion | None:
    spilled = _SPILLED_HEADER.match(mail.text) if "<llvm.org/" in mail.text else None
    text = mail.text[spilled.end() :] if spilled else mail.text.lstrip()
    head = _HEAD.match(text)
    if not head or (head["writer"] and mail.subject.lower().startswith("re:")):
        return None
    rest = text[head.end() :]
    if head["verb"]:
        return _change(mail, head, without_footer(rest))
    footers = list(_FOOTER.finditer(rest))
    if footers and not without_footer(rest[footers[-1].end() :]).strip():
        pull, rest = PullName.of(footers[-1]), rest[: footers[-1].start()]
        # A person, too, may begin with "Ada wrote:" and end with a link.
        if mail.headers.get("Message-ID") and not mail.subject.endswith(f"(PR #{pull.number})"):
            return None
        return _comment(mail, pull.record(), head, rest)
    return _without_link(mail, head, without_footer(rest))


def _without_link(mail: Mail, head: re.Match[str], rest: str) -> Discussion | None:
    """A saved page may lack its last line. An archived mail that does is a person's reply."""
    number = llvm_lists.PULL_NUMBER.search(mail.subject)
    carried = llvm_lists.carried(mail)
    if mail.headers.get("Message-ID") or (head["writer"] and not (number or carried)):
        return None
    if number and carried:
        return _comment(mail, PullName(llvm.REPOSITORY, int(number[1])).record(), head, rest)
    record = Discussion(kind="pull_request", number=int(number[1]) if number else None)
    return _comment(mail, record, head, rest)


def _actor(head: re.Match[str]) -> str:
    return f"{head['actor']}[bot]" if head["app"] else head["actor"]


def _comment(mail: Mail, record: Discussion, head: re.Match[str], rest: str) -> Discussion | None:
    name = display_name(mail)
    if head["inline"] is not None:
        end = _END_OF_HUNK.search(rest)
        if not end or rest.startswith("Comment at: "):
            return None
        code = code_of(rest[: end.start()])
        message = comment_of(mail, "inline", user(end[1], name), rest[end.end() :], code=code)
    elif head["verdict"]:
        message = comment_of(mail, "review", user(_actor(head), name), rest, action=_ACTIONS.get(head["verdict"]))
    elif head["edit"]:
        # The mail does not say which comment: as a message it would be a second copy.
        message = event(mail, user(head["writer"], name), "edited", rest)
    else:
        message = comment_of(mail, "comment", user(head["writer"], name), rest)
        if message.author and message.author.is_bot and _SUMMARY.search(rest):
            return _summary(_report(record, mail, replace(message, remarks=())), rest)
    return _report(record, mail, message)


def _change(mail: Mail, head: re.Match[str], rest: str) -> Discussion:
    pull, author = PullName.of(head), user(_actor(head), display_name(mail))
    description, commits = format_patch.split(repaired_diff(rest))
    if head["verb"] in ("created", "opened"):
        body = "" if description.strip() == "None" else description
        message = comment_of(mail, "description", author, body, url=pull.url)
    else:
        message = event(mail, author, _ACTIONS.get(head["verb"]), head["verb"].replace("_", " "))
    message = replace(message, sha=commits[-1].sha) if commits else message
    pushed = (Revision(sha=commits[-1].sha, created_at=mail.date),) if commits else ()
    files = dict.fromkeys(path for commit in commits for path in diffs.paths(commit.diff or ""))
    return replace(_report(pull.record(), mail, message), commits=commits, files=tuple(files), revisions=pushed)


def _report(record: Discussion, mail: Mail, message: Message) -> Discussion:
    title, folders = llvm_lists.untagged(llvm_lists.PULL_NUMBER.sub("", mail.subject.removeprefix("Re: ")))
    # The folders are a coarse topic, for a title that names none. "llvm" stands for any other folder.
    labels = () if title.startswith("[") else tuple(sorted(set(folders) - {"llvm"}))
    return replace(report(record, mail, title, message), labels=labels)


def _summary(record: Discussion, text: str) -> Discussion:
    """The bot repeats the description and the patch. What is new is who wrote them, and for which teams."""
    head = text.partition("<details>")[0]
    author = _SUMMARY_AUTHOR.search(head)
    return replace(
        record,
        author=user(author[2], None if author[1] in ("", "None") else author[1]) if author else None,
        labels=tuple(dict.fromkeys(_LABEL_GROUP.sub(r"\1:", team) for team in _TEAM.findall(head))),
        files=tuple(dict.fromkeys(_SUMMARY_FILE.findall(text.rpartition(" Files Affected:")[2]))),
    )
