"""Mail that announces a commit, from git or Subversion. It tells a merged change from an abandoned one."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from ingest import diffs
from ingest.forges import building, llvm
from ingest.mail import addresses, lists, patches
from ingest.mail.footers import without_footer
from ingest.mail.mime import Mail
from ingest.mail.relays import phabricator
from ingest.mail.relays.damage import repaired_diff
from ingest.mail.relays.parts import PULL_URL, PullName, display_name, event, report, user
from ingest.records import Commit, Discussion, Message, Person, Remark

_LLVM_OR_SVN = re.compile(
    r"\s*+Author: (?P<author>[^\n]*+)\nDate: [^\n]*+\nNew Revision: (?P<sha>[0-9a-f]{1,64})\n"
    r"\s*+(?:URL: (?P<url>\S++)\n)?(?:DIFF: \S++\n)?\s*+(?:LOG: ?|Log:\n)"
)
_END_OF_LOG = re.compile(r"\n\n(?:Added|Modified|Removed): ?\n|\n#{80}\n")
# LLVM's git hook puts a line break before every "diff" and a space after it, even in "different".
_BROKEN_DIFF = re.compile(r"\ndiff(?! ++--git a/)(?: |(?=\n))|(?<=[-+ ])\ndiff ")
_LISTED = re.compile(r"^    (\S[^\n]*+)", re.MULTILINE)
_SVN_NOTE = re.compile(r" {2,8}\((?:with props|props changed|contents, props changed)\)$")
_TRUNK = re.compile(r"^([\w-]++)/trunk/")
# Apache's two git hooks: until 2018 the log came before the commit's fields, and since then after them.
_APACHE_OLD = re.compile(
    r"\nProject: \S++\nCommit: (?P<url>\S++)\nTree: \S++\nDiff: \S++\n\nBranch: refs/heads/(?P<branch>\S++)\n"
    r"Commit: (?P<sha>[0-9a-f]{40})\nParents: [^\n]*+\nAuthor: (?P<author>[^\n]*+)\n"
)
_APACHE_BRANCHES = re.compile(r"\s*+Repository: \S++\nUpdated Branches:\n(?:  [^\n]*+\n)*+")
_APACHE_NEW = re.compile(
    r"\s*+This is an automated email from the ASF dual-hosted git repository\.\s++\S++ pushed a commit to "
    r"branch (?P<branch>\S++)\nin repository \S*?/repos/asf/(?P<repo>[\w.-]+?)\.git\n(?:[^\n]*+\n){0,12}?"
    r"commit (?P<sha>[0-9a-f]{40})\n(?:Merge: [^\n]*+\n)?Author: (?P<author>[^\n]*+)\nAuthorDate: [^\n]*+\n\n"
    r"(?P<log>(?: {4}[^\n]*+\n|\n)*+)"
)
_GITHUB_COMMIT = re.compile(r"https://github\.com/([\w.-]++/[\w.-]++)/commit/")
_SQUASHED = re.compile(r" \(#(\d{1,9})\)$|^Merge pull request #(\d{1,9}) ")
_PULL_TRAILER = re.compile(rf"^Pull Request: ++{PULL_URL}", re.MULTILINE)
_REVISION_TRAILER = re.compile(rf"^ *+Differential Revision:\s*+{phabricator.REVISION_URL}", re.I | re.M)
_MAIN_BRANCHES = (None, "main", "master", "trunk", "develop")


@dataclass(frozen=True, kw_only=True)
class AnnouncedCommit:
    """A commit as its mail shows it."""

    commit: Commit
    author: Person | None
    files: tuple[str, ...]
    url: str | None = None
    repo: str | None = None
    branch: str | None = None


def parse(mail: Mail) -> Discussion | None:
    landed = _llvm_or_svn(mail) or _apache(mail)
    if not landed or mail.subject.lower().startswith("re:"):
        return None
    commit = landed.commit
    reviewed = _reviewed_in(mail, landed)
    if not reviewed:
        return _by_itself(mail, landed)
    name = display_name(mail)
    merge = event(mail, Person(name=name) if name else None, "merged", commit.subject or "")
    title = None if (commit.subject or "").startswith("Merge ") else _SQUASHED.sub("", commit.subject or "")
    record = report(reviewed, mail, title, replace(merge, url=landed.url, commit=commit, sha=commit.sha))
    return replace(record, merge_commit=commit.sha, files=landed.files)


def _commit(sha: str, log: str, diff: str) -> Commit:
    return replace(building.commit(sha, log), diff=diff or None)


def _diff(text: str) -> str:
    return patches.extract(f"\n{repaired_diff(text)}\n")[1]


def _llvm_or_svn(mail: Mail) -> AnnouncedCommit | None:
    head = _LLVM_OR_SVN.match(mail.text)
    if not head:
        return None
    rest = without_footer(mail.text[head.end() :])
    if len(head["sha"]) >= 40:
        rest = _BROKEN_DIFF.sub("diff", rest).replace("\ndiff  --git ", "\ndiff --git ")
    end = _END_OF_LOG.search(rest)
    log, changes = (rest[: end.start()], rest[end.start() :]) if end else (rest, "")
    listing = re.split(r"\n(?:#{80}|(?:Added|Modified|Removed|Copied|Propchange): \S)", changes, maxsplit=1)[0]
    listed = [_SVN_NOTE.sub("", path.strip()) for path in _LISTED.findall(listing)]
    diff, author = _diff(changes), head["author"].strip()
    if len(head["sha"]) >= 40:
        repo = _GITHUB_COMMIT.match(head["url"] or "")
        return AnnouncedCommit(
            commit=_commit(head["sha"], log, diff),
            author=Person(name=author) if author else None,
            files=tuple(listed or diffs.paths(diff)),
            url=head["url"],
            repo=repo[1] if repo else None,
        )
    return AnnouncedCommit(
        commit=_commit(f"r{head['sha']}", log, diff),
        author=user(author) if author else None,
        files=tuple(_TRUNK.sub(r"\1/", path) for path in listed if not path.endswith("/")),
        url=head["url"],
        repo=llvm.REPOSITORY if "llvm.org/viewvc/" in (head["url"] or "") else None,
    )


def _apache(mail: Mail) -> AnnouncedCommit | None:
    if head := _APACHE_NEW.match(mail.text):
        log, url, repo = head["log"].replace("\n    ", "\n"), None, head["repo"]
    elif "git commit: " in mail.subject and (head := _APACHE_OLD.search(mail.text)):
        branches = _APACHE_BRANCHES.match(mail.text)
        log, url = mail.text[branches.end() if branches else 0 : head.start()], head["url"]
        repo = url.partition("/repos/asf/")[2].partition("/")[0]
    else:
        return None
    diff = _diff(without_footer(mail.text[head.end() :]))
    return AnnouncedCommit(
        commit=_commit(head["sha"], log, diff),
        author=addresses.person(head["author"]),
        files=tuple(diffs.paths(diff)),
        url=url,
        repo=f"apache/{repo}" if repo else None,
        branch=head["branch"],
    )


def _on_a_branch(mail: Mail, landed: AnnouncedCommit) -> bool:
    fields = (mail.subject, mail.headers.get("From"), mail.headers.get("List-Id"))
    return landed.branch not in _MAIN_BRANCHES or any("llvm-branch-commits" in field for field in fields)


def _reviewed_in(mail: Mail, landed: AnnouncedCommit) -> Discussion | None:
    """The pull request or revision that this commit lands. A backport or a revert only repeats its name."""
    subject, text = landed.commit.subject or "", landed.commit.text or ""
    if _on_a_branch(mail, landed) or "(cherry picked from commit " in text:
        return None
    if (squashed := _SQUASHED.search(subject)) and landed.repo:
        return PullName(landed.repo, int(squashed[1] or squashed[2])).record()
    if subject.lower().startswith("revert"):
        return None
    if links := list(_PULL_TRAILER.finditer(text)):
        return PullName.of(links[-1]).record()
    if revisions := list(_REVISION_TRAILER.finditer(text)):
        return phabricator.revision(revisions[-1]["host"], int(revisions[-1]["number"]))
    return None


def _by_itself(mail: Mail, landed: AnnouncedCommit) -> Discussion:
    commit = landed.commit
    log = "\n\n".join(filter(None, [commit.subject, commit.text]))
    message = Message(
        kind="mail",
        author=landed.author,
        created_at=mail.date,
        url=landed.url,
        subject=mail.subject or None,
        body=log,
        remarks=(Remark(text=log),) if log else (),
        commit=commit,
    )
    return Discussion(
        kind="patch",
        project=landed.repo or lists.name(mail),
        title=commit.subject or mail.subject or None,
        url=landed.url,
        author=landed.author,
        created_at=mail.date,
        updated_at=mail.date,
        state="merged",
        closed_at=mail.date,
        base_branch=landed.branch,
        merge_commit=commit.sha,
        files=landed.files,
        messages=(message,),
    )
