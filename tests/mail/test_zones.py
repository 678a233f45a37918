import pytest

from ingest.mail import quotes, zones
from tests.mail.samples import quoted, words

OWN = "The mask keeps the index in range."
OLD = "Why is the ring never resized?"


def pairs(text):
    return [(remark.quote, remark.text) for remark in zones.split(text).remarks]


@pytest.mark.parametrize(
    "attribution",
    [
        "On Mon, Jun 1, 2020 at 2:00 PM Bo Reed <bo@example.org> wrote:",
        "On Mon, Jun 1, 2020 at 2:00 PM Bo Reed via tern-dev <\ntern-dev at example.org> wrote:",
        "On 1 June 2020 at 14:00, Bo Reed <bo@example.org>\nwrote:\n\n[snip]\n",
        "Bo A. R. Reed wrote:",
        "Bo Reed <bo@example.org> writes:",
        "Am 01.06.20 um 14:00 schrieb Bo Reed:",
        "Le 01/06/2020 à 14:00, Bo Reed a écrit\xa0:",
        "在 2020/6/1 14:00, Bo Reed 写道:",
        "2020-06-01 14:00 GMT+02:00 Bo Reed <bo@example.org>:",
        "* Bo Reed <bo@example.org> [200601 14:00]:",
        "Quoting Bo Reed (2020-06-01 14:00:00)",
        "-----Original Message-----\nFrom: Bo Reed\nSent: Monday\nSubject: Rings\n",
    ],
)
def test_an_attribution_is_nobodys_words(attribution):
    assert pairs(f"{attribution}\n> {OLD}\n\n{OWN}") == [(OLD, OWN)]


@pytest.mark.parametrize("line", ["This is what I wrote:", "On second thoughts, the manual says:", "It fails so:"])
def test_a_sentence_that_leads_to_a_quote_is_kept(line):
    assert words(f"{line}\n> {OLD}") == line


@pytest.mark.parametrize(
    "introduction",
    [
        "-----Original Message-----\nFrom: Bo Reed\nSent: Monday, June 1, 2020\nTo: Ada\nSubject: Rings",
        "________________________________\nFrom: Bo <bo@example.org> on behalf of\nBo Reed\nSent: Monday\nTo: Ada",
        "*From:* Bo Reed\n*Sent:* Monday\n*Subject:* Re: [tern-dev] Rings that are\nnever resized",
        "Von: Bo Reed\nGesendet: Montag\nAn: Ada\nBetreff: Rings",
        "Date: Monday\nSubject: Rings\nFrom: bo@example.org\nTo: ada@example.org",
        "---------- Forwarded message ---------\nFrom: Bo Reed <bo@example.org>\nDate: Monday",
        "On Mon, Jun 1, 2020 at 2:00 PM Bo Reed <bo@example.org> wrote:",
    ],
)
def test_an_older_mail_without_marks_is_a_quote(introduction):
    assert pairs(f"{OWN}\n\n{introduction}\n\nHi Ada,\n\n{OLD}\n") == [(OLD, OWN)]


def test_answers_tagged_inside_an_outlook_quote_are_the_writers():
    text = f"See inline.\n\nFrom: Bo Reed\nSent: Monday\n\n{OLD}\n[Ada] {OWN}\n\nAnd the tail?\n"
    assert pairs(text) == [(None, "See inline."), (OLD, f"[Ada] {OWN}")]


@pytest.mark.parametrize("marks", [">", " > ", "    > ", "Bo> ", "| ", ">> "])
def test_other_quote_marks(marks):
    old = f"{OLD}\nIt could be."
    assert pairs(f"Bo Reed wrote:\n{quoted(old, marks)}\n{OWN}") == [(old, OWN)]


def test_a_quote_that_is_only_indented():
    assert pairs(f"On 1 June 2020, Bo Reed wrote:\n\n    {OLD}\n\n{OWN}") == [(OLD, OWN)]


def test_lines_that_a_mailer_wrapped_out_of_a_quote_stay_in_it():
    text = (
        "> I have measured the ring under load, and it seems to me that it never\nshrinks\n"
        "> again, which wastes memory on the small machines that some of us have to\n"
        "support for a good many years to come, and on the large ones too if there\nare many rings.\n>\n\n"
    )
    ((quote, own),) = pairs(text + OWN)
    assert own == OWN
    assert "never\nshrinks\nagain" in quote
    assert quote.endswith("are many rings.")


