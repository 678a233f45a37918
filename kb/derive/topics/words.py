"""Which spellings mean one topic, and which words name no topic at all."""

import re
import unicodedata
from functools import lru_cache

from kb.text import memo, terms

LONGEST_TOPIC = 40

_NOT_LETTERS = re.compile(r"[^\w+#]|_")
_SAME = {
    "documentation": "doc", "testing": "test", "testsuite": "test", "unittest": "test", "selftest": "test",
    "refactoring": "refactor", "buildsystem": "build", "logging": "log", "benchmark": "bench",
    "performance": "perf", "fuzzing": "fuzz", "fuzzer": "fuzz", "dependency": "dep", "utility": "util",
    "networking": "net", "network": "net", "configuration": "config", "continuousintegration": "ci",
}  # fmt: skip


@memo.by_word
def slugify(spelling: str) -> str:
    """The slug that all spellings of a topic share: `RISC-V` and `riscv`, `Tests` and `testing`."""
    word = unicodedata.normalize("NFKC", spelling).casefold().replace(" ", "")
    word = word if word.isalnum() else _NOT_LETTERS.sub("", word)
    # After a number, an "s" names another model.
    word = word if word[-2:-1].isdigit() else terms.singular(word)
    return _SAME.get(word, word)


def slugs(text: str) -> frozenset[str]:
    """The slugs of a list of words."""
    return frozenset(map(slugify, text.split()))


# They tell how far a change has come, or what sort of mail it is, and not what it is about.
_WORKFLOW = slugs("""
    wip rfc rfr rft rfe patch patchset resend repost nfc nfci draft poc dnm nomerge dontmerge donotmerge raw
    re fw fwd aw was pr git pull gitpull vote result discuss discussion ann announce announcement proposal
    question help urgent important psa fyi ot offtopic external ext spam solved resolved update ping reminder
    fix fixed fixup bugfix hotfix bug feat feature enhancement improvement chore style nit typo minor trivial
    easy small cleanup misc other general revert reland reapply recommit rebase rebased backport cherrypick
    followup moveonly scripteddiff breaking experimental experiment preview demo tmp temp todo note idea
    next stable master main trunk branch upstream autosel report regression warning error info issue jira
    github merged merge approved accepted rejected closed open stale inactive abandoned duplicate invalid
    wontfix blocked blocking blocker delegated integrated sponsor ready lgtm review reviewed triaged untriaged
    brainstorming subject re-land new add remove change skip only part step take attempt try alternative
    first second final take2 pending hold postponed deferred superseded reverted hacktoberfest uncategorized
""")
_WORKFLOW_PHRASE = re.compile(
    r"(?:^|[\W_])(?:needs?|awaiting|waiting|wanted|blocked|ready|do[\W_]?not|don'?t|good[\W_]first|"
    r"up[\W_]for|merge|merged|conflicts?|failed|failing|passed|review|contributor|cla|priority|on[\W_]hold|"
    r"in[\W_]progress|meeting|skip|backports?|cherry[\W_]pick(?:ed)?|break(?:ing|age)?|please|not[\W_]for|requested|required)(?:$|[\W_])",
    re.I,
)
# Versions, branches, part numbers, tickets and commits. Numbered standards are topics.
_NUMBERED = re.compile(
    r"(?:(?:patch|rfc|for|stable|release|linux|rc|part|step|take|pr|gh|bug)?[-_ #/]?v?\d[\d.x/n]*"
    r"(?:[-a-z]{0,3}\d*(?:/[\dn]+)?|-final)"
    r"|[dp]\d+|(?![bekfs]l?ip|[pj]ep)[a-z][a-z0-9]+-\d{3,}|(?=[a-f]*\d)[0-9a-f]{7,40})",
    re.I,
)
_BRANCH = re.compile(r"for[-_].*|.*[-_](?:next|stable|final)", re.I)
_LIST_ENDING = re.compile(
    r"[-_ ](?:dev|devel|developers?|commits?|users?|list|discuss|announce|patches|project|bugs)$", re.I
)
# Topics that say what sort of work it is. Any other makes a better main topic.
SORTS_OF_WORK = slugs("refactor tweak/refactor tweak perf")


@memo.by_word
def is_workflow(spelling: str) -> bool:
    """Whether this tag or label is about the handling of a change and not its matter."""
    return bool(
        slugify(spelling) in _WORKFLOW
        or _WORKFLOW_PHRASE.search(spelling)
        or _NUMBERED.fullmatch(spelling)
        or _BRANCH.fullmatch(spelling)
    )


@memo.by_word
def is_topic(spelling: str) -> bool:
    """Whether this can be a topic anywhere: it is no workflow word and no list's name."""
    return (
        1 < len(spelling) <= LONGEST_TOPIC
        and any(map(str.isalpha, spelling))
        and not is_workflow(spelling)
        and "@" not in spelling
        and not _LIST_ENDING.search(spelling)
    )


@lru_cache(maxsize=1_000)
def own_names(project: str | None) -> frozenset[str]:
    """The slugs by which a project or list names itself: `llvm` in `llvm/llvm-project` and `llvm-dev`."""
    if not project:
        return frozenset()
    name = project.rpartition("/")[2]
    local, _, host = name.partition("@")
    first = re.split(r"[-_. ]", local)[0]
    names = {name, local, first, first.rstrip("0123456789"), _LIST_ENDING.sub("", local), host.partition(".")[0]}
    names.add(f"lib{local}")
    return frozenset(slugify(each) for each in names if len(each) > 2)
