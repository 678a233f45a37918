import pytest

from ingest.pages.detect import is_page
from ingest.pages.parser import parse
from tests.pages.threads import FOOTER, thread

TITLE = "toy dev - Mar 2021 - [RFC] One table of spill slots\n\n"
ADA = "The table would grow with every inlined call, and nothing ever frees it."
BO = "We could free it when the function has been emitted, as the old pass does."
CY = "That breaks the outliner, which needs all functions at once."
FROM_ADA = "On Mon, Mar 1, 2021 at 2:10 PM Byron, Ada via toy-dev <\ntoy-dev at lists.example.org> wrote:"


def block(sender, to, cc=""):
    return (
        f"{'_' * 40}\nFrom: {sender}\nSent: Monday, March 1, 2021 2:10 PM\nTo: {to}\n"
        f"Cc: {cc}toy-dev at lists.example.org\nSubject: Re: [toy-dev] [RFC] One table of spill slots\n"
    )


def read(text):
    assert is_page(TITLE + text)
    (record,) = parse((TITLE + text).encode())
    return record


def gist(text):
    return [(m.kind, m.author and m.author.name, m.text) for m in read(text).messages]


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize("seed", range(60))
def test_signed_mails_of_any_client_are_told_apart_and_older_ones_recovered(seed):
    page, shown, older = thread(seed)
    (record,) = parse(page.encode())
    mails = [message for message in record.messages if message.kind == "mail"]
    assert [flat(message.text) for message in mails] == [flat(" ".join(mail.paragraphs)) for mail in shown]
    for message, mail in zip(mails, shown, strict=True):
        assert mail.writer.name.startswith(message.author.name)
    unmarked = flat(page.replace(">", " "))
    quoted = {(mail.writer.name, text) for mail in older for text in mail.paragraphs if text in unmarked}
    recovered = [message for message in record.messages if message.kind == "recovered"]
    assert sorted((m.author.name, flat(text)) for m in recovered for text in m.text.split("\n\n")) == sorted(quoted)


def test_the_title_gives_list_and_kind_and_the_quotes_give_days():
    record = read(f"{BO}\n\n-Bo\n\n{FROM_ADA}\n> {ADA}\n")
    assert (record.project, record.kind, record.title) == ("toy-dev", "rfc", "One table of spill slots")
    assert (record.key[:5], record.created_at, record.author) == ("page:", "2021-03-01", None)
    assert [(m.created_at, m.parent) for m in record.messages] == [("2021-03-01", None), (None, "@0")]
    assert record.messages[0].author.address is None


@pytest.mark.parametrize(
    ("attribution", "day"),
    [("On 3/15/21 2:10 PM, Ada Byron wrote:", "2021-03-15"), ("On 03/04/2021 14:10, Ada Byron wrote:", None),
     ("On Mon, 1 Mar 2021 at 14:10, Ada Byron <ada at example.org> wrote:", "2021-03-01"),
     ("On Mon, Mar 1, 2021, 2:10 PM Ada Byron <ada at example.org\n> wrote:", "2021-03-01"),
     ("On 2021-03-01, Ada Byron via toy-dev wrote:", "2021-03-01"),
     ("Am 01.03.21 um 14:10 schrieb Ada Byron:", "2021-03-01"),
     ("Am Mo., 1. Nov. 2021 um 14:10 Uhr schrieb Ada Byron <ada at example.org>:", "2021-11-01"),
     ("Le lun. 1 mars 2021 à 14:10, Ada Byron <ada at example.org> a écrit :", "2021-03-01"),
     ("2021-03-01 14:10 GMT+01:00 Ada Byron <ada at example.org>:", "2021-03-01"),
     ("Ada Byron <ada at example.org> writes:", None), ("Ada Byron wrote:", None),
     ("Ada Byron wrote on 2021-03-01 14:10:", "2021-03-01"), ("Quoting Ada Byron (2021-03-01 14:10:00)", "2021-03-01"),
     ('On Mar 1, 2021 2:10 PM, "Ada Byron" <ada at example.org> wrote:', "2021-03-01")],
)  # fmt: skip
def test_attributions(attribution, day):
    first, second = read(f"{attribution}\n> {ADA}\n\n{BO}\n").messages
    assert (first.author.name, first.created_at, first.text) == ("Ada Byron", day, ADA)
    assert [(remark.quote, remark.text) for remark in second.remarks] == [(ADA, BO)]


