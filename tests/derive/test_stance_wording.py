import pytest

from kb.text import classifier, memo, ngrams, phrases, sentences, tokens


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One. Two? Three!", ["One.", "Two?", "Three!"]),
        ("Use a map, e.g. a tree. See a.c for it.", ["Use a map, e.g. a tree.", "See a.c for it."]),
        ("Short\nLines", ["Short", "Lines"]),
        ("Two points:\n- one\n- two", ["Two points:", "- one", "- two"]),
        ("Before\n```c\nint x. y;\n```\nafter", ["Before", "after"]),
        ("Before\n```\nnever closed. At all", ["Before"]),
        ("~~Wrong.~~ Right, about ~5 ms at HEAD~1.", ["Right, about ~5 ms at HEAD~1."]),
        ("Keep `inline` code <!-- but no comment -->", ["Keep `inline` code"]),
        ("", []),
    ],
)
def test_sentences(text, expected):
    assert list(sentences.split(text)) == expected


def test_a_wrapped_line_is_one_sentence():
    first, second = "This line is long enough to have been wrapped by the mailer of", "Ada Quill."
    assert sentences.split(f"{first}\n{second}") == (f"{first} {second}",)


def test_spellings_are_folded():
    assert tokens.of("That doesn’t really work, see `f(x)` in #12!") == tokens.of("it dont work; see g_y in #7")


def test_every_word_of_a_phrase_can_occur():
    written = {word for _, places in phrases.table() for place in places for word in " ".join(place).split()}
    assert {w for w in written if not w.isupper() and w != tokens.STOP and tokens.of(w)[1:-1] != [w]} == set()


@pytest.mark.parametrize(
    ("text", "mood"),
    [
        ("It is ready to merge.", ""),
        ("It is not ready to merge.", "not"),
        ("Tell me when it is ready to merge.", "if"),
        ("Is it ready to merge?", "?"),
        ("It is not pretty, but ready to merge.", ""),
    ],
)
def test_the_mood_of_a_cue(text, mood):
    assert [cue.mood for cue in phrases.read(text)[0].cues if cue.name == "ready"] == [mood]


def test_every_listed_phrase_is_found_and_no_mixture_of_two(monkeypatch):
    lines = [("one", [["tern", "gull"], ["", "can"], ["dive"]]), ("two", [["tern"], ["dive", "can soar"]])]
    monkeypatch.setattr(phrases, "table", lambda files: lines)
    expected = {"tern dive": {"one", "two"}, "gull dive": {"one"}, "gull can dive": {"one"}, "tern can soar": {"two"}}
    for text, names in (expected | {"gull can soar": set()}).items():
        assert phrases.sentence(text, ("birds.txt",)).names == names


def test_a_full_cache_forgets_its_newest_words(monkeypatch):
    monkeypatch.setattr(memo, "_MOST_WORDS", 4)
    asked = []
    upper = memo.by_word(lambda word: asked.append(word) or word.upper())
    assert "".join(map(upper, "abcdead")) == "ABCDEAD"
    assert "".join(asked) == "abcded"


def test_a_pair_of_words_is_weighed_under_its_name():
    model = classifier.Classifier(["a"], {classifier.ALWAYS: [0], "good catch": [5], "good catch/R": [20]})
    (said,) = phrases.read("Good catch, good catch!")
    assert model.weight("a", ngrams.of([said])) == 5
    assert model.weight("a", set(ngrams.marked_words(said, "/R"))) == 20
    assert model.table() == "feature\ta\n@always\t0\ngood catch\t5\ngood catch/R\t20\n"


def test_packed_weights_keep_their_signs():
    model = classifier.Classifier(["a", "b"], {classifier.ALWAYS: [0, 0], "x": [-300, 7], "y": [100, -207]})
    assert [model.weight(label, ["x", "y", "unknown"]) for label in "ab"] == [-200, -200]
    assert model.probabilities(["x", "y"]) == {"a": 0.5, "b": 0.5}
    assert model.table() == "feature\ta\tb\n@always\t0\t0\nx\t-300\t7\ny\t100\t-207\n"
