import json
from itertools import permutations

import pytest

from kb import KnowledgeBase
from tests.made_up import ADA, BEN, CY, at, column, comment, feed, mail, patch, pull, records, rows, url


def homes(base):
    return dict(rows(base, "SELECT ref, discussion FROM messages"))


def test_replies_join_their_thread_in_any_order_and_any_number_of_runs(tmp_path):
    mails = [
        mail("a"),
        mail("b", "Re: Ring sizes", sender=BEN, minute=5, refs=["a"]),
        mail("c", "Re: Ring sizes", minute=9, refs=["b"]),
    ]
    results = []
    for number, order in enumerate(permutations(mails)):
        with KnowledgeBase(tmp_path / f"{number}.db") as base:
            for one in order:
                feed(base, one)
            assert rows(base, "SELECT ref, parent, discussion, role FROM messages ORDER BY position") == [
                ("a@x", None, "a@x", "author"),
                ("b@x", "a@x", "a@x", "reviewer"),
                ("c@x", "b@x", "a@x", "author"),
            ]
        results.append(records(base.path))
    assert all(result == results[0] for result in results)


def test_a_missing_first_mail_gives_the_key_and_no_author(base):
    feed(base, mail("b", "Re: Ring sizes", sender=BEN, refs=["gone"]), mail("c", "Re: Ring sizes", refs=["gone"]))
    assert rows(base, "SELECT key, author FROM discussions") == [("gone@x", None)]
    assert column(base, "SELECT parent FROM messages") == [None, None]


def test_a_former_key_still_opens_the_discussion(base):
    feed(base, mail("d", "Re: Ring sizes", minute=9, refs=["c"]))
    feed(base, mail("c", "Re: Ring sizes", minute=5, refs=["b"]))
    feed(base, mail("b", "Re: Ring sizes", minute=2, refs=["a"]))
    assert {base.show(key).key for key in ("<a@x>", "b@x", "c@x", "d@x")} == {"a@x"}
    assert sorted(rows(base, "SELECT alias, target FROM aliases")) == [("b@x", "a@x"), ("c@x", "a@x")]


def test_a_loop_is_cut_at_its_earliest_mail(base):
    feed(base, mail("a", refs=["b", "a"]) + mail("b", minute=1, refs=["a"]))
    assert rows(base, "SELECT ref, parent, discussion FROM messages ORDER BY position") == [
        ("a@x", None, "a@x"),
        ("b@x", "a@x", "a@x"),
    ]


def test_a_chain_5000_deep_that_arrives_backwards(base):
    chain = [mail(f"m{n}", "Re: Deep", f"Step {n}.", minute=n, refs=[f"m{n - 1}"] if n else ()) for n in range(5000)]
    feed(base, "".join(reversed(chain)))
    assert rows(base, "SELECT discussion, count(*), count(parent) FROM messages GROUP BY 1") == [("m0@x", 5000, 4999)]


def test_a_reply_dated_before_its_parent_follows_it(base):
    feed(base, mail("a") + mail("b", minute=30, refs=["a"]) + mail("c", minute=10, refs=["a", "b"]))
    assert column(base, "SELECT ref FROM messages ORDER BY position") == ["a@x", "b@x", "c@x"]


def test_a_reply_without_references_joins_by_subject_within_a_month(base):
    year = 60 * 24 * 365
    feed(base, mail("a"), mail("b", "Re: Ring sizes", minute=60), mail("c", "Re: Ring sizes", minute=year))
    assert homes(base) == {"a@x": "a@x", "b@x": "a@x", "c@x": "c@x"}


def test_a_cross_posted_mail_is_one_message_in_its_best_copy(base):
    whole = mail("a", "[ring-dev] Sizes", "Ask Zoë first.")
    report = feed(base, mail("a", "[ring-users] Sizes", "Ask Zo?? first."), whole)
    assert column(base, "SELECT text FROM messages") == ["Ask Zoë first."]
    assert (report.added, report.already_there + report.updated) == (1, 1)


def test_different_mails_with_one_message_id_are_both_kept(base):
    feed(base, mail("a", "Later", "Second.", minute=700))
    feed(base, mail("a", "Earlier", "First."), mail("r", "Re: Later", minute=800, refs=["a"]))
    assert rows(base, "SELECT ref, text FROM messages WHERE ref != 'r@x' ORDER BY ref") == [
        ("a@x", "First."),
        ("a@x~2", "Second."),
    ]
    assert homes(base)["r@x"] == "a@x~2"


def test_mail_without_a_message_id_is_kept_once(base):
    feed(base, mail(None), mail(None).replace("\n", "\r\n") + "\r\n", mail(None, body="Other words.", minute=1))
    assert sorted(column(base, "SELECT text FROM messages")) == ["Other words.", "Some words."]
    assert all(key.startswith("page:") for key in column(base, "SELECT key FROM discussions"))