def test_a_terse_answer_between_quotes_is_not_taken_for_a_wrapped_line():
    long = "Could you also measure the ring under load before we merge any of this?"
    assert pairs(f"> {long}\nwill do.\n> {OLD}\nNo need.") == [(long, "will do."), (OLD, "No need.")]


def test_a_python_session_is_not_a_quote():
    text = "It fails:\n\n>>> import tern\n>>> tern.push(1)\nRingFull"
    assert words(text) == text


@pytest.mark.parametrize(
    "tail",
    [
        "-- \nAda Quill\nNever trust a ring.",
        "--\nAda",
        "Sent from my phone",
        "Ada Quill\nCompiler Engineer, Example Ltd\n+1 555 010 0199",
        "__________\nAda Quill\nhttps://example.org/ada",
        "_______________________________________________\ntern-dev mailing list\ntern-dev@example.org",
        "--\nTo unsubscribe from this list: send a line to\nmajordomo@example.org",
        "-" * 70 + "\nBuy our profiler today and save!\nhttp://example.org/ad\n" + "_" * 47 + "\nTern mailing list",
        "This mail is confidential. If you are not the intended\nrecipient, delete it.",
        "-----BEGIN PGP SIGNATURE-----\nVersion: 1\n\nAAAA\n=BBBB\n-----END PGP SIGNATURE-----",
        "-------------- next part --------------\nAn HTML attachment was scrubbed...\nURL:\n<http://example.org/a.html>",
    ],
)
def test_signatures_and_footers_are_nobodys_words(tail):
    assert words(f"{OWN}\n\n{tail}\n") == OWN
    assert words(f"> {OLD}\n\n{OWN}\n\n{tail}\n") == OWN


@pytest.mark.parametrize(
    "tail",
    [
        "Links\n-----\nhttps://example.org/ring",
        "--\nAda\n\n[1] https://example.org/ring",
        "--\nv2: use a mask",
        "-" * 60 + "\nAda Quill (2):\n  ring: wrap the tail\n  ring: test it",
        "-" * 60 + "\nSigned-off-by: Ada Quill <ada@example.org>",
        "The packet never reaches its intended recipient.",
        "We should ask on the kernel mailing list.",
        "Reviewed-by: Ada Quill <ada@example.org>",
    ],
)
def test_what_only_looks_like_a_signature_is_kept(tail):
    assert words(f"{OWN}\n\n{tail}\n") == f"{OWN}\n\n{tail}"


def test_a_mail_written_below_the_signature_delimiter():
    assert words(f"-- \n{OWN}") == OWN


def test_greeting_and_closing_join_the_nearest_remark():
    text = f"Hi Bo,\n\n> {OLD}\n\n{OWN}\n\n> And the rest of it.\n\nThanks,\nAda"
    assert pairs(text) == [(OLD, f"Hi Bo,\n\n{OWN}\n\nThanks,\nAda")]


def test_a_remark_keeps_only_the_nearest_words_of_one_writer():
    text = f">> Rings are slow.\n>\n> {OLD}\n> Ask <bo@example.org>\n>\n> -- \n> Bo\n>\n\n{OWN}"
    assert pairs(text) == [(f"{OLD}\nAsk <bo@example.org>", OWN)]


def test_a_long_quote_is_cut_to_its_end():
    ((quote, _),) = pairs(quoted("word " * 5000 + OLD) + f"\n{OWN}")
    assert len(quote) <= quotes.LONGEST_EXCERPT
    assert quote.endswith(OLD)


def test_the_body_is_kept_as_written():
    text = f"Bo wrote:\n> {OLD}\n\n{OWN}\n-- \nAda"
    assert zones.split(text).body == text


@pytest.mark.parametrize("rule", ["___", "---", "***", "~~~", "===", "_ _ _"])
def test_a_rule_with_nothing_below_it_costs_no_words(rule):
    assert zones.split(f"The ring wraps too early.\n\n{rule}\n").remarks[0].text.startswith("The ring wraps too early.")


