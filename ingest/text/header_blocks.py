"""The `From: … Sent: …` block that mailers write, in the user's language, above a quoted or forwarded mail."""

import re
from typing import Literal, NamedTuple

Field = Literal["From", "Date", "To", "Cc", "Subject", "Other"]

_NAMES: dict[Field, str] = {
    "From": "From|Von|De|Da|Van|Från|Fra|Od|От|От кого|Від|Lähettäjä|Feladó|Kimden|De la|Dari|Từ|Από|מאת"
    "|من|จาก|Nuo|Saatja|Šalje|Nadawca|Expéditeur|Mittente|发件人|寄件者|寄件人|差出人|送信元|보낸 사람|보낸사람",
    "Date": "Date|Sent|Datum|Gesendet|Envoyé|Enviado|Enviada|Enviado el|Enviada em|Fecha|Data|Inviato|Verzonden"
    "|Skickat|Sendt|Dato|Wysłano|Odesláno|Lähetetty|Päiväys|Elküldve|Küldve|Dátum|Gönderildi|Gönderilme|Tarih|Trimis"
    "|Отправлено|Дата|Надіслано|Στάλθηκε|נשלח|Poslano|Dikirim|Đã gửi|تم الإرسال|ส่ง"
    "|发送时间|发送日期|日期|时间|寄件日期|傳送時間|送信日時|日付|보낸 날짜|날짜",
    "To": "To|An|À|A|Pour|Para|Aan|Till|Til|Do|Komu|Кому|Vastaanottaja|Címzett|Kime|Către|Kepada|Đến|Προς|אל"
    "|إلى|ถึง|Kam|Prima|Adresat|收件人|收件者|宛先|받는 사람|받는사람",
    "Cc": "Cc|CC|Kopie|Kopia|Kopi|Kopio|DW|Копия|抄送|抄送人|副本|참조",
    "Subject": "Subject|Betreff|Objet|Sujet|Asunto|Assunto|Oggetto|Onderwerp|Ämne|Emne|Temat|Předmět|Aihe|Tárgy|Konu"
    "|Subiect|Subjek|Chủ đề|Тема|Θέμα|נושא|主题|主旨|件名|제목|الموضوع|ชื่อเรื่อง|Tema|Teema|Predmet",
    "Other": "Reply-To|Importance|Attachments|Message-ID|Message-Id|Content-Type|Anlagen|Wichtigkeit|Bcc|BCC",
}
_FIELDS = {name: field for field, names in _NAMES.items() for name in names.split("|")}
_REACH = 300
# Thai's vowel signs are no letters to `\w`.
_LINE = re.compile(r"[ \t]{0,8}+\*?([^\W\d][\w\u0e31-\u0e4e -]{0,14}?)\*? ?(?::\*?(?:\s++|$)|：\s*+)")
_START = r"\n(?![>\n])[ \t]{0,8}+\*?+(?:%s)\*? ?[:：]"
_FROM_FIELD = re.compile(_START % _NAMES["From"])
# A patch pasted into a reply has From, Date and Subject too, but was sent to nobody.
_DELIVERY_FIELD = re.compile(_START % f"{_NAMES['To']}|{_NAMES['Date'].removeprefix('Date|')}")
_KNOWN_FIELD = _START % "|".join(_FIELDS)
_ANY_FIELD = _START % r"[^\W\d][\w\u0e31-\u0e4e -]{0,16}"
# A long field is wrapped, and text made from HTML has an empty line after each.
_BLOCK = re.compile(
    rf"(?:{_ANY_FIELD}[^\n]*+(?:(?:\n[^\n>][^\n]*+){{1,6}}?(?={_ANY_FIELD})|\n(?={_KNOWN_FIELD}))?){{2,12}}+"
    r"(?:\n[^\n>][^\n]{0,60}+(?=\n\n))?"
)
_FIELDS_ABOVE = re.compile(rf"(?:{_KNOWN_FIELD}[^\n]*+)++\Z")
_FORWARDED = (
    r"(?:Start of )?Forwarded|Weitergeleitete|Message transféré|Mensaje reenviado|Mensagem (?:re)?encaminhada"
    r"|Messaggio inoltrato|Doorgestuurd|Vidarebefordrat|Videresendt"
    r"|Пересылаемое|Перенаправленное|Treść przekazanej|转发|轉寄|転送"
)
_QUOTED = (
    r"Original|Repl(?:y|ied) message|Ursprüngliche?|Message (?:d'origine|original)|Mail (?:original|d'origine)"
    r"|Mensa[jg]em? original|Messaggio originale|Oorspronkelijk|Origineel|Opprinnelig|Oprindelig|Alkuperäinen"
    r"|Původní|Oryginalna|Wiadomość oryginalna|Eredeti|Исходное"
    r"|邮件原件|原始邮件|原始郵件|回复的原邮件|元のメッセージ|원본"
)
_BANNER = re.compile(
    rf"\n {{0,4}}+(?:[-‐]{{2,40}}+ {{0,2}}+(?:(?P<forwarded>{_FORWARDED})|{_QUOTED})[^\n]{{0,80}}+"
    # BlackBerry's has no hyphens, and Orange's only a date.
    r"|Original Message *+|Message du \d\d/\d\d/\d\d[\d :]*+"
    r"|(?P<apple>Begin forwarded message|Anfang der weitergeleiteten Nachricht|Début du message (?:transféré|réexpédié)"
    r"|Inicio del mensaje reenviado|Inizio messaggio inoltrato|Begin doorgestuurd bericht) ?:)(?=\n)",
    re.IGNORECASE,
)
# mutt, Gnus and KMail close a forward, and the forwarder may write on below.
_END_OF_FORWARD = re.compile(r"\n-{3,40}+ ?(?:Ende? |Fin |Fine |Einde )[^\n]{5,50}+(?<=---)-*+(?=\n)", re.IGNORECASE)
# Samsung's phones and QQ Mail write the banner and the fields on one line, and Yahoo the reply and its attribution.
_RUN_IN_BANNER = re.compile(
    rf"--------(?<!-{{9}})-{{0,22}}+ ?(?i:{_QUOTED})[^\n-]{{0,20}}+-{{8,30}}+(?:{_NAMES['From']}) ?[:：]"
)
_RUN_IN_ATTRIBUTION = re.compile(r"(\n[^\n>][^\n]*?\S) {2,8}+(?=On \w{3,6}day, [^\n]{10,200}? wrote: *+\n)")
# Lotus Notes gives the writer and the time without labels, and each label a line of its own.
_NOTES = re.compile(
    r"\n([^\n>][^\n]{0,99}+)\n(?:Sent by: [^\n]*+\n++)?(\d\d?[/.]\d\d?[/.][^\n]{2,20}+)\n++"
    r"(?:Please respond to\s[^\n]*+\n++)?To *+\n(?:[^\n]*+\n){1,12}?Subject *+\n[^\n]*+"
)
# NetEase lays the block out as a table.
_TABLE_ROW = re.compile(rf"\n\| ({'|'.join(_FIELDS)}) \| ([^\n]*?) ?\|(?=\n)")
# Without its rules, such a table has no colons.
_BARE_TABLE = re.compile(
    r"\nFrom ([^\n]*@[^\n]*+)\n++Date ([^\n]*\d:\d\d[^\n]*+)\n++(?:(?:To|Cc) [^\n]*+\n++)*+Subject "
)
_GROUPWISE = re.compile(r"\n>>> ([^\n<>]{0,80}<[^\n<>]++>) ([^\n>]*\d:\d\d[^\n>]*+)>>>(?=\n)")
# Each of those four has a line that starts so.
_MAY_BE_UNUSUAL = re.compile(r"\n(?:Subject|Date |\| |>>> )")


