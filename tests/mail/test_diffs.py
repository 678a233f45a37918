import pytest

from ingest import diffs
from ingest.records import Code
from tests.mail.samples import DIFF

HUNK = DIFF[DIFF.index("@@") :].rstrip("\n")
OTHER = "--- a/old.sql\n+++ /dev/null\n@@ -1,2 +0,0 @@\n--- a comment\n-select 1;\n"


def test_hunks_end_where_their_counts_say():
    first, second = diffs.hunks(f"{OTHER}{DIFF}-- \n2.43.0\n")
    assert (first.path, first.text) == ("old.sql", OTHER[OTHER.index("@@") : -1])
    assert second == diffs.Hunk(path="src/ring.c", old_path="src/ring.c", old_start=40, new_start=40, text=HUNK)


@pytest.mark.parametrize(
    ("diff", "paths"),
    [
        (DIFF + OTHER + DIFF, ["src/ring.c", "old.sql"]),
        (DIFF.replace("\n", "\r\n"), ["src/ring.c"]),
        ("diff --git a/my file b/my file\nold mode 100644\n", ["my file"]),
        ('diff --git "a/\\303\\244.c" "b/\\303\\244.c"\nnew file mode 100644\n', ["ä.c"]),
        ("diff --git src/a.c src/a.c\n--- src/a.c\n+++ src/a.c\n@@ -1 +1 @@\n-a\n+b\n", ["src/a.c"]),
        ("--- a.c.orig 2020-06-01 12:00:00\n+++ a.c 2020-06-01 12:00:01\n@@ -1 +1 @@\n-a\n+b\n", ["a.c"]),
        ("No diff.", []),
    ],
)
def test_paths(diff, paths):
    assert diffs.paths(diff) == paths


@pytest.mark.parametrize(
    ("hunk", "line"),
    [
        ("@@ -10,3 +20,3 @@\n a\n-b\n+c\n", 21),
        ("@@ -10,3 +20,3 @@\n a\n+c\n-b\n\\ No newline at end of file", 11),
        ("@@ -10,3 +20,3 @@", None),
        ("+a", None),
    ],
)
def test_last_line(hunk, line):
    assert diffs.last_line(hunk) == line


def test_a_patch_id_follows_only_the_change():
    moved = DIFF.replace("-40,7 +40,9", "-90,7 +95,9").replace("int slot", "long slot").replace("\t", "    ")
    assert diffs.patch_id(DIFF + OTHER) == diffs.patch_id(OTHER + moved)
    assert diffs.patch_id(DIFF) != diffs.patch_id(DIFF.replace("EBUSY", "EAGAIN"))
    assert diffs.patch_id("No diff.") is None


def test_a_trimmed_quote_is_found_in_its_patch():
    quote = "+        return -EBUSY;\n\n+    slot = ring->tail++ & ring->mask;"
    assert diffs.Locator([OTHER, DIFF]).locate(quote) == Code(path="src/ring.c", line=45, function="ring_push")


def test_what_is_in_doubt_is_not_located():
    quote = "+\t\treturn -EBUSY;"
    assert diffs.Locator([DIFF]).locate(" }") == Code()
    assert diffs.Locator([DIFF, DIFF.replace("ring.c", "queue.c")]).locate(quote) == Code()
    moved = diffs.Locator([DIFF, DIFF.replace("+40", "+50")])
    assert moved.locate(quote) == Code(path="src/ring.c", function="ring_push")


