"""Made-up discussions to search."""

import json
import random

HUNK = "@@ -10,3 +10,4 @@\n void PreRARematStage::rollback(int slot) {\n+  restore_live_range(slot);"
WORDS = (
    "cache lock buffer parser socket timer queue thread index header branch linker packet cursor shader "
    "kernel driver router signal module vector stream widget kitten walrus tulip anvil comet"
)


def said(id, body, author="noor", day="2024-03-02", **more):
    return {"id": id, "body": body, "author": author, "created_at": f"{day}T10:00:00Z", **more}


def discussion(number, title, body, *messages, project="example/wren", day="2024-03-01", **more):
    return {
        "reviewkb": 1,
        "key": f"{project}#{number}",
        "project": project,
        "number": number,
        "title": title,
        "body": body,
        "author": "otto",
        "created_at": f"{day}T09:00:00Z",
        "messages": messages,
        **more,
    }


def ingest(base, *discussions, embed=True):
    file = base.path.with_name(f"input-{len(list(base.path.parent.glob('input-*')))}.jsonl")
    file.write_text("\n".join(map(json.dumps, discussions)), encoding="utf-8")
    report = base.ingest(file, embed=embed)
    assert report.failures == []
    return report


def ids(hits):
    """The ids that the messages were given; a description has its discussion's number."""
    return [hit.ref.rpartition("#")[2] for hit in hits]


SMALL = [
    discussion(
        1,
        "[Scheduler] Undo sinking when occupancy drops",
        "Sinking can make register pressure worse, so we take it back.",
        said("remat", "Is the old slot still valid here?", path="lib/sched/Stage.cpp", line=11, hunk=HUNK),
        said("done", "Done.", "otto", "2024-03-03", parent="remat"),
        said("mutex", "The mutex is held across the whole walk, which is sluggish.", "pia", "2024-04-05"),
        said("bot", "Coverage report: register pressure tests ran.", {"login": "cover[bot]", "bot": True}),
        state="merged",
    ),
    discussion(
        2,
        "[Parser] Accept trailing commas",
        "Lists may now end with a comma.",
        said("quoted", "> What about nested tuples?\n\nThose were always allowed.", "pia", "2023-01-10"),
        said("symbols", "In C++ we don't call A::b from llvm-cm; try -Wall or --enable-fast.", day="2023-01-11"),
        said("chinese", "这里有内存泄漏的问题", day="2023-01-12"),
        said("accents", "Le café est fermé, привет мир.", day="2023-01-13"),
        said("order", "The pressure register is a different thing.", day="2023-01-14"),
        project="example/finch",
        day="2023-01-09",
        state="closed",
    ),
]


def crowd(discussions=40, each=15, seed=1):
    """Many random messages over few words, so that every query has many matches."""
    rng = random.Random(seed)

    def words(count):
        return " ".join(rng.sample(WORDS.split(), count))

    def message(id):
        day = f"202{rng.randrange(4)}-0{rng.randrange(1, 10)}-1{rng.randrange(10)}"
        code = {"path": f"src/{words(1)[0]}.c", "line": id + 1, "hunk": HUNK} if id % 3 == 0 else {}
        return said(f"m{id}", words(6), rng.choice(["noor", "pia", "quill", "otto"]), day, **code)

    return [
        discussion(
            100 + number,
            f"[{rng.choice(['Net', 'Disk', 'Sound'])}] {words(3)}",
            words(5),
            *map(message, range(number * each, (number + 1) * each)),
            project=rng.choice(["example/wren", "example/finch"]),
            state=rng.choice(["merged", "open", "closed"]),
            labels=[rng.choice(["Windows", "Linux"])],
        )
        for number in range(discussions)
    ]
