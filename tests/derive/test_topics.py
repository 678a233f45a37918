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


def test_an_untagged_discussion_has_no_topic_until_similar_tagged_ones_agree(base):
    body = "The frame pointer is kept in every function. Leaf functions need no frame pointer."
    feed(base, pull(30, title="Omit the frame pointer in leaf functions", body=body))
    assert topics(base, 30) == {}
    examples = [pull(n, title=f"[Parser] Accept token {n}", body="The grammar allows it.") for n in range(1, 21)]
    examples += [pull(n, title="[CodeGen] Keep the frame pointer", body="Leaf functions lose it.") for n in (21, 22)]
    feed(base, *examples)
    assert topics(base, 30) == {"CodeGen": "inferred"}
    assert base.sql("SELECT topic FROM discussions WHERE key = ?", [key(30)]) == [{"topic": "CodeGen"}]
    assert base.show(key(30)).inferred_topics == ["CodeGen"]


def test_a_title_that_uses_one_of_the_projects_names_gets_it_as_a_topic(base):
    feed(
        base,
        pull(1, title="quibnet: Retry on a timeout"),
        pull(2, title="Close the socket in tern_quibnet_stop"),
        pull(3, title='Add module "quibnet" for remote builds', labels=["API"]),
        pull(4, title="Add zorblat support"),
        pull(5, title="Explain the flags in the README"),
        pull(6, title="Avoid a needless copy"),
    )
    assert [topics(base, number) for number in range(2, 7)] == [
        {"quibnet": "inferred"},
        {"API": "label", "quibnet": "inferred"},
        {"zorblat": "inferred"},
        {"docs": "inferred"},
        {},
    ]
    base.correct("topic", key(3), "Remote")
    assert topics(base, 3) == {"Remote": "corrected"}


def test_an_everyday_word_is_a_topic_only_where_people_tag_with_it(base):
    feed(base, pull(1, title="Shrink the cache"), pull(2, title="Move it", files=["cache/a.c"]))
    assert topics(base, 1) == {}
    feed(base, pull(3, title="cache: Lock it"), pull(4, title="cache: Free it"))
    assert topics(base, 1) == {"cache": "inferred"}


def test_a_title_shows_a_side_of_the_project_only_where_people_tag_with_it(base):
    feed(base, pull(1, title="It fails to compile on old systems"))
    assert topics(base, 1) == {}
    feed(base, pull(2, title="build: Drop a flag"), pull(3, title="build: Add a target"))
    assert topics(base, 1) == {"build": "inferred"}


def test_a_view_has_every_topic_of_a_discussion(base):
    says = ("ben", "NACK. This hides the real cost of the call.")
    feed(base, pull(1, says, title="cmake, build: Add zorblat support", state="closed", closed_by="ben"))
    assert base.sql("SELECT topic, topics, inferred_topics FROM dropped_proposals") == [
        {"topic": "cmake", "topics": '["cmake", "build"]', "inferred_topics": "[]"}
    ]


def test_an_issue_takes_the_topic_of_its_fix_for_as_long_as_that_has_it(base):
    feed(base, pull(1, title="It stops", body="At once.", kind="issue"))
    for day, (title, expected) in enumerate([("spill: Go on", {"spill": "inferred"}), ("Go on", {})], 3):
        feed(base, pull(2, title=title, body="Fixes #1", state="merged", updated_at=f"2024-02-0{day}T00:00:00Z"))
        assert topics(base, 1) == expected


def test_neither_a_former_subject_nor_half_a_name_is_a_topic(base):
    titles = [
        "Add plain_zorblat",
        "quuxd: Start late",
        "Fix the plain zorblat root",
        "Flags for all [Was: quuxd hangs]",
        "plain_zorblat: Start early",
    ]
    feed(base, *(pull(number, title=title, body="") for number, title in enumerate(titles, 1)))
    assert (list(topics(base, 3)), topics(base, 4)) == (["plain_zorblat"], {})