@pytest.mark.parametrize(
    "signature",
    ["-Bo", " -Bo", "– Bo", "~ Bo", "Bo", "Cheers, Bo", "Best,\nBo", "Thanks!\nBo", "Regards,\n\nBo", "Regards\n--\nBo",
     "Kind regards,\nBo\nStaff Engineer, Example Ltd\n+46 555 0100", "-Bo\n\nSent from my iPhone",
     "-Bo\n\nThis message is confidential and privileged, and only for the intended recipient."],
)  # fmt: skip
def test_a_signature_ends_a_mail_and_is_nobodys_text(signature):
    assert gist(f"{BO}\n\n{signature}\n\n{CY}\n") == [("mail", "Bo", BO), ("mail", None, CY)]


@pytest.mark.parametrize(
    "middle",
    ["Motivation", "Open Questions", "Agreed", "It is:\n- Faster\n- Smaller", "Try it with\n\n-O2", "Thanks, Ada.",
     "Design\n------", "Or with:\n\n--no-inline"],
)  # fmt: skip
def test_headings_lists_and_flags_end_no_mail(middle):
    assert gist(f"{BO}\n\n{middle}\n\n{CY}\n") == [("mail", None, f"{BO}\n\n{middle}\n\n{CY}")]


def test_a_postscript_stays_with_its_mail():
    assert gist(f"{BO}\n\n-Bo\n\nP.S. {CY}\n") == [("mail", "Bo", f"{BO}\n\nP.S. {CY}")]


@pytest.mark.parametrize("between", ["\n".join(FOOTER) + "\n\n", "=" * 60 + "\n\n", "Hi Bo,\n"])
def test_a_footer_a_ruler_or_a_greeting_parts_unsigned_mails(between):
    assert [text.removeprefix("Hi Bo,\n") for _, _, text in gist(f"{BO}\n\n{between}{CY}\n")] == [BO, CY]


def test_nobody_quotes_the_mail_that_they_are_writing():
    assert gist(f"{ADA}\n\n{BO}\n\n{FROM_ADA}\n> {ADA}\n") == [("mail", "Ada Byron", ADA), ("mail", None, BO)]


def test_an_outlook_quote_further_down_shows_where_an_unsigned_mail_ends():
    page = f"{ADA}\n\n{BO}\n\n-Bo\n\n{CY}\n\n{block('Ada Byron', 'toy-dev')}\n{ADA}\n"
    assert gist(page) == [("mail", "Ada Byron", ADA), ("mail", "Bo", BO), ("mail", None, CY)]


def test_a_mail_split_around_a_reply_is_one():
    page = (
        f"On 1.3.2021 15:00, Bo Lind wrote:\n> {FROM_ADA.replace(chr(10), '')}\n>> {ADA}\n>\n> {BO}\n>\n>> {CY}\n\nYes."
    )
    assert gist(page) == [
        ("recovered", "Ada Byron", f"{ADA}\n\n{CY}"), ("recovered", "Bo Lind", BO), ("mail", None, "Yes."),
    ]  # fmt: skip


def test_two_people_who_say_the_same_few_words_are_both_kept():
    quotes = (f"On 1.3.2021 15:00, {name} wrote:\n> Looks good to me.\n\n{text}\n\n" for name, text in
              [("Bo Lind", ADA), ("Cy Okafor", CY)])  # fmt: skip
    assert [name for kind, name, _ in gist("".join(quotes)) if kind == "recovered"] == ["Bo Lind", "Cy Okafor"]


