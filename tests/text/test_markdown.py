import pytest

from ingest.records import Code
from ingest.text import markdown


def pairs(body):
    return [(remark.quote, remark.text) for remark in markdown.remarks(body)]


CASES = {
    "plain": ("Looks fine.\r\n\r\nOne nit.\r\n", [(None, "Looks fine.\n\nOne nit.")]),
    "nothing": (" \n", []),
    "each answer has its quote": (
        "Thanks.\n\n> Why a list?\n> It is slow.\n\nOrder matters.\n\n> And tests?\n\nAdded.",
        [(None, "Thanks."), ("Why a list?\nIt is slow.", "Order matters."), ("And tests?", "Added.")],
    ),
    "an answer straight under its quote": ("> ACK 1a2b\nNot from me.", [("ACK 1a2b", "Not from me.")]),
    "quotes apart are one": ("> One.\n\n> Two.\n\nBoth done.", [("One.\n\nTwo.", "Both done.")]),
    "a quote in a quote": (">> Why?\n> Speed.\n\nMeasured?", [("> Why?\nSpeed.", "Measured?")]),
    "only a quote": ("> LGTM", []),
    "words that introduce a quote": ("It prints:\n> no such file", [("no such file", "It prints:")]),
    "a name above the quote": ("@odalys\n> Why?\n\nSpeed.", [("Why?", "@odalys\nSpeed.")]),
    "a comparison is no quote": (">= 3 is enough", [(None, ">= 3 is enough")]),
    "an alert is the writer's": ("> [!WARNING]\n> Breaks old files.", [(None, "Breaks old files.")]),
    "code holds no quotes or comments": (
        "Run:\n```sh\n> make\n<!-- x -->\n```\nThen look.",
        [(None, "Run:\n```sh\n> make\n<!-- x -->\n```\nThen look.")],
    ),
    "a suggestion": ("```suggestion\r\n  long steps;\r\n```", [(None, "```suggestion\n  long steps;\n```")]),
    "tildes": ("~~~c\nint a;\n~~~", [(None, "```c\nint a;\n```")]),
    "a fence never closed": ("See\n```\nint a;", [(None, "See\n```\nint a;\n```")]),
    "a fence closed on its last line": ("```\na();```\n> Why?\nNo.", [(None, "```\na();\n```"), ("Why?", "No.")]),
    "a fence in a longer fence": ("````\n```\n> a\n```\n````", [(None, "````\n```\n> a\n```\n````")]),
    "three backticks on one line": ("```a()``` fails\n> Why?\nNo.", [(None, "```a()``` fails"), ("Why?", "No.")]),
    "indented code": ("Try\n\n    a();\n\n    b();\n\nNow.", [(None, "Try\n\n```\n    a();\n\n    b();\n```\n\nNow.")]),
    "a list's second paragraph": ("- One\n\n    More of it.", [(None, "- One\n\n    More of it.")]),
    "comments": ("<!-- Say\n> what\nchanged -->\nFaster <!-- why? -->now.", [(None, "Faster now.")]),
    "a comment in a code span": ("Write `<!-- a -->` there.", [(None, "Write `<!-- a -->` there.")]),
    "a comment never closed": ("The <!-- is stray.\nKept.", [(None, "The <!-- is stray.\nKept.")]),
    "a reply by mail": (
        "Agreed.\n\nSent from my phone\n\nOn 3 May 2024, Odalys <o@example.org>\nwrote:\n\n> NACK\n>\n> Reply to this",
        [("NACK\n\nReply to this", "Agreed.")],
    ),
    "a signature": ("Agreed.\n\n-- \nBrannock\nExample Ltd", [(None, "Agreed.")]),
    "a blank template": (
        "## Summary\n<!-- What? -->\n\nFixes # (issue)\n\n## Checklist\n- [ ] Tests\n- [ ] Docs\n\n---\n",
        [],
    ),
    "a template half filled": (
        "## Why\nIt was slow.\n\n## How\n### Steps\n\n_No response_\n\n## Type of change\n- [x] Fix\n- [ ] Feature",
        [(None, "## Why\nIt was slow.\n\n## Type of change\n- [x] Fix")],
    ),
    "bold prompts": ("**What**\n<!-- Tell -->\n\n**Why**\n<!-- Tell -->\nSpeed.", [(None, "**Why**\nSpeed.")]),
    "the author's own list": (
        "To do:\n- [ ] benchmarks\n- [ ] I have read the guide",
        [(None, "To do:\n- [ ] benchmarks")],
    ),
    "ticked pledges": ("Faster.\n\n# Declaration\n- [x] I have run the linter", [(None, "Faster.")]),
    "headings for emphasis": ("## Time\n3 s\n## Twice as fast", [(None, "## Time\n3 s\n## Twice as fast")]),
    "who is quoted": ("Hm.\n\n@odalys wrote:\n> Why?\n\nSpeed.", [(None, "Hm."), ("Why?", "Speed.")]),
    "a shout": ("# LGTM", [(None, "# LGTM")]),
    "a shout in bold": ("<!-- x -->\nFine.\n\n**NACK**", [(None, "Fine.\n\n**NACK**")]),
}