@pytest.mark.parametrize(
    "introduction",
    [
        "---- Replied Message ----\n| From | Bo<bo@example.org> |\n| Date | 06/01/2020 |\n| Subject | Rings |",
        "-------- 原始邮件 --------\n发件人: Bo <bo@example.org>\n发送时间: 2020年6月1日\n主题: Rings\n",
        "Lähettäjä: Bo Reed\nLähetetty: maanantai\nVastaanottaja: Ada\nAihe: Rings\n",
        "Feladó: Bo Reed\nElküldve: hétfő\nCímzett: Ada\nTárgy: Rings\n",
        ">>> Bo Reed <bo@example.org> 6/1/2020 2:00 PM >>>",
        "---- On Mon, 01 Jun 2020 14:00:00 +0200 Bo Reed <bo@example.org> wrote ----\n",
        "Am 01.06.2020 14:00 schrieb Bo Reed <bo@example.org>:\n",
        "  ------------------ Original ------------------From:  Bo<bo@example.org>;Date:  Mon, Jun 1, 2020To: Ada",
        "-------- Oorspronkelijk bericht --------Van: Bo <bo@example.org> Datum: 01-06-20 14:00 Aan: Ada",
        "  Original Message  \nFrom: Bo Reed\nSent: Monday\nTo: Ada\nSubject: Rings\n",
        "Message du 01/06/20 14:00\nDe : Bo Reed\nA : Ada\nObjet : Rings\n",
        "Bo Reed <bo@example.org>\n06/01/2020 02:00 PM\n\nTo\nAda\ncc\n\nSubject\nRe: Rings\n",
        "2020年6月1日(月) 14:00 Bo Reed <bo@example.org>:\n",
        "2020-06-01 14:00 GMT+02:00 Bo Reed <bo@example.org>:",
        "Bo Reed/Example wrote on 06/01/2020 02:00:00 PM:\n",
        "在 2020-06-01 14:00:00，Bo Reed <bo@example.org> 写道：",
    ],
)
@pytest.mark.parametrize("own", [OWN, "No."])
def test_the_verdict_of_an_unmarked_quote_is_never_the_repliers(own, introduction):
    assert words(f"{own}\n\n{introduction}\nLGTM. {OLD}\n") == own


@pytest.mark.parametrize(
    "attribution",
    [
        "Bo Reed <bo@example.org> [2020-06-01 14:00:00]:\n\nHi,\n",
        "Hi,\n\nBo Reed <bo@example.org> schrieb am Mo., 1. Juni 2020,\n14:00:\n",
        "Hi,\n\npon., 1 cze 2020 o 14:00 Bo Reed <bo@example.org>\nnapisał(a):\n",
    ],
)
def test_an_attribution_that_is_wrapped_or_stands_apart_is_not_text(attribution):
    assert words(f"{attribution}\n> {OLD}\n\n{OWN}") == f"Hi,\n\n{OWN}"


@pytest.mark.parametrize("below", ["Please widen it.", "NAK", "1. it wraps at the wrong slot\n2. no test"])
def test_review_below_a_bare_double_hyphen_is_text(below):
    assert words(f"Two things\n--\n{below}\n").endswith(below)


def test_a_trailer_below_the_signature_counts():
    assert words(f"{OWN}\n\n-- \nAda\n\nAcked-by: Ada <ada@example.org>\n").endswith("Acked-by: Ada <ada@example.org>")


def test_a_reply_on_the_line_of_its_attribution_is_kept():
    attribution = "On Monday, June 1, 2020, 02:00:00 PM GMT+2, Bo Reed <bo@example.org> wrote:  "
    assert words(f"{OWN}    {attribution}\n \n LGTM. {OLD}\n") == OWN


@pytest.mark.parametrize(
    "opening",
    [
        "Pada tanggal Sen, 1 Jun 2020 pukul 14.00 Bo Reed <bo@example.org> menulis:",
        "Bo Reed <bo@example.org> 於 2020年6月1日 週一 下午2:00寫道：",
        "Jun 1, 2020, 14:00 by bo@example.org:",
        "จาก: Bo Reed\nส่ง: 1 มิถุนายน 2563 14:00\nถึง: tern\nชื่อเรื่อง: Rings",
        "From Bo Reed<bo@example.org>\n\nDate 06/01/2020 14:00\n\nTo tern\n\nSubject Rings",
    ],
)
def test_more_mailers_that_mark_no_quote(opening):
    assert words(f"{OWN}\n\n{opening}\n\n{OLD}") == OWN