def series(name, version="", refs=(), minute=0):
    cover = mail(f"{name}0", f"[PATCH{version} 0/2] ring: grow", "Two steps.", refs=refs, minute=minute)
    return cover + "".join(
        patch(f"{name}{n}", f"PATCH{version} {n}/2", f"ring: step {n}", f"src/{n}.c", refs=[f"{name}0"], minute=minute)
        for n in (1, 2)
    )


def test_a_series_is_one_discussion_and_a_new_version_in_reply_is_another(base):
    review = mail("r", "Re: [PATCH 2/2] ring: step 2", sender=BEN, minute=50, refs=["a0", "a2"])
    feed(base, series("a") + review + series("b", " v2", refs=["a0", "r"], minute=900))
    assert homes(base) == {
        **dict.fromkeys(("a0@x", "a1@x", "a2@x", "r@x"), "a0@x"),
        **dict.fromkeys(("b0@x", "b1@x", "b2@x"), "b0@x"),
    }
    old = base.show("a0@x")
    assert (old.title, old.files, old.decision) == ("ring: grow", ["src/1.c", "src/2.c"], "superseded")


def test_a_series_keeps_its_key_when_the_cover_letter_is_missing(base):
    feed(base, *(patch(f"p{n}", f"PATCH {n}/2", f"ring: step {n}", refs=["cover"]) for n in (2, 1)))
    assert rows(base, "SELECT key, title, author FROM discussions") == [("cover@x", "ring: step 1", "Ada Quill")]


def test_a_series_sent_without_references(base):
    feed(base, *(patch(f"p{n}", f"PATCH {n}/3", f"ring: step {n}", minute=58 + n) for n in (3, 1, 2)))
    feed(base, patch("other", "PATCH 2/3", "cache: unrelated", sender=CY, minute=60))
    assert homes(base) == {"p1@x": "p1@x", "p2@x": "p1@x", "p3@x": "p1@x", "other@x": "other@x"}


def test_a_series_sent_again_under_the_same_ids_keeps_its_parts(base):
    def posting(words, minute):
        part = patch("p1", "PATCH 1/2", "ring: step 1", minute=minute + 1, refs=["c"]).replace("It was", words)
        return mail("c", "[PATCH 0/2] ring: grow", words, minute=minute) + part

    feed(base, posting("It is", 0), posting("It has long been", 1200))
    assert column(base, "SELECT count(*) FROM messages GROUP BY discussion") == [2, 2]


def test_two_like_series_stay_apart_when_the_mails_that_tied_them_are_forgotten(base, tmp_path):
    tied = tmp_path / "tied.mbox"
    both = mail("both", "Re: [PATCH 0/2] lib: grow", sender=CY, minute=9, refs=["k0", "l0"])
    tied.write_text(mail("k0", "[PATCH 0/2] ring: grow") + both)
    base.ingest(tied, embed=False)
    feed(
        base,
        mail("l0", "[PATCH 0/2] lib: grow", minute=1),
        patch("k1", "PATCH 1/2", "ring: step 1", minute=2, refs=["k0"]),
        patch("l1", "PATCH 1/2", "lib: step 1", minute=3, refs=["l0"]),
    )
    base.forget(source=str(tied))
    assert homes(base) == {"l0@x": "l0@x", "l1@x": "l0@x", "k1@x": "k0@x"}


def test_an_interleaved_review_makes_a_thread_for_each_point(base):
    code = (
        "> +++ b/src/ring.c\n> @@ -10,3 +10,3 @@ int ring_init(struct ring *ring)\n>  {\n"
        "> -\tring->size = 8;\n> +\tring->size = 64;\n"
    )
    review = f"> It was too small.\n\nSays who?\n\n{code}\nPlease name this constant."
    answer = "> Please name this constant.\n\nDone in v2."
    subject = "Re: [PATCH] ring: grow the queue"
    feed(
        base,
        patch("p")
        + mail("r", subject, review, BEN, 5, ["p"])
        + mail("s", subject, answer, ADA, 9, ["p", "r"])
        + mail("t", subject, f"{code}\nReviewed-by: {CY}", CY, 12, ["p"]),
    )
    assert rows(base, "SELECT ref, path, function FROM threads ORDER BY ref") == [
        ("r@x", None, None),
        ("r@x#2", "src/ring.c", "ring_init"),
    ]
    assert column(base, "SELECT ref FROM remarks WHERE thread = 'r@x#2' ORDER BY ref") == ["r@x#2", "s@x"]


