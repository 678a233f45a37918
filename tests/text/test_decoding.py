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
        ("Zoë wrote".encode("utf-16-le"), None, "Zoë wrote"),
        ("Zoë wrote".encode("utf-16-be"), None, "Zoë wrote"),
        ("Zoë".encode("utf-32"), None, "Zoë"),
        (b"Zo\xeb \x93hi\x94", "iso-8859-1", "Zoë “hi”"),
        (b"Zo\xeb", "us-ascii", "Zoë"),
        (b"Zo\xeb", "x-unknown", "Zoë"),
        ("Zoë".encode(), "windows-1252", "Zoë"),
        ("Zoë, ".encode() + b"Ren\xe9", "utf-8", "Zoë, René"),
        ("привет".encode("koi8-r"), '"KOI8-R"', "привет"),
        ("朱镕基".encode("gbk"), "gb2312", "朱镕基"),
        ("日本語".encode("iso-2022-jp"), "ISO-2022-JP", "日本語"),
        ("日本語".encode("iso-2022-jp"), None, "日本語"),
        ("שלום".encode("iso-8859-8"), "iso-8859-8-i", "שלום"),
        (b"plain text", "utf-16", "plain text"),
        (b"\\ud800 \xe9", "unicode_escape", "\\ud800 é"),
        (b"Zo\xeb", "base64", "Zoë"),
        (b"+2AA-", "utf-7", "\ufffd"),
    ],
)
def test_decode(data, charset, text):
    assert decode(data, charset) == text


RUSSIAN = "Я думаю, что этот патч не стоит принимать, потому что он ломает сборку на старых системах."
CHINESE = "我认为这个补丁不应该合并，因为它会导致旧系统上的编译失败。请先修改以后再发给我们看一下。"
JAPANESE = "このパッチは古いシステムでビルドが失敗するので、まだ取り込まないほうがいいと思います。"


@pytest.mark.parametrize(
    ("words", "charset"),
    [
        (RUSSIAN, "koi8-r"),
        (RUSSIAN, "cp1251"),
        (CHINESE, "gbk"),
        (JAPANESE, "euc-jp"),
        (JAPANESE, "shift-jis"),
        ("이 패치는 오래된 시스템에서 빌드가 실패하기 때문에 아직 적용하지 않는 것이 좋겠습니다.", "euc-kr"),
        ("Déjà vu : l’été dernier, Hélène a préféré écrire à côté « où ça gêne » – très étrange.", "cp1252"),
    ],
)
def test_a_charset_that_nobody_declared(words, charset):
    text = f"Subject: Re: a patch\n\n{words}\n"
    assert decode(text.encode(charset)) == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.binary(), st.none() | st.text('utf8-\0é"', max_size=8) | st.sampled_from(sorted(encodings.aliases.aliases)))
def test_any_bytes_give_text_that_can_be_stored(data, charset):
    stored = decode(data, charset).encode()
    assert b"\0" not in stored
    assert b"\r" not in stored
