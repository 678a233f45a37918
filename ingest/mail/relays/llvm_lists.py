"""How LLVM's commit lists mark their mail."""

import re

from ingest.mail.mime import Mail

PULL_NUMBER = re.compile(r"\(PR #(\d{1,9})\)$")

_LIST = re.compile(
    r"(?:lists|reviews)\.llvm\.org"
    r"|\b(?:llvm|llvm-branch|cfe|lldb|mlir|flang|libc|libcxx|openmp|parallel_libs)-commits\b",
    re.IGNORECASE,
)
_TAG = re.compile(r"\[([\w-]++)\] ")
# The top-level folders that the robots put in front of a title.
_FOLDERS = frozenset({
    "llvm", "clang", "clang-tools-extra", "compiler-rt", "debuginfo-tests", "flang", "flang-rt", "libc",
    "libclc", "libcxx", "libcxxabi", "libunwind", "lld", "lldb", "mlir", "openmp", "parallel-libs", "polly",
    "pstl", "zorg",
})  # fmt: skip


def carried(mail: Mail) -> bool:
    """Whether the mail came through one of these lists."""
    fields = (mail.headers.get(name) for name in ("From", "List-Id", "To", "Cc", "Subject"))
    return any(_LIST.search(field) for field in fields)


def untagged(subject: str) -> tuple[str, list[str]]:
    """The subject without the list's tag and the folders' tags, and those folders."""
    folders: list[str] = []
    position = 0
    while tag := _TAG.match(subject, position):
        # A robot names each folder once: a second "[mlir]" belongs to the title.
        # It sorts them too, since 2024: a last tag that is out of order is the title's only one.
        is_last = not subject.startswith("[", tag.end())
        if tag[1] in _FOLDERS and tag[1] not in folders and not (is_last and folders and tag[1] < folders[-1]):
            folders.append(tag[1])
        elif not tag[1].endswith("-commits"):
            break
        position = tag.end()
    return subject[position:].strip(), folders
