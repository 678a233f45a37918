from urllib.parse import urljoin

import pytest

from ingest.references import key_of_url
from kb.web.conversation import PAGE_SIZE
from kb.web.urls import original
from tests.web.client import Site, discussion_path, find, texts, write_discussion

UNROLLING = discussion_path("example/tern#118")


def test_the_digest_comes_first_and_each_claim_leads_to_its_message(site):
    page = site.page(UNROLLING)
    assert page.html.index('class="card digest"') < page.html.index('id="conversation"')
    assert texts(page, ".digest dt")[-3:] == ["Reviewers", "Declined", "Follow-ups"]
    claims = page.css(".digest .point a.claim")
    assert len(claims) == 4
    for claim in claims:
        writer, _, words = " ".join(claim.text().split()).partition(": ")
        message = page.css_first(f'[id="{claim.attributes["href"][1:]}"]')
        assert texts(message, ".who") == [writer]
        assert words[:30] in " ".join(message.text().split())


def test_evidence_in_another_discussion_leads_there(site):
    page = site.page(discussion_path("example/tern#124"))
    assert texts(page, ".verdict .badge")[0] == "reverted"
    assert texts(site.follow(page.css_first(".verdict a.claim")), "h1")[0].startswith("Revert")
    assert texts(site.follow(find(page, ".verdict span", "relanded by").css_first("a")), "h1")[0].startswith("Reland")


def test_inline_replies_share_a_box_under_their_code(site):
    box = find(site.page(UNROLLING), ".conversation > .card", "command-line option")
    assert texts(box, ".message .who") == ["koyamada", "tquiroga", "koyamada"]
    assert texts(box, "figcaption .badge") == ["point declined"]
    assert box.css(".code .added .keyword")


def test_mail_is_a_tree_with_its_patches_folded_and_its_versions_linked(site):
    page = site.page(discussion_path("spills-v1-0@example.org"))
    boxes = page.css(".conversation > .card")
    assert [(texts(box, ".who")[0].split()[0], box.attributes["class"][-1]) for box in boxes] == [
        ("bolowe", "0"),
        *[("bolowe", "1"), ("nhaddadine", "2"), ("bolowe", "2")],
        *[("bolowe", "1"), ("ivarnhagen", "2"), ("bolowe", "2")],
    ]
    assert "open" not in find(boxes[1], "details", "Patch,").attributes
    assert "RegAlloc::spillWeight" in texts(boxes[2], "figcaption")[0]
    assert "superseded by" in texts(page, ".verdict")[0]


def test_a_bot_is_folded(site):
    pages = (site.page(discussion_path(f"example/tern#{number}")) for number in (101, 112, 118, 124))
    bots = [message for page in pages for message in page.css(".message") if message.css(".role.bot")]
    assert bots
    assert all(bot.css("details.folded:not([open]) .prose") for bot in bots)


def test_every_message_has_a_permalink_and_a_link_to_the_original(site):
    for message in site.page(UNROLLING).css(".message"):
        assert message.css_first(".permalink").attributes["href"].endswith(f"#{message.id}")
        assert find(message, ".meta a", "original").attributes["href"].startswith("https://github.com/example/tern/")


def test_linked_and_similar_discussions_are_at_the_side_and_numbers_are_links(site):
    page = site.page(UNROLLING)
    assert "Unroll loops by default" in find(page, "aside section", "Mentions").text()
    assert "Profile-guided" in find(page, "aside section", "Similar").text()
    target = urljoin(UNROLLING, find(page, ".prose a", "#101").attributes["href"])
    assert target == discussion_path("example/tern#101")


@pytest.mark.parametrize(
    ("name", "key", "at_message"),
    [
        ("118", "example/tern#118", False),
        ("https://github.com/example/tern/pull/118#discussion_r7013", "example/tern#118", True),
        ("relay-140-2@example.org", "example/tern#140", True),
    ],
)
def test_a_number_a_ref_or_an_alias_redirects(site, name, key, at_message):
    location = site.get(discussion_path(name), follow_redirects=False).headers["location"]
    assert location.partition("?")[0] == discussion_path(key)
    assert bool(site.page(location).css(f'.message[id="{location.partition("#")[2]}"]')) == at_message


def test_an_unknown_key_says_what_to_do(site):
    assert "reviewkb sync" in site.page(discussion_path("example/tern#9999"), 404).text()


