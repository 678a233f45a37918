"""The saved LLVM and Triton pages of the corpora, through the public tables."""

import pytest

from kb import KnowledgeBase

RAMIREZ, ARSENAULT, GROSSMAN = (f"llvm/llvm-project#{number}" for number in (153092, 133614, 119303))


@pytest.fixture(scope="module")
def pages(corpora, tmp_path_factory):
    with KnowledgeBase(tmp_path_factory.mktemp("pages") / "reviews.db") as base:
        report = base.ingest([corpora / "llvm" / "pages"], project="triton-lang/triton", embed=False)
        assert report.failures == []
        yield base


def column(base, query, *parameters):
    return [next(iter(row.values())) for row in base.sql(query, parameters)]


def messages(base, key):
    return base.sql("select * from messages where discussion = ? order by position", [key])


def topics(base, key):
    return set(column(base, "select topic from discussion_topics where discussion = ?", key))


@pytest.mark.parametrize(
    ("key", "login", "name", "function", "wanted", "draft"),
    [(RAMIREZ, "lucas-rami", "Lucas Ramirez", "PreRARematStage::rollback", {"AMDGPU", "Scheduler"}, 0),
     (ARSENAULT, "arsenm", "Matt Arsenault", "InregVPGRSpillerCallSite::writeLane", {"AMDGPU"}, 1)],
)  # fmt: skip
def test_inline_comments(pages, key, login, name, function, wanted, draft):
    (message,) = messages(pages, key)
    (thread,) = pages.sql("select * from threads where discussion = ?", [key])
    assert (message["kind"], message["author"], message["created_at"]) == ("inline", login, None)
    assert column(pages, "select display_name from people where name = ?", login) == [name]
    assert (thread["function"], thread["path"], thread["hunk"][:4]) == (function, None, "@@ -")
    assert "@@" not in message["text"]
    assert "https://" not in message["text"]
    assert topics(pages, key) == wanted
    assert column(pages, "select draft from discussions where key = ?", key) == [draft]


def test_quotes_are_paired_with_their_answers(pages):
    (message,) = messages(pages, GROSSMAN)
    quotes = column(pages, "select quote from remarks where message = ?", message["ref"])
    assert (message["author"], message["stance"], len(quotes)) == ("boomanaiden154", "none", 3)
    assert all(quote and quote[:30] not in message["text"] for quote in quotes)


def test_the_thread(pages):
    (discussion,) = pages.sql("select * from discussions where project = 'llvm-dev'")
    found = messages(pages, discussion["key"])
    chen = "Yuanfang Chen"
    assert (discussion["kind"], discussion["created_at"][:7]) == ("rfc", "2020-07")
    assert [(message["kind"], message["author"]) for message in found] == [
        *(("recovered", name) for name in (chen, "arsenm", chen, "Nicolai Hähnle", chen)),
        *(("mail", name) for name in ("Craig Topper", "arsenm", chen, None)),
    ]
    refs = [message["ref"] for message in found]
    assert [refs.index(message["parent"]) for message in found[1:]] == [0, 1, 2, 3, 4, 5, 5, 6]
    paragraphs = [paragraph for message in found for paragraph in message["text"].split("\n\n")]
    assert len(paragraphs) == len(set(paragraphs)) == 10
    for trimming in ("~Craig", "-Matt", "Cheers", "Lerne", "mailing list", "scrubbed", "Sent:", "wrote:", ">"):
        assert not any(trimming in paragraph for paragraph in paragraphs)


def test_the_transcript(pages):
    (discussion,) = pages.sql("select * from discussions where project = 'triton-lang/triton'")
    key = discussion["key"]
    found = messages(pages, key)
    assert (len(found), discussion["author"], discussion["decision"]) == (11, "oplavsic", "approved")
    reviewers = column(pages, "select reviewer from reviews where discussion = ?", key)
    assert sorted(reviewers) == ["antiagainst", "sjw36", "zhanglx13"]
    assert [message["stance"] == "approve" for message in found if message["text"] == "+1"] == [False, False]
    (quote,) = column(pages, "select quote from remarks where message = ?", found[6]["ref"])
    assert quote.split() == found[5]["text"].split()
    assert quote[:30] not in found[6]["text"]
    assert topics(pages, key) == {"AMD"}


def test_all_five_have_reviews(pages):
    assert column(pages, "select count(distinct discussion) from reviews") == [5]


def test_phabricator_bodies(base, corpora):
    assert base.ingest([corpora / "llvm" / "phabricator"], embed=False).failures == []
    rows = base.sql("select t.discussion, author, line from threads t join messages m on m.ref = message order by 1")
    assert [tuple(row.values()) for row in rows] == [
        ("reviews.llvm.org/D51868", "mclow.lists", 26), ("reviews.llvm.org/D53417", "hubert.reinterpretcast", 3),
    ]  # fmt: skip
