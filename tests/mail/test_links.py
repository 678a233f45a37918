import pytest

from ingest.mail import links
from tests.mail.samples import mail, message

KITTY = "https://example.org/archives/list/dev@example.org"


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"Archived_At": "<https://example.org/1>", "List_Id": "<a.vger.kernel.org>"}, "https://example.org/1"),
        ({"List_Archive": "<https://lore.kernel.org/tern/>"}, "https://lore.kernel.org/tern/a%2Fb@example.org/"),
        ({"X_Mailing_List": "tern@vger.kernel.org"}, "https://lore.kernel.org/all/a%2Fb@example.org/"),
        ({"List_Archive": f"<{KITTY}/>"}, f"{KITTY}/message/2NC4ZKNKMHM47I6DPFAUK72GBNBTMAJH/"),
        ({"List_Archive": "<https://example.org/pipermail/tern/>"}, None),
        ({"Archived_At": "<javascript:alert(1)>"}, None),
    ],
)
def test_a_mail_links_to_its_own_page_or_to_none(fields, url):
    assert message(mail(Message_ID="<a/b@example.org>", **fields)).url == url


def test_a_pattern_takes_the_escaped_id():
    assert links.from_pattern("https://example.org/?m={id}", "a&b@c") == "https://example.org/?m=a%26b@c"