def test_a_first_name_that_two_people_have_is_not_guessed():
    page = f"{BO}\n\n-Ada\n\n{block('Cy Okafor <cy at example.org>', 'Byron, Ada', 'Ada Lind; ')}\n{CY}\n"
    assert gist(page)[-1] == ("mail", "Ada", BO)


@pytest.mark.parametrize(
    ("earlier", "cc", "writer"),
    [("", "", "Bo Lind"), ("", "Cy Okafor; ", None),
     (f"{CY}\n\n-Bo\n\n{FOOTER[0]}\n{FOOTER[1]}\n\n", "", None),
     (f"On 1.3.2021 09:00, Bo Lind wrote:\n> {CY}\n>\n" + "".join(
         f"> {line}\n" for line in f"{block('Cy Okafor', 'Bo Lind')}\nWho needs it all?".split("\n")
     ) + "\nTrue.\n\n-Cy\n\n", "Cy Okafor; ", "Bo Lind")],
)  # fmt: skip
def test_the_addressee_wrote_an_unsigned_reply_only_if_nothing_else_is_likely(earlier, cc, writer):
    page = f"{earlier}{BO}\n\n{block('Ada Byron <ada at example.org>', 'Lind, Bo', cc)}\n{ADA}\n"
    assert gist(page)[-1] == ("mail", writer, BO)


def test_on_behalf_of_names_the_writer():
    sender = "toy-dev <toy-dev-bounces at lists.example.org> On Behalf Of Ada Byron via toy-dev"
    assert gist(f"{BO}\n\n{block(sender, 'toy-dev')}\n{ADA}\n")[0] == ("recovered", "Ada Byron", ADA)


def test_answers_typed_into_an_outlook_quote_are_the_repliers():
    page = f"{ADA}\n\n{CY}\n\n-Ada\n\nSee inline.\n\n-Bo\n\n{block('Ada Byron', 'toy-dev')}\n{ADA}\n\n{BO}\n\n{CY}\n"
    assert gist(page) == [("mail", "Ada Byron", f"{ADA}\n\n{CY}"), ("mail", "Bo", f"See inline.\n\n{BO}")]


def test_a_quote_and_its_reply_at_one_depth_do_not_mislead():
    page = (
        f"> On Mar 1, 2021, at 14:10, Ada Byron <ada at example.org> wrote:\n>\n> {ADA}\n\n{BO}\n\n-Bo\n\n"
        f"On 1.3.2021 15:00, Bo Lind wrote:\n> On Mar 1, 2021, at 14:10, Ada Byron wrote:\n>\n> {ADA}\n>\n"
        f"> {BO}\n\n{CY}"
    )
    assert gist(page) == [("recovered", "Ada Byron", ADA), ("mail", "Bo Lind", BO), ("mail", None, CY)]


@pytest.mark.parametrize(
    ("head", "time"),
    [("[{} via toy-dev]\n", None),
     ("{} via toy-dev\n2021-Mar-01 14:10 UTC\nhead link\n[toy-dev] [RFC] One table\n", "2021-03-01T14:10:00Z"),
     ("{} x at example.org\nMon Mar  1 06:10:00 PST 2021\n\n    Previous message: x\n    Messages sorted by:\n",
      "2021-03-01T14:10:00Z")],
)  # fmt: skip
def test_a_page_that_names_its_writers_is_believed(head, time):
    page = f"{head.format('Ada Byron')}\n{ADA}\n\n-A\n\n{CY}\n\n{head.format('Bo Lind')}\n> {ADA}\n\n{BO}\n"
    assert gist(page) == [("mail", "Ada Byron", f"{ADA}\n\n{CY}"), ("mail", "Bo Lind", BO)]
    assert [(m.created_at, m.parent) for m in read(page).messages] == [(time, None), (time, "@0")]