@pytest.mark.parametrize("name", CASES)
def test_zones(name):
    body, expected = CASES[name]
    assert pairs(body) == expected


def test_every_remark_is_about_the_code():
    code = Code(path="src/wade.c")
    assert [each.code for each in markdown.remarks("A.\n> B?\n\nC.", code)] == [code, code]


@pytest.mark.parametrize(
    "piece", [">", "> a\nb\n", "<!--", "<!--\n", "`", "```\n", "# a\n", "- [ ] ", "On 1 wrote ", "    a\n\n"]
)
def test_a_huge_comment_keeps_its_words(piece):
    assert pairs("First.\n\n" + piece * 20_000)[0][1].startswith("First.")


TRACKED = '<a href="https://stacks.example/7?utm_source=comment"><img src="i.png"/></a>'


@pytest.mark.parametrize(
    "leftover",
    [
        "# Declaration\n- [x] I read the\n  [guide](https://example.org).\n\n- Pick one.\n  - [x] I have added tests."
        "\n    - `unit/` for these\n  - [ ] None, because `WHY`.",
        "- [x] I am not a robot.\n- [x] I have run it.\n- [x] The docs follow\n    the style.",
        f"* **#7** {TRACKED}\n* **#6** {TRACKED}\n* `main`\n\n<h2></h2>\n\nThis stack is managed by {TRACKED}.",
        "### Activity\n\n* **Jun 1, 2:00 PM UTC**: A user started a merge.",
        "Stack from [stacker](https://example.org) (oldest at bottom):\n* __->__ #7\n* #6",
        "🤖 Generated with [Helper](https://example.org)",
        "<!-- auto-generated by a tool -->\n## Summary\n- Faster.\n<!-- end of auto-generated text -->",
    ],
)
def test_a_forms_leftovers_and_a_tools_notice_are_nobodys_words(leftover):
    assert pairs(leftover) == []
    assert pairs(f"- It was slow.\n\n{leftover}") == [(None, "- It was slow.")]


@pytest.mark.parametrize(
    "body", ["Generated with `make`.", "See [this](https://example.org/?utm_source=x).", "- [x] Ran it\n- [ ] Docs"]
)
def test_what_only_resembles_a_notice_is_kept(body):
    assert pairs(body) == [(None, body)]


@pytest.mark.parametrize(
    "form", ["---\nname: Change\nabout: Propose one\ntitle: ''\n---", "## Checklist\n\n- [x] I have run it."]
)
def test_a_form_goes_whole_though_words_follow_it(form):
    assert pairs(f"{form}\n\nIt overflowed.") == [(None, "It overflowed.")]
