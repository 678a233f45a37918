"""Syntax colours for one line of code.

Lines are lexed one by one: a hunk may begin inside a string or a comment, and a short line bounds
the time that any lexer can take.
"""

from functools import cache, lru_cache

from markupsafe import Markup, escape
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String

LONGEST_LINE = 200

# Pygments' own look-up by file name searches every installed package for plugins, on each call.
_SPELLINGS = {
    "bash": "sh bash shell zsh",
    "c": "c",
    "cmake": "cmake",
    "cpp": "cpp c++ cc cxx h hh hpp cu cuh hip inc td",
    "csharp": "cs csharp",
    "go": "go",
    "haskell": "hs haskell",
    "java": "java",
    "javascript": "js jsx mjs javascript json",
    "kotlin": "kt kotlin",
    "lean": "lean",
    "llvm": "ll llvm mir",
    "lua": "lua",
    "php": "php",
    "python": "py pyi python bzl",
    "ruby": "rb ruby",
    "rust": "rs rust",
    "scala": "scala",
    "sql": "sql",
    "swift": "swift",
    "toml": "toml",
    "typescript": "ts tsx typescript",
    "yaml": "yml yaml",
}
_LANGUAGES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_STYLES = (
    (Comment.Preproc, "keyword"),
    (Comment.PreprocFile, "literal"),
    (Comment, "comment"),
    (Keyword, "keyword"),
    (String, "literal"),
    (Number, "literal"),
    (Name.Function, "name"),
    (Name.Class, "name"),
)
CLASSES = frozenset(style for _, style in _STYLES)


def language_of(name: str | None) -> str | None:
    """The language that a path or a code fence's label names, if it is one that we colour."""
    return _LANGUAGES.get((name or "").rpartition(".")[2].lower())


def highlight(line: str, language: str | None) -> Markup:
    if language is None or len(line) > LONGEST_LINE:
        return escape(line)
    return _lexed(line, language)


@lru_cache(maxsize=8192)
def _lexed(line: str, language: str) -> Markup:
    if line.lstrip()[:2] in ("*", "* ", "*/", "/*"):
        return _span(line, "comment")
    tokens = _lexer(language).get_tokens_unprocessed(line + "\n")
    return Markup("").join(_span(text.replace("\n", ""), _style(kind)) for _, kind, text in tokens)


def _span(text: str, style: str | None) -> Markup:
    return Markup(f'<span class="{style}">{escape(text)}</span>') if style and text else escape(text)


@cache
def _style(kind: tuple[str, ...]) -> str | None:
    return next((style for parent, style in _STYLES if kind[: len(parent)] == parent), None)


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language)
