"""The discussions that a text names, by number or by URL."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

_URL = r"https?://[^\s<>\"'`()\[\]{}|]++"
_NAME = r"[\w.-]{1,100}+"
_MENTION = re.compile(
    rf"(?P<url>{_URL})"
    rf"|(?:(?<![\w/.&#-])(?:(?P<repository>{_NAME}/{_NAME})|PR)?+|(?<=\d/))"
    r"#(?P<number>[1-9]\d{0,8}+)(?![\w-]|\.\d)"
    r"|(?<![\w/.#-])(?P<revision>D[1-9]\d{3,6}+)(?![\w-])",
    re.ASCII,
)
_HINTED = re.compile(r"(?:#\d|://|D\d{4})\S*+", re.ASCII)
# Stack frames, assembly and colours are full of numbers that name nothing.
_CODE = re.compile(r"^[ \t]*+```(?:.*+\n)+?[ \t]*+```|^[ \t]*+#\d++ ++0x|`[^`\n]*+`", re.MULTILINE)
_ORDINAL = re.compile(
    r"\b(?:patch|point|item|option|step|case|comment|note|frame|line|cpu|question|approach) $", re.IGNORECASE
)

_HOST_AND_PATH = re.compile(r"https?://(?:www\.)?+([\w.:-]++)(/[^?#]*+)", re.IGNORECASE)
_PULL = re.compile(rf"/({_NAME}/{_NAME})/(pull|issues)/(\d{{1,9}})(?:[/.]|$)", re.ASCII)
_API_PULL = re.compile(rf"(?:/api/v3)?/repos/({_NAME}/{_NAME})/(?:pulls|issues)/(\d{{1,9}})(?:/|$)", re.ASCII)
_REVISION = re.compile(r"/(D\d{1,9})(?:/|$)", re.ASCII)
_TOPIC = re.compile(r"(?:/[\w-]++)??/t/(?:[^/]++/)??(\d{1,12})(?:/\d++|\.json)?/?$", re.ASCII)
_PIPERMAIL = re.compile(r"/pipermail/[^/]++/[^/]++/\d++\.html$")
_MESSAGE_ID = re.compile(r"/(?:[^/@]++/){0,2}([^/@]++@[^/@]++)")
_INBOX_HOSTS = ("lore.", "lkml.kernel.", "inbox.", "public-inbox.", "patch.msgid.", "msgid.", "yhbt.")
_PROJECT_OF_PULL = re.compile(r"([^#@]+/[^#@]+)#\d+")
_HOST_OF_REVISION = re.compile(r"([^/@]+)/D\d+")
_REPOSITORY = re.compile(rf"(?:[\w.:-]++/)?{_NAME}/{_NAME}")

# LLVM's lists, forum and repository all write a bare `D53417` for a revision on one server.
_LLVM = re.compile(r"llvm|^(?:cfe|lldb|libcxx|libc|flang|mlir|openmp|clangd)-(?:dev|commits)$", re.IGNORECASE)
_LLVM_REVIEWS = "reviews.llvm.org"
_LLVM_REPOSITORY = "llvm/llvm-project"
# That repository's pull requests began after number 60,000; on its lists a small number is an ordinal.
_LLVM_DIGITS = 5


def find(text: str, key: str | None, project: str | None) -> list[str]:
    """What `text` names, once each and in order, apart from its own discussion `key`.

    Each is a key or a Message-ID; for a pipermail page, whose URL holds neither, it is the URL.
    """
    if not _HINTED.search(text):
        return []
    found = dict.fromkeys(_targets(text, key or "", project or ""))
    return [target for target in found if target and target != key]


def key_of_url(url: str) -> str | None:
    """The key of the discussion at `url`, or the Message-ID of the archived mail there."""
    if not (parts := _HOST_AND_PATH.match(url)):
        return None
    host, path = parts[1].lower(), parts[2]
    if match := _API_PULL.match(path):
        return _pull_key(host.removeprefix("api."), match[1], match[2])
    if (match := _PULL.match(path)) and (match[2] == "pull" or "github" in host):
        return _pull_key(host, match[1], match[3])
    if match := _REVISION.match(path):
        return f"{_LLVM_REVIEWS if host.endswith('llvm-reviews.chandlerc.com') else host}/{match[1]}"
    if match := _TOPIC.match(path):
        return f"{host}/t/{int(match[1])}"
    if _PIPERMAIL.search(path):
        return f"https://{host}{path}"
    if host.startswith(_INBOX_HOSTS) and (match := _MESSAGE_ID.match(path.replace("%40", "@"))):
        return unquote(match[1]).strip("<>")
    return None


def _pull_key(host: str, repository: str, number: str) -> str:
    return f"{'' if host == 'github.com' else host + '/'}{repository}#{int(number)}"


def _targets(text: str, key: str, project: str) -> Iterator[str | None]:
    pull = _PROJECT_OF_PULL.fullmatch(key)
    home = pull[1] if pull else project if _REPOSITORY.fullmatch(project) else None
    prose = _CODE.sub(lambda code: " ".join(["", *re.findall(_URL, code[0]), ""]), text)
    for match in _mentions(prose):
        if match["url"]:
            yield key_of_url(match["url"].rstrip(".,;:!?*_"))
        elif match["revision"]:
            yield _revision_key(match["revision"], key, project)
        elif match["repository"]:
            host = home.split("/")[0] if home and home.count("/") == 2 else "github.com"
            yield _pull_key(host, match["repository"], match["number"])
        elif _ORDINAL.search(prose, max(0, match.start() - 10), match.start()):
            continue
        elif home:
            yield f"{home}#{match['number']}"
        elif _LLVM.search(project) and len(match["number"]) >= _LLVM_DIGITS:
            yield f"{_LLVM_REPOSITORY}#{match['number']}"


def _mentions(prose: str) -> Iterator[re.Match[str]]:
    """The full pattern is slow, so it is tried only on the words that have a hint of one."""
    end = 0
    while hint := _HINTED.search(prose, end):
        start = max(prose.rfind(" ", end, hint.start()), prose.rfind("\n", end, hint.start()), end)
        end = hint.end()
        yield from _MENTION.finditer(prose, start, end)


def _revision_key(revision: str, key: str, project: str) -> str | None:
    if own := _HOST_OF_REVISION.fullmatch(key):
        return f"{own[1]}/{revision}"
    return f"{_LLVM_REVIEWS}/{revision}" if _LLVM.search(project) else None
