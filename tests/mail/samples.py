"""Made-up mail for the tests of this folder."""

from ingest.mail import parser, zones

DIFF = """\
diff --git a/src/ring.c b/src/ring.c
index 1111111..2222222 100644
--- a/src/ring.c
+++ b/src/ring.c
@@ -40,7 +40,9 @@ static int ring_push(struct ring *ring, int item)
 {
 \tint slot;
\x20
-\tslot = ring->tail++;
+\tif (ring_is_full(ring))
+\t\treturn -EBUSY;
+\tslot = ring->tail++ & ring->mask;
 \tring->items[slot] = item;
 \treturn 0;
 }
"""


def mail(body="Hello.\n", **fields):
    """Fields are named with `_` for `-`, and None leaves one out."""
    fields = {
        "From": "Ada Quill <ada@example.org>",
        "Subject": "Ring buffers",
        "Date": "Mon, 1 Jun 2020 14:00:00 +0200",
        "Message_ID": "<one@example.org>",
    } | fields
    head = "".join(f"{name.replace('_', '-')}: {value}\n" for name, value in fields.items() if value is not None)
    return f"{head}\n".encode() + (body if isinstance(body, bytes) else body.encode())


def multipart(*parts, subtype="mixed", **fields):
    body = "".join(f"--cut\n{part}\n" for part in parts) + "--cut--\n"
    return mail(body, Content_Type=f'multipart/{subtype}; boundary="cut"', **fields)


def record(data):
    (found,) = parser.parse(data)
    return found


def message(data):
    (found,) = record(data).messages
    return found


def quoted(text, marks="> "):
    return "".join(f"{marks}{line}\n" for line in text.splitlines())


def words(text):
    return "\n\n".join(remark.text for remark in zones.split(text).remarks)
