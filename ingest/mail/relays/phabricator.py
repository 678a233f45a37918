"""Phabricator's mail about a revision: what was done, a comment, and any number of inline comments."""

import re
from dataclasses import dataclass
from textwrap import dedent

from msgspec.structs import replace

from ingest import diffs
from ingest.forges import llvm
from ingest.forges.phabricator import revision_key
from ingest.mail import patches
from ingest.mail.footers import without_footer
from ingest.mail.mime import Mail
from ingest.mail.relays import llvm_lists, phabricator_inlines
from ingest.mail.relays.damage import repaired_diff
from ingest.mail.relays.parts import LOGIN, comment_of, display_name, event, is_robot, report, user
from ingest.records import Action, Commit, Discussion, Message, Person

SUBJECT = re.compile(r"(?:^|\] ?|(?i:re): )D(\d{1,9}): ")
REVISION_URL = r"https?://(?P<host>[\w.:-]++)/D(?P<number>\d{1,9})\b"

_DONE = re.compile(
    rf"(?P<login>{LOGIN}) (?P<deed>(?:added|removed|updated|edited|changed|set|marked|created|accepted"
    r"|requested|abandoned|reclaimed|reopened|closed|commandeered|resigned|planned|retitled|published"
    r"|subscribed|unsubscribed|foisted|completed|failed|awarded|returned) [^\n]*+)"
    r"|This revision (?:is now|now requires|was) [^\n]*+|Closed by commit [^\n]*+"
)
_SURELY_DONE = re.compile(
    r"this revision|added a comment\.|inline comments?|reviewers?:|subscribers?:|^Closed by commit r",
    re.IGNORECASE,
)
_ACTIONS: tuple[tuple[str, Action], ...] = (
    ("accepted this revision", "approved"),
    ("requested changes to this revision", "changes_requested"),
    ("abandoned this revision", "abandoned"),
    # Only a revision that has landed is closed; one that has not is abandoned.
    ("closed this revision", "merged"),
    ("reopened this revision", "reopened"),
    ("reclaimed this revision", "reopened"),
    ("added a reverting change", "reverted"),
    ("updated this revision to Diff", "pushed"),
)
_LANDED = re.compile(
    r"^(?:Closed by commit (?:r[A-Z]++|R\d++:)(?P<commit>[0-9a-f]++)"
    r"|This revision was (?:automatically updated to reflect the committed|landed))",
    re.MULTILINE,
)
_LINK = re.compile(rf"^ *+{REVISION_URL}(?:/new/)? *+$", re.MULTILINE)
_FOOTER = re.compile(
    r"^(?:(?:Repository|Projects?):\n  \S|Changed prior to commit:$"
    r"|(?:CHANGES SINCE LAST (?:ACTION|DIFF|UPDATE)|CHANGE SINCE LAST DIFF|CHANGED PRIOR TO COMMIT|REPOSITORY"
    r"|REVISION DETAIL|BRANCH|ARCANIST PROJECT|COMMIT|AFFECTED FILES)$)",
    re.MULTILINE,
)
_FOOTER_LINE = re.compile(r"(?: .*|https?://\S++|[A-Z ]++|[A-Z][a-z ]++:)?")
_FILES = re.compile(r"^(?:Files:|AFFECTED FILES)\n((?:  \S[^\n]*+\n?)++)", re.MULTILINE)
_STOCK_SENDER = re.compile(rf'"?({LOGIN}) \(([^()]++)\)')
_HEADING = re.compile(r"^(?:REVISION SUMMARY|TEST PLAN)\n", re.MULTILINE)
_REMARKUP_QUOTE = re.compile(rf"^In D\d++#\d++(?: <[^<>\n]*+>)?,\s++(?:@|at )?{LOGIN} wrote:\n++", re.MULTILINE)


@dataclass(frozen=True)
class Transactions:
    """The lines that open the mail, one for each thing done."""

    lines: tuple[str, ...]
    login: str | None
    actions: tuple[Action, ...]
    created: bool


def revision(host: str, number: int) -> Discussion:
    key = revision_key(host, number)
    host = key.partition("/")[0]
    return Discussion(
        kind="revision",
        key=key,
        project=llvm.REPOSITORY if host == llvm.REVIEWS else host,
        number=number,
        url=f"https://{host}/D{number}",
    )