def test_a_mail_sent_with_a_series_is_its_cover_letter_even_without_a_tag(base):
    parts = [patch(f"p{part}", f"PATCH v2 {part}/2", f"ring: step {part}", minute=1, refs=["cover"]) for part in (1, 2)]
    fix = patch("fix", "PATCH 1/1", "net: mend", minute=600, refs=["report"])
    feed(base, mail("cover", "ring fixes v2"), *parts, mail("report", "net is broken"), fix)
    assert rows(base, "SELECT key, kind, title, version FROM discussions ORDER BY key") == [
        ("cover@x", "patch", "ring fixes v2", 2),
        ("fix@x", "patch", "net: mend", None),
        ("report@x", "thread", "net is broken", None),
    ]


def test_a_message_id_that_is_a_comments_url_clashes_harmlessly(base):
    comment_url = f"{url()}#issuecomment-1"
    feed(base, pull([comment(1, "bokoro", "Why?")]), mail(None, minute=9, headers=f"Message-ID: <{comment_url}>\n"))
    assert column(base, "SELECT ref FROM messages WHERE kind = 'mail'") == [f"{comment_url}~2"]


def test_a_thread_imported_into_a_forum_is_one_discussion_whatever_tags_each_kept(base):
    words = "We would like to remove the ring, because nobody maintains it any longer."
    avatar = "/user_avatar/forum.example.org/ada/{size}/1.png"
    first = {"id": 1, "post_number": 1, "username": "ada", "avatar_template": avatar, "raw": words, "created_at": at(0)}
    topic = {"id": 9, "title": "[RFC] Remove the ring", "created_at": at(0), "post_stream": {"posts": [first]}}
    feed(base, mail("a", "[wren-dev] [RFC] Remove the ring", words), json.dumps(topic))
    assert rows(base, "SELECT discussion, text FROM messages") == [("forum.example.org/t/9", words)]


@pytest.mark.parametrize("order", [1, -1])
def test_a_reply_joins_its_own_lists_thread_though_the_list_rewrote_the_id(base, order):
    def on(name):
        return f"List-Id: <{name}.example.org>\n"

    mails = [
        mail("a", body="The ring holds eight entries today.", headers=on("wren")),
        mail("b", body="The ring holds eight entries today.", minute=1, headers=on("tern")),
        mail("c", "Re: Ring sizes", "> The ring holds eight entries today.\n\nWhy?", BEN, 2, ["unknown"], on("wren")),
        mail("d", "Re: Ring sizes", "Too few.", BEN, 3, headers=on("tern")),
        mail("e", "Re: Ring sizes", "> Words that nobody here has written.\n\nNo.", BEN, 4, ["other"], on("wren")),
    ]
    for each in mails[::order]:
        feed(base, each)
    assert column(base, "SELECT discussion FROM messages ORDER BY ref") == ["a@x", "b@x", "a@x", "b@x", "other@x"]


def test_mails_that_only_share_a_subject_are_not_assembled_together(base):
    feed(
        base,
        "".join(mail(f"m{n}", minute=n) + mail(f"r{n}", "Re: Ring sizes", minute=n, refs=[f"m{n}"]) for n in range(5)),
    )
    assert column(base, "SELECT count(DISTINCT cluster) FROM inputs") == [5]


@pytest.mark.parametrize(
    ("root", "attribution", "author"),
    [
        ("20240304.1-1-ada@example.org", "", "Ada Quill"),
        ("lost@x", "On Mon, 4 Mar 2024 at 09:00, Ada Quill <ada@example.org> wrote:\n", "Ada Quill"),
        ("lost@x", "On Mon, 4 Mar 2024 at 09:00, Di Varga <di@example.org> wrote:\n", None),
    ],
)
def test_the_writer_of_a_missing_first_mail_is_known_by_its_id_or_an_attribution(base, root, attribution, author):
    subject, below = "Re: [PATCH] ring: grow", f"In-Reply-To: <{root}>\n"
    review = mail("r", subject, f"{attribution}> It was too small.\n\nWhy 64?", BEN, 5, headers=below)
    feed(base, review, mail("s", subject, "It fits a page.", ADA, 9, ["r"]))
    assert column(base, "SELECT author FROM discussions") == [author]


@pytest.mark.parametrize(("sender", "kind"), [(ADA, "patch"), (CY, "thread")])
def test_a_diff_deep_in_a_thread_makes_it_a_patch_only_if_its_starter_sent_it(base, sender, kind):
    talk = "".join(mail(f"r{n}", "Re: Ring sizes", "Hm.", BEN, n, ["a"]) for n in range(1, 8))
    late = patch("p", sender=sender, minute=20, refs=["a"]).replace("[PATCH] ring: grow the queue", "Re: Ring sizes")
    late = late.replace("It was too small.", f"It was too small.\n\nSigned-off-by: {sender}")
    feed(base, mail("a") + talk + late)
    assert column(base, "SELECT kind FROM discussions") == [kind]
