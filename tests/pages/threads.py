"""Made-up list threads, written by several mail clients and saved as one page, with what they truly hold."""

import html
import random
import textwrap
from dataclasses import dataclass, field

NAMES = [
    "Ada Byron", "Bo Lindqvist", "Chidi Okafor", "Dörte Weiß", "Emil van Dijk", "Fang Li", "Giulia O'Neill",
    "Hiro Tanaka", "Inès Moreau", "Jan-Ole Berg",
]  # fmt: skip
VOCABULARY = (
    "allocator spill register loop header cache pass frame vector lane branch target module symbol linker "
    "section runtime budget metadata inliner verifier the a of with after before every some must could keeps "
    "breaks needs avoids moves drops rarely always IR MachineBlock `opt` isn't (maybe) and or because"
)
WORDS = VOCABULARY.split()
FOOTER = ["_" * 47, "Toy Developers mailing list", "toy-dev at lists.example.org",
          "https://lists.example.org/cgi-bin/mailman/listinfo/toy-dev"]  # fmt: skip
SCRUBBED = ["-------------- next part --------------", "An HTML attachment was scrubbed...",
            "URL: <http://lists.example.org/pipermail/toy-dev/attachments/20210304/5e1f/attachment.html>"]  # fmt: skip
SUBJECT = "[RFC] Keep the spill slots of every frame in one table that all later passes share"
SIGN_OFFS = [
    "-{first}", "~{first}", "- {first}", "Cheers,\n{first}", "Thanks,\n{first}", "Best regards,\n{name}",
    "{first}", "Regards,\n\n{first}", "-- \n{name}\nCompiler Engineer, Example Ltd",
    "Thanks,\n{first}\n\n--\nMeasure twice,\ncut once.", "--{first}", "/{first}",
]  # fmt: skip
CLIENTS = ["gmail", "apple", "outlook", "thunderbird", "mutt", "old outlook"]


@dataclass
class Writer:
    name: str
    client: str
    sign_off: str
    top_posts: bool

    @property
    def address(self):
        return "".join(c for c in self.name.lower() if c.isascii() and c.isalpha()) + " at example.org"


@dataclass
class Mail:
    writer: Writer
    number: int
    paragraphs: list[str]
    lines: list[str] = field(default_factory=list)


def paragraph(rng):
    sentences = (" ".join(rng.choices(WORDS, k=rng.randint(6, 16))) for _ in range(rng.randint(1, 4)))
    return " ".join(text[0].upper() + text[1:] + rng.choice("...?") for text in sentences)


def own_lines(writer, text):
    return textwrap.wrap(text, 72, break_on_hyphens=False) if writer.client in ("gmail", "mutt") else [text]


def marked(lines):
    return [f"> {line}".rstrip() for line in lines]


def quote_of(parent, replier, lines):
    name, address, day, minute = parent.writer.name, parent.writer.address, parent.number + 1, parent.number + 10
    first, _, last = name.partition(" ")
    if replier.client == "apple":
        return marked([f"On Mar {day}, 2021, at 14:{minute}, {name} <{address}> wrote:", "", *lines])
    if "outlook" in replier.client:
        old = replier.client == "old outlook"
        return [
            "-----Original Message-----" if old else "_" * 40,
            f"From: {last}, {first} [mailto:{address}]" if old else f"From: {name} <{address}<mailto:{address}>>",
            f"Sent: Monday, March {day}, 2021 2:{minute} PM",
            "To: toy-dev at lists.example.org",
            f"Subject: Re: [toy-dev] {SUBJECT}",
            "",
            *lines,
        ]
    attribution = {
        "gmail": f"On Mon, Mar {day}, 2021 at 2:{minute} PM {name} via toy-dev <\ntoy-dev at lists.example.org> wrote:",
        "thunderbird": f"On {day}.03.21 14:{minute}, {name} wrote:",
        "mutt": f"On Mon, Mar {day:02}, 2021 at 02:{minute}:00PM +0100, {name} wrote:",
    }[replier.client]
    return [*attribution.split("\n"), *marked(lines)]


def write(rng, writer, number, parent):
    mail = Mail(writer, number, [paragraph(rng) for _ in range(rng.randint(1, 2))])
    own = [line for text in mail.paragraphs for line in [*own_lines(writer, text), ""]]
    signed = writer.sign_off.format(first=writer.name.split()[0], name=writer.name).split("\n")
    if not parent:
        mail.lines = own + signed
    elif writer.top_posts:
        footer = FOOTER if rng.random() < 0.5 else []
        mail.lines = [*own, *signed, "", *quote_of(parent, writer, parent.lines + footer)]
    else:
        answered = own_lines(parent.writer, rng.choice(parent.paragraphs))
        mail.lines = [*quote_of(parent, writer, answered), "", *own, *signed]
    return mail


def wrapped(line, width=80):
    """As an archive wraps a line: by the columns of its HTML, and with no regard for quote marks."""
    pieces = textwrap.wrap(html.escape(line), width, break_long_words=False, break_on_hyphens=False)
    return [html.unescape(piece) for piece in pieces] or [""]


def thread(seed, unsigned=0.0):
    """The page, the mails that are on it, and the earlier ones that are at most quoted."""
    rng = random.Random(seed)
    writers = []
    for name in rng.sample(NAMES, 4):
        client = rng.choice(CLIENTS)
        sign_off = "" if rng.random() < unsigned else rng.choice(SIGN_OFFS)
        writers.append(Writer(name, client, sign_off, "outlook" in client or rng.random() < 0.5))
    mails = []
    for number in range(rng.randint(4, 8)):
        parent = rng.choice(mails[-2:]) if mails else None
        writer = rng.choice([each for each in writers if not parent or each is not parent.writer])
        mails.append(write(rng, writer, number, parent))
    cut = rng.randint(0, 3)
    lines = [f"toy dev - Mar 2021 - {SUBJECT}", ""]
    for mail in mails[cut:]:
        body = [*mail.lines, *(SCRUBBED if rng.random() < 0.3 else []), ""]
        lines += [piece for line in body for piece in (wrapped(line) if seed % 2 else [line])]
    return "\n".join(lines), mails[cut:], mails[:cut]
