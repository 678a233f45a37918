"""LLVM's lists, forum and repository all write bare numbers for the reviews on two servers."""

import re

REVIEWS = "reviews.llvm.org"
REPOSITORY = "llvm/llvm-project"
# That repository's pull requests began after number 60,000; on its lists a small number is an ordinal.
PULL_DIGITS = 5

_PROJECT = re.compile(r"llvm|^(?:cfe|lldb|libcxx|libc|flang|mlir|openmp|clangd)-(?:dev|commits)$", re.IGNORECASE)


def includes(project: str) -> bool:
    """Whether the project is one of LLVM's."""
    return _PROJECT.search(project) is not None