def test_a_long_discussion_has_pages_and_its_permalinks_find_them(base, tmp_path):
    comments = [f"Remark number {number}." for number in range(PAGE_SIZE + 20)]
    base.ingest(write_discussion(tmp_path / "long.jsonl", "long", "Long", [*comments, "NACK."]), embed=False)
    with Site(base.path) as site:
        first = site.page(discussion_path("long"))
        second = site.follow(first.css_first("a[rel=next]"))
        assert [len(page.css(".message")) for page in (first, second)] == [PAGE_SIZE, 22]
        for link in (first.css_first(".standing a.quiet"), second.css(".permalink")[-1]):
            assert texts(site.follow(link), ".message .prose")[-1] == "NACK."


def test_mails_that_answer_each_other_or_nest_deeply_are_all_shown(base, tmp_path):
    parents = {"a": "b", "b": "a"} | {f"n{number}": f"n{number - 1}" for number in range(1, 1200)}
    mails = [
        f"From x Mon Jan  1 00:00:00 2024\nFrom: Ann Example <ann@example.org>\nSubject: Re: {name[0]}\n"
        f"Message-ID: <{name}@example.org>\nIn-Reply-To: <{parent}@example.org>\n\nThis is {name}.\n\n"
        for name, parent in parents.items()
    ]
    (tmp_path / "list.mbox").write_text("".join(mails))
    base.ingest(tmp_path / "list.mbox", embed=False)
    with Site(base.path) as site:
        assert sorted(texts(site.page(discussion_path("a@example.org")), ".prose")) == ["This is a.", "This is b."]
        assert texts(site.page(discussion_path("n1199@example.org")), ".prose")[-1] == "This is n1199."


def test_a_mail_says_whom_it_answers_whose_words_it_quotes_and_on_which_patch(base, tmp_path):
    patch = "---\ndiff --git a/a.c b/a.c\n--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-int a;\n+long a;\n"
    mails = [
        ("Ada", "[PATCH 1/2] net: widen the counter", None, f"The counter wraps after a day.\n{patch}"),
        ("Ada", "[PATCH 2/2] net: widen the index", 0, f"So does the index.\n{patch}"),
        ("Ben", "Re: [PATCH 1/2] net: widen the counter", 0, "> The counter wraps after a day.\n\nOn which machine?"),
        ("Cy", "Re: [PATCH 1/2] net: widen the counter", 2, ">> The counter wraps\n>> after a day.\n\nI saw it too."),
        ("Ben", "Re: [PATCH 2/2] net: widen the index", 1, "Reviewed-by: Ben <ben@example.org>"),
    ]
    (tmp_path / "list.mbox").write_text(
        "".join(
            f"From x Mon Jan  1 00:00:00 2024\nFrom: {name} <{name.lower()}@example.org>\nSubject: {subject}\n"
            f"Date: 1 Mar 2024 10:0{number}:00 +0000\nMessage-ID: <{number}@example.org>\n"
            + ("" if parent is None else f"In-Reply-To: <{parent}@example.org>\n")
            + f"\n{body}\n\n"
            for number, (name, subject, parent, body) in enumerate(mails)
        )
    )
    base.ingest(tmp_path / "list.mbox", embed=False)
    with Site(base.path) as site:
        page = site.page(discussion_path("0@example.org"))

    def writer(link):
        return link.text(), texts(page.css_first(f'[id="{link.attributes["href"][1:]}"]'), ".who")[0]

    reply = find(page, ".message", "I saw it too")
    assert writer(reply.css_first("a.parent")) == ("in reply to Ben", "Ben")
    assert writer(reply.css_first(".quoted > a")) == ("Ada wrote:", "Ada")
    assert "widen the index" in texts(find(page, ".message", "Reviewed-by"), ".on-patch")[0]


@pytest.mark.parametrize(
    "key",
    [
        "ex/heron#7", "github.example.org/ex/heron#7", "gitlab.com/ex/birds/heron!7", "gitlab.com/ex/heron#7",
        "gerrit.example.org/c/41", "reviews.example.org/D12345", "forum.example.org/t/42",
    ],
)  # fmt: skip
def test_the_original_of_any_forges_key_is_an_address_of_that_discussion(key):
    assert key_of_url(original(key)) == key
