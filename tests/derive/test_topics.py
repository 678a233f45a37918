import pytest

from kb.derive import topics as rules
from kb.errors import NotFound
from tests.derive.made_up import feed, key, pull, topics


def stated(title=None, labels=(), files=(), project="llvm/llvm-project"):
    return [each.spelling for each in rules.stated(title, labels, files, project)]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("[llvm] [WIP][AMDGPU][Scheduler] Score candidates", ["AMDGPU", "Scheduler"]),
        ("wallet: Lock first", ["wallet"]),
        ("rpc, test: Cover it", ["rpc", "test"]),
        ("io_uring/net: Retry", ["io_uring", "net"]),
        ("fix(lsp): Attach once", ["lsp"]),
        ("docs(lua_ls)!: Explain", ["lua_ls", "docs"]),
        ("[Merged by Bors] - feat (Algebra/Group) : Add a lemma", ["Algebra", "Group"]),
        ("refactor: net: Split it", ["net", "refactor"]),
        ('Revert "[X86] Fold loads"', ["X86"]),
        ("[0.18 backport] bip324: Rekey", ["bip324"]),
        ("release/19.x: [AMDGPU] Keep the lane mask", ["AMDGPU"]),
        ("[RFC][NFC][PATCH v3 2/7] Tidy", []),
        ("[tern-dev] [DO NOT MERGE] [TERN-1234] Try", []),
        ("Value::get is slow", []),
        ("How to do it: a guide", []),
        ("https://example.org is down", []),
        ("[" * 100_000, []),
    ],
    ids=lambda value: str(value)[:40],
)
def test_tags_and_prefixes(title, expected):
    assert stated(title) == expected


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("backend:AMDGPU", ["AMDGPU"]),
        ("clang:frontend", ["frontend", "clang"]),
        ("llvm:globalisel", ["globalisel"]),
        ("area/storage", ["storage"]),
        ("t-algebra", ["algebra"]),
        ("Build system", ["Build system"]),
        *((label, []) for label in ("Needs rebase", "awaiting-author", "size/XL", "good first issue", "bug")),
    ],
)
def test_labels(label, expected):
    assert stated(labels=[label]) == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["llvm/lib/Target/AMDGPU/Sched.cpp", "llvm/test/CodeGen/AMDGPU/sched.ll"], ["AMDGPU"]),
        (["clang/lib/Sema/Decl.cpp"], ["clang", "Sema"]),
        (["src/mempool.cpp", "src/mempool.h"], ["mempool"]),
        (["docs/intro.md"], ["docs"]),
        (["README.md"], []),
    ],
)
def test_paths(files, expected):
    assert stated(files=files) == expected


def test_narrowing_takes_any_spelling_of_a_tag_label_or_folder():
    assert rules.matches("[RISC-V] Fold", [], [], ["riscv"])
    assert rules.matches("Fold", ["backend:AMDGPU"], [], ["x86", "amdgpu"])
    assert rules.matches("Fold", [], ["lib/Target/AMDGPU/Fold.cpp"], ["backend:AMDGPU"])
    assert not rules.matches("[X86] Unlike AMDGPU", [], ["lib/X86/Fold.cpp"], ["AMDGPU"])


def test_spellings_fold_into_the_commonest_whichever_came_first(base):
    feed(base, pull(1, ("ben", "Why?"), title="riscv: Fold"))
    feed(base, pull(2, title="[RISC-V] Fold"), pull(3, title="[RISC-V] Fold"), pull(4, labels=["backend:RISCV"]))
    assert [topics(base, n) for n in (1, 2, 4)] == [{"RISC-V": "tag"}, {"RISC-V": "tag"}, {"RISC-V": "label"}]
    assert base.sql("SELECT topic, topics FROM reviews") == [{"topic": "RISC-V", "topics": '["RISC-V"]'}]
    assert rules.resolve(base.connection, "Risc v") == "RISC-V"
    with pytest.raises(NotFound, match="did you mean 'RISC-V'"):
        rules.resolve(base.connection, "riskv")


def test_an_untagged_discussion_takes_its_key_phrase_until_tagged_ones_like_it_arrive(base):
    body = "The frame pointer is kept in every function. Leaf functions need no frame pointer."
    feed(base, pull(30, title="Omit the frame pointer in leaf functions", body=body))
    assert topics(base, 30) == {"frame pointer": "inferred"}
    teachers = [pull(n, title=f"[Parser] Accept token {n}", body="The grammar allows it.") for n in range(1, 21)]
    teachers += [pull(n, title="[CodeGen] Keep the frame pointer", body="Leaf functions lose it.") for n in (21, 22)]
    feed(base, *teachers)
    assert topics(base, 30) == {"CodeGen": "inferred"}
    assert base.sql("SELECT topic FROM discussions WHERE key = ?", [key(30)]) == [{"topic": "CodeGen"}]
    with pytest.raises(NotFound):
        rules.resolve(base.connection, "frame pointer")