# The path, git's heading, the added lines, and the definition in which they end.
DEFINITIONS = [
    ("a.c", "int push(void)", "\tlock();\nout:\n#ifdef X\n\tunlock();", "push"),
    ("a.c", "int push(void)", "}\n\nstatic struct ring *\nring_new(int size,\n\t int flags)\n{\n\tint a;", "ring_new"),
    ("a.c", "int push(void)", "\tfor_each_item(ring, item) {\n\t\tfree(item);", "push"),
    ("a.c", "int push(void)", "\treturn 0;\n}", "push"),
    ("a.c", "int push(void)", "}\n\n/*\n * Rings.", None),
    ("a.c", "int push(void)", "}\n\nint count = 0;", None),
    ("a.c", "out:", "\treturn 0;", None),
    ("a.c", "", "SYSCALL_DEFINE1(ring_enter, int, fd)\n{\n\tint a;", "ring_enter"),
    ("a.h", "struct ring {", "\tint mask;", "ring"),
    ("a.h", "", "#define WRAP(x) \\\n\t((x) & 7)", "WRAP"),
    ("a.cpp", "void Stage::run() {", "  done();\n}\n\nvoid Stage::undo(const Info &I,", "Stage::undo"),
    ("a.cpp", "void f() {", "}\nclass Lane {\npublic:\n  Lane() {}\n\n  void put(int V) {\n    if (V) {", "Lane::put"),
    ("a.cpp", "class Lanes : public Base {", "  ~Lanes() {\n    flush();", "Lanes::~Lanes"),
    ("a.cpp", "void Stage::run() {", "  SmallVector<int, 4> Ops(First,\n      Last);", "Stage::run"),
    ("a.cpp", "", "std::map<int, Foo *> Ring<T>::operator()(int A) const {\n  go();", "Ring::operator()"),
    ("a.cpp", "namespace tern {", "TEST_F(RingTest, Wraps) {\n  go();", "RingTest.Wraps"),
    ("a.py", "class Ring(Base):", "    async def push(\n        self,\n    ):\n# off\n        go()", "Ring.push"),
    ("a.py", "def pop(self):", "    def push(self):\n        go()", "push"),
    ("a.rs", "impl<T: Copy> Push for Ring<T> {", "    pub(crate) fn push(&mut self) {\n        go();", "Ring::push"),
    ("a.go", "func (r *Ring) Push(item int) error {", "\treturn nil", "Ring.Push"),
    ("A.java", "public class Ring {", "    public List<T> drain(int n) throws E {\n        go();", "Ring.drain"),
    ("a.ts", "export class Ring {", "  async push(item: T): Promise<void> {\n    if (a) {\n      go();", "Ring.push"),
    ("a.js", "", "export const push = async (item) => {\n  go();", "push"),
    ("a.lua", "return {", "  root_dir = function(name)\n    return name", "root_dir"),
    ("a.lua", "function M.find(name)", "  return name\nend", "M.find"),
    ("A.lean", "", "@[simp] theorem Ring.push_len (r : Ring) :\n    r.len = 1 := by\n  simp", "Ring.push_len"),
    ("A.td", "let Predicates = [HasRing] in {", "  def RING_PUSH : Inst<\n    (outs)>;", "RING_PUSH"),
    ("a.ll", "", "define i32 @ring.push(i32 %a) {\n; CHECK: ret\nentry:\n  ret i32 %a", "ring.push"),
    ("a.mlir", "module {", "  tt.func public @dot(%a: f32) {\n    scf.for %i {\n      tt.return", "dot"),
    ("a.mir", "", "name:            spill\nbody:             |\n  bb.0:\n    RET", "spill"),
    ("a.sh", "", "build_all() {\n  make", "build_all"),
    ("a.rb", "class Ring", "  def full?\n    true", "Ring.full?"),
    ("README.md", "Call push(item) first", "  and then pop.", None),
]  # fmt: skip


def added(heading, code):
    return f"@@ -1,9 +1,9 @@ {heading}\n+" + code.replace("\n", "\n+")


@pytest.mark.parametrize(("path", "heading", "code", "name"), DEFINITIONS)
def test_the_definition_at_a_hunks_end(path, heading, code, name):
    assert diffs.function_at_end(added(heading, code), path) == name


@pytest.mark.parametrize(("path", "heading", "code", "name"), DEFINITIONS[:-3])
def test_without_a_path_the_language_is_told_from_the_code(path, heading, code, name):
    assert diffs.function_at_end(added(heading, code)) == name


@pytest.mark.parametrize(("last", "name"), [("-\tgo();", "before"), ("+\tgo();", "after")])
def test_the_last_line_decides_which_side_is_read(last, name):
    assert diffs.function_at_end(f"@@ -1,3 +1,3 @@\n-int before(void)\n+int after(void)\n {{\n{last}") == name