def parse(mail: Mail) -> Discussion | None:
    text = mail.text.lstrip("\n")
    first = _DONE.match(text)
    if not (_is_stamped(mail) or (first and _SURELY_DONE.search(text, 0, 500))):
        return None
    text = without_footer(text)
    number = SUBJECT.search(mail.subject)
    links = [link for link in _LINK.finditer(text) if not number or link["number"] == number[1]]
    if links:
        record = revision(links[-1]["host"], int(links[-1]["number"]))
    elif number and llvm_lists.carried(mail):
        record = revision(llvm.REVIEWS, int(number[1]))
    elif first and not mail.headers.get("Message-ID") and _SURELY_DONE.search(first[0]) and "." in first[0][-2:]:
        record = Discussion(kind="revision", number=int(number[1]) if number else None)
    else:
        return None
    end = links[-1].start() if links else len(text)
    footer = _FOOTER.search(text, _end_of_prose(text[:end]), end) or _FOOTER.search(text, 0, end)
    transactions, words = _transactions(text[: footer.start() if footer else end])
    title = mail.subject[number.end() :] if number else mail.subject.rpartition("[PATCH] ")[2]
    record = report(record, mail, title.strip(), *_messages(mail, record.url, transactions, words))
    if any(line.startswith(f"{transactions.login} commandeered this revision") for line in transactions.lines):
        record = replace(record, author=record.messages[0].author)
    return _with_changes(record, mail, transactions, text[end:])


def _end_of_prose(text: str) -> int:
    """Where the last line ends that cannot be part of the footer. A comment may hold "Repository:" too."""
    end = len(text)
    for line in reversed(text.split("\n")):
        if not _FOOTER_LINE.fullmatch(line):
            break
        end -= len(line) + 1
    return max(end, 0)


def _is_stamped(mail: Mail) -> bool:
    if "phabricator" in mail.headers.get("From").lower() or mail.headers.get("X-Phabricator-To"):
        return True
    # Before 2014 a mail came in its writer's name, and had no line that says what was done.
    early = "\nhttp://llvm-reviews.chandlerc.com/D" in mail.text and "wrote:\n" not in mail.text[:300]
    return early or mail.text.lstrip("\n").startswith("=" * 16 + "\nComment at:")


def _transactions(text: str) -> tuple[Transactions, str]:
    """What was done, and the text that follows."""
    done: list[re.Match[str]] = []
    position = 0
    while found := _DONE.match(text, position):
        done.append(found)
        position = found.end() + 1
    people = [found for found in done if found["login"] and not is_robot(found["login"])]
    own = people or [found for found in done if found["login"]]
    actions = [action for found in own for words, action in _ACTIONS if found["deed"].startswith(words)]
    if _LANDED.search(text, 0, position):
        actions.append("merged")
    transactions = Transactions(
        lines=tuple(found[0] for found in done),
        login=own[0]["login"] if own else None,
        actions=tuple(dict.fromkeys(actions)),
        created=any(found["deed"].startswith("created this revision") for found in own),
    )
    return transactions, text[position:]


def _messages(mail: Mail, url: str | None, transactions: Transactions, words: str) -> list[Message]:
    # A stock installation writes From as "login (Full Name)".
    stock = _STOCK_SENDER.match(mail.headers.get("From"))
    name = stock[2] if stock and stock[1] == transactions.login else display_name(mail)
    author = user(transactions.login, name) if transactions.login else Person(name=name) if name else None
    comment, inlines = phabricator_inlines.split(words)
    comment = _REMARKUP_QUOTE.sub("", _unindented(comment))
    verdict = next((action for action in transactions.actions if action in ("approved", "changes_requested")), None)
    messages = []
    if transactions.created:
        messages.append(comment_of(mail, "description", author, comment, url=url))
    elif verdict or comment.strip():
        messages.append(comment_of(mail, "review" if verdict else "comment", author, comment, action=verdict))
    messages += [comment_of(mail, "inline", author, body, code=code) for code, body in inlines]
    summary = "\n".join(transactions.lines)
    messages += [event(mail, author, action, summary) for action in transactions.actions if action != verdict]
    return messages or [event(mail, author, None, summary)]


def _unindented(comment: str) -> str:
    """A comment without the indent that Phabricator adds outside LLVM, which Markdown would take for code."""
    return "\n\n".join(dedent(section).strip("\n") for section in _HEADING.split(comment)).strip("\n")


def _with_changes(record: Discussion, mail: Mail, transactions: Transactions, tail: str) -> Discussion:
    """The record with the files, the diff and the commit that the mail shows."""
    diff = patches.extract(f"\n{repaired_diff(tail)}\n")[1] or "".join(mail.patches)
    listed = _FILES.search(tail)
    files = [line.strip() for line in listed[1].splitlines()] if listed else diffs.paths(diff)
    landed = [found["commit"] for found in _LANDED.finditer("\n".join(transactions.lines)) if found["commit"]]
    commit = next((f"r{name}" if name.isdigit() and len(name) < 12 else name for name in landed), None)
    commits = (Commit(sha=commit, subject=record.title, diff=diff),) if diff else ()
    return replace(record, files=tuple(dict.fromkeys(files)), commits=commits, merge_commit=commit)