class HeaderBlock(NamedTuple):
    """Where a block lies in a text, with its banner, and whether that says "Forwarded"."""

    start: int
    end: int
    forwarded: bool


def field(line: str) -> tuple[Field, str] | None:
    """The English name and the value of the field on this line, if it holds one."""
    found = _LINE.match(line)
    name = found and _FIELDS.get(found[1])
    return (name, line[found.end() :].strip()) if found and name else None


def fields(block: str) -> dict[Field, str]:
    """The first value of each field of a block. A line without a name continues the one above."""
    values: dict[Field, str] = {}
    current = None
    for line in block.split("\n"):
        if found := field(line):
            current = None if found[0] in values else found[0]
            values.setdefault(*found)
        elif current:
            values[current] = f"{values[current]} {line.strip()}".strip()
    return values


def normalized(text: str) -> str:
    """The text with the blocks of unusual mailers in the usual layout."""
    # Mailers that make text from HTML leave no-break spaces in indents, and French has one before a colon.
    text = text.replace("\xa0", " ")
    if "-" * 8 in text:
        text = _RUN_IN_BANNER.sub("\n-----Original Message-----\nFrom: ", text)
    if "  On " in text:
        text = _RUN_IN_ATTRIBUTION.sub(r"\1\n", text)
    if not _MAY_BE_UNUSUAL.search(text):
        return text
    if "\nSubject\n" in text or "\nSubject \n" in text:
        text = _NOTES.sub(r"\nFrom: \1\nSent: \2\n", text)
    if "\nDate " in text:
        text = _BARE_TABLE.sub(r"\nFrom: \1\nSent: \2\nSubject: ", text)
    if " |\n| " in text:
        text = _TABLE_ROW.sub(lambda row: f"\n{row[1]}: {row[2]}" + "\n" * (_FIELDS[row[1]] == "Subject"), text)
    return _GROUPWISE.sub(r"\nFrom: \1\nSent: \2\n", text) if " >>>\n" in text else text


def find(text: str, start: int = 0) -> HeaderBlock | None:
    """The first block that is not itself quoted. The text starts and ends with a line break."""
    while sender := _FROM_FIELD.search(text, start):
        block = _BLOCK.match(text, sender.start())
        start, reach = block.end() if block else sender.end(), max(0, sender.start() - _REACH)
        # Thunderbird puts Subject and Date between its banner and From, and Hotmail puts them first too.
        if banners := list(_BANNER.finditer(text, reach, sender.start() + 1)):
            end = block.end() if block else text.index("\n", sender.end())
            return HeaderBlock(banners[-1].start(), end, banners[-1].lastgroup is not None)
        if block and _DELIVERY_FIELD.search(block[0]):
            above = _FIELDS_ABOVE.search(text, reach, sender.start())
            return HeaderBlock((above or sender).start(), block.end(), False)
    return None


def end_of_forward(text: str, block: HeaderBlock) -> tuple[int, int]:
    """The span of the line that closes the mail under this block; empty, at the text's end, if there is none."""
    closing = _END_OF_FORWARD.search(text, block.end) if block.forwarded else None
    return closing.span() if closing else (len(text) - 1, len(text) - 1)


def is_banner(line: str) -> bool:
    """Whether the line is one such as "-----Original Message-----"."""
    return _BANNER.match(f"\n{line.strip()}\n") is not None


def without_banners(text: str) -> str:
    return _BANNER.sub("", text) if "--" in text or "‐‐" in text or ":\n" in text else text
