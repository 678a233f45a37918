"""How each language starts a definition. Patterns are matched against one line, less its indent."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Language:
    # In both, the last group that matched is the name.
    function: re.Pattern[str]
    scope: re.Pattern[str]
    # Lines whose indent says nothing of their nesting: comments, labels, directives.
    floating: re.Pattern[str]
    joiner: str = "."
    # Whether a definition has no keyword, and so looks much like a call or a variable.
    by_shape: bool = False


def _language(function: str, scope: str, floating: str, joiner: str = ".", by_shape: bool = False) -> Language:
    return Language(
        function=re.compile(function),
        scope=re.compile(scope),
        floating=re.compile(floating),
        joiner=joiner,
        by_shape=by_shape,
    )


_NEVER = r"(?!)"
_SLASHES = r"//|/\*|\*(?: |/|$)"
_ANGLES = r"<(?:[^<>]|<(?:[^<>]|<[^<>]*+>)*+>)*+>"
_STATEMENT = (
    r"(?:if|else|for|while|do|switch|case|return|throw|new|delete|catch|try|goto|sizeof|using|typedef|co_\w+"
    r"|static_assert|assert|await|yield|synchronized(?= ?\())\b"
)
_ATTRIBUTE = r"(?:__attribute__ ?\(\((?:[^()]|\([^()]*+\))*+\)\)|__printf\([^()]*+\)|\[\[[^\]]*+\]\]|@\w++|\"C\")"
_C_NAME = rf"(?:\w++(?:{_ANGLES})?::)*+(?:operator ?(?:\(\)|[^(]++)|~?[A-Za-z_]\w*+)"
_C_TYPE_WORD = rf"(?:{_ATTRIBUTE}|(?!operator\b)(?:[\w:.]++|{_ANGLES}|\[\])++)[ \t*&]++"
_C_FUNCTION = (
    rf"(?!{_STATEMENT})(?:{_C_TYPE_WORD}(?!\())*+\*?({_C_NAME})(?:{_ANGLES})? ?\((?!\*)"
    r"|# ?define (\w++)(?:\(|.*\\$)"
)
_C_SCOPE = (
    rf"(?:template ?{_ANGLES} ?)?(?:(?:typedef|public|private|protected|static|final|abstract|sealed|internal) )*+"
    r"(?:class|struct|union|interface|record|enum(?: class)?) (?:[A-Z]++_[A-Z_]++ (?=\w)(?!final))?([\w:]*\w)"
    rf"(?:{_ANGLES})?(?: final)?\s*+(?:$|[{{:]|//|extends|implements)"
    # A table, such as the kernel's `static const struct file_operations fops = {`.
    r"|(?:static|const) [\w *]+?(\w++)(?:\[\w*+\])? = \{$"
)
_C_FLOATING = rf"{_SLASHES}|#(?! ?define \w++(?:\(|.*\\$))|\w++(?: slots)?:(?!:)\s*+(?:$|/)"

C = _language(_C_FUNCTION, _C_SCOPE, _C_FLOATING, "::", by_shape=True)
JAVA = _language(_C_FUNCTION, _C_SCOPE, _C_FLOATING, by_shape=True)
PYTHON = _language(r"(?:async )?c?p?def (\w++)", r"class (\w++)", r"#")
RUST = _language(
    r"(?:(?:pub(?:\([^)]*+\))?|default|const|async|unsafe|extern(?: \"\w++\")?) )*+(?:fn|macro_rules!) (\w++)",
    rf"(?:pub(?:\([^)]*+\))? )?(?:unsafe )?(?:(?:struct|enum|trait|union) |impl(?:{_ANGLES})? (?:.* for )?&?)"
    r"(?:\w++::)*+(\w++)",
    rf"{_SLASHES}|where$",
    "::",
)
GO = _language(r"func (?:\((?:\w++ )?\*?(?P<owner>\w++)[^)]*+\) )?(\w++)", r"type (\w++)", rf"{_SLASHES}|\w++:$")
JAVASCRIPT = _language(
    r"(?:(?:export|default|async) )*+function[* ]++([\w$]++)"
    r"|(?:(?:export|const|let|var|static|private|public|readonly) )*+([\w$.]++)(?:: [^=]++)? ?[=:] ?(?:async )?"
    r"(?:function\b|(?:\([^()]*+\)(?:: [^=]++)?|\w++) ?=>|\($)"
    rf"|(?!{_STATEMENT}|function\b)(?:(?:async|static|get|set|private|public|protected|override) )*+"
    rf"(#?[\w$]++)(?:{_ANGLES})? ?\([^()'\"`]*+\)(?:: [^{{]++)? ?\{{",
    r"(?:(?:export|default|abstract|declare) )*+(?:class|interface|enum) ([\w$]++)",
    _SLASHES,
)
LUA = _language(
    r"(?:local )?function ([\w.:]++)|(?:local )?([\w.]++) ?= ?function\b|\[['\"]([^'\"]++)['\"]\] ?= ?function\b",
    _NEVER,
    r"--",
)
LEAN = _language(
    r"(?:@\[[^\]]*+\] ?)?(?:(?:private|protected|noncomputable|nonrec|partial|unsafe|scoped|public) )*+"
    r"(?:theorem|lemma|def|abbrev|instance(?: \(priority[^)]*+\))?|structure|class|inductive|opaque|axiom)"
    r" ([^\s:({\[⦃]++)",
    _NEVER,
    r"--|\||(?:by|begin|termination_by|decreasing_by|deriving|where)\b",
)
TABLEGEN = _language(r"(?:defm?|class|multiclass) ([\w#]++)", _NEVER, rf"{_SLASHES}|#")
LLVM_IR = _language(r"(?:define|declare) [^@]*+@\"?([\w.$-]++)", _NEVER, r";|[\w.$-]++:")
MIR = _language(r"name: ++([\w.$-]++)|define [^@]*+@([\w.$-]++)", _NEVER, r"[;#]|(?!name:)[\w.]++:")
MLIR = _language(r"(?:\w++\.)?func (?:\w++ )*+@\"?([\w.$-]++)", _NEVER, r"//|\^")
SHELL = _language(r"function ([\w:.-]++)|([\w:.-]++) ?\(\)", _NEVER, r"#")
CMAKE = _language(r"(?i:function|macro) ?\( ?(\w++)", _NEVER, r"#")
# Kotlin, Swift, Scala, Ruby, Perl, PHP and Zig.
KEYWORDED = _language(
    r"(?:@?[a-z]\w*+ )*?(?:fun|func|def|sub|function|fn) (?:<[^>]*+> )?(?:self\.)?([\w.?!]++)",
    r"(?:@?[a-z]\w*+ )*?(?:class|struct|object|trait|interface|protocol|extension|enum|module) ([A-Z][\w:]*+)",
    rf"{_SLASHES}|#",
)

_ENDINGS = {
    C: "c h cc cpp cxx c++ hh hpp hxx inc inl ipp tcc def cu cuh cl hip m mm",
    JAVA: "java cs groovy dart",
    PYTHON: "py pyi pyx bzl",
    RUST: "rs",
    GO: "go",
    JAVASCRIPT: "js jsx mjs cjs ts tsx mts vue svelte",
    LUA: "lua",
    LEAN: "lean",
    TABLEGEN: "td",
    LLVM_IR: "ll",
    MIR: "mir",
    MLIR: "mlir ttir ttgir",
    SHELL: "sh bash zsh",
    CMAKE: "cmake",
    KEYWORDED: "kt kts swift scala rb pl pm php zig",
}
_BY_ENDING = {ending: language for language, endings in _ENDINGS.items() for ending in endings.split()}
# For a hunk that comes without a path: what each language alone would write.
_SIGNS = {
    LLVM_IR: r"(?:define|declare) [^@\n]*+@[\w\"]",
    MLIR: r"(?:\w++\.)?func (?:\w++ )*+@",
    MIR: r"(?:name|body): {2}",
    TABLEGEN: r"(?:defm? [\w#]++ ?[:;]|multiclass \w|class \w++ ?<(?:bits?|string|int|list|dag|\w++ \w++[,>=]))",
    PYTHON: r"(?:(?:async )?def \w++\(|class \w++(?:\([^\n]*+|:$))",
    RUST: r"(?:(?:pub(?:\(\w++\))? )?(?:async )?fn \w|impl[ <])",
    GO: r"func [\w(]",
    LUA: r"(?:local (?:function |\w++ = )|function \w++[.:]|[\w.]++ = function ?\([^\n{]*+$)",
    JAVASCRIPT: r"export (?:default|const|class|interface) |(?:export |async )*+function[ *]",
    LEAN: r"(?:@\[[^\]\n]*+\] )?(?:theorem|lemma) \S++ [(:{\[]",
    JAVA: r"(?:public|private|protected) \w",
}
_SIGN = re.compile(rf"\n[ \t]*+(?:{'|'.join(f'({sign})' for sign in _SIGNS.values())})", re.MULTILINE)


def of_path(path: str) -> Language | None:
    """A file's language; None for prose and data. One with no ending is taken for a C++ header, as libc++ has them."""
    name = path.rpartition("/")[2].removesuffix(".in")
    if name == "CMakeLists.txt":
        return CMAKE
    if "." in name:
        return _BY_ENDING.get(name.rpartition(".")[2].lower())
    return C if "include/" in path else None


def of_code(lines: list[str]) -> Language:
    sign = _SIGN.search("\n" + "\n".join(lines))
    return list(_SIGNS)[sign.lastindex - 1] if sign and sign.lastindex else C
