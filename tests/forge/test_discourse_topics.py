import pytest

from ingest.forges.discourse import cooked
from ingest.records import Person
from tests.forge.discourse_server import post, topic
from tests.forge.dumps import at, record


def pairs(**content):
    (message,) = record(post(7, 2, **{"raw": None} | content)).messages
    return [(remark.quote, remark.text) for remark in message.remarks]


def test_a_saved_topic():
    posts = [
        post(7, 1, "Let us wade.", name="Odalys Verne"),
        post(7, 2),
        post(7, 3, reply_to_post_number=2, username="system", user_id=-1),
        post(7, 4, "", post_type=3),
        post(7, 5, "(withdrawn)", user_deleted=True),
    ]
    found = record(topic(7, posts, title="[RFC] Wading", tags=["mud", {"name": "reeds"}]))
    assert (found.key, found.project, found.kind) == ("forum.example.org/t/7", "forum.example.org", "rfc")
    assert (found.author, found.labels) == (Person(login="odalys", name="Odalys Verne"), ("mud", "reeds"))
    first, second, third, withdrawn = found.messages
    assert (first.kind, first.ref, first.created_at) == ("description", "https://forum.example.org/t/7/1", at(7))
    assert (third.parent, third.author.is_bot) == (second.ref, True)
    assert (withdrawn.deleted, withdrawn.text) == (True, "")


def test_the_first_page_of_a_long_topic_is_not_complete():
    assert record(topic(7, post_stream={"posts": [post(7, 1)], "stream": [7001, 7002]})).complete == ()


def test_a_topic_that_does_not_show_its_site_is_given_none():
    found = record(topic(7, [post(7, 1, avatar_template=None)]))
    assert (found.key[:5], found.url, found.messages[0].url) == ("page:", None, None)


def test_quotes_are_the_same_in_the_source_and_in_the_html():
    raw = 'Hm.\n[quote="odalys, post:1, topic:7"]\nLet us wade.\n[/quote]\nToo deep.\n\n> Is it?\n\nYes.'
    html = (
        '<p>Hm.</p><aside class="quote"><div class="title"><img class="avatar"> odalys:</div>\n'
        "<blockquote>\n<p>Let us wade.</p>\n</blockquote></aside>\n<p>Too deep.</p>"
        "<blockquote><p>Is it?</p></blockquote><p>Yes.</p>"
    )
    assert pairs(raw=raw) == pairs(cooked=html) == [(None, "Hm."), ("Let us wade.", "Too deep."), ("Is it?", "Yes.")]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a &lt; b<br>\nthen <code>c()</code></p>", "a < b\nthen `c()`"),
        ("<pre><code>if (a)\n  b();\n</code></pre>", "```\nif (a)\n  b();\n```"),
        ("<ul><li>one</li><li><p>two</p></li></ul><p>End</p>", "- one\n- two\n\nEnd"),
        ('<p>See <a href="https://example.org/D1">this</a></p>', "See [this](https://example.org/D1)"),
        (
            '<aside class="onebox"><a href="https://example.org/a">Site</a><p>Its words</p></aside>',
            "https://example.org/a",
        ),
        ('<p><img class="emoji" alt=":+1:"><script>x()</script><!-- y --></p>', ":+1:"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "| a | b |\n| --- | --- |"),
    ],
)
def test_html_becomes_markdown(html, text):
    assert cooked.from_html(html) == text


def test_quotes_thousands_deep():
    assert pairs(raw="[quote]\na\n" * 10_000 + "[/quote]" * 10_000 + "Mine.")[0][1] == "Mine."
    assert pairs(cooked="<blockquote>a" * 10_000 + "</blockquote>" * 10_000 + "Mine.")[-1][1].endswith("Mine.")
