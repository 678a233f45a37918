import encodings.aliases

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.text.decoding import decode


@pytest.mark.parametrize(
    ("data", "charset", "text"),
    [
        (b"a\r\nb\rc\n\0", None, "a\nb\nc\n"),
        ("\ufeffZoë".encode(), "iso-8859-1", "Zoë"),
        ("Zoë wrote".encode("utf-16"), "utf-8", "Zoë wrote"),
        ("Zoë wrote".encode("utf-16-be"), "utf-16be", "Zoë wrote"),
        ("Déjà vu : l’été".encode("cp1252"), None, "Déjà vu : l’été"),
        ("Zoë".encode("utf-32"), None, "Zoë"),
        (b"Zo\xeb \x93hi\x94", "iso-8859-1", "Zoë “hi”"),
        (b"Zo\xeb", "us-ascii", "Zoë"),
        (b"Zo\xeb", "x-unknown", "Zoë"),
        ("Zoë".encode(), "windows-1252", "Zoë"),
        ("привет".encode("koi8-r"), '"KOI8-R"', "привет"),
        ("朱镕基".encode("gbk"), "gb2312", "朱镕基"),
        ("日本語".encode("iso-2022-jp"), "ISO-2022-JP", "日本語"),
        ("שלום".encode("iso-8859-8"), "iso-8859-8-i", "שלום"),
        (b"a+AF8-b +2AA-", "utf-7", "a_b ?"),
        ("한글".encode("euc-kr"), "ks_c_5601-1987", "한글"),
        ("한글 too".encode("iso-2022-kr"), "ISO-2022-KR", "한글 too"),
        ("中文 too".encode("hz"), "hz-gb-2312", "中文 too"),
        (b"Plain words", "iso-2022-cn", "Plain words"),
        (b"Zo\xeb", "base64", "Zoë"),
        ("привет".encode("cp1251"), "cp-1251", "привет"),
        (b"\xff\xfe", None, ""),
        (b"", None, ""),
    ],
)
def test_decode(data, charset, text):
    assert decode(data, charset) == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.binary(), st.none() | st.text('utf8-\0é"', max_size=8) | st.sampled_from(sorted(encodings.aliases.aliases)))
def test_any_bytes_give_text_that_can_be_stored(data, charset):
    stored = decode(data, charset).encode()
    assert b"\0" not in stored
    assert b"\r" not in stored
