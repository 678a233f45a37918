"""Bounds on input, far above real use. Past one, that item alone is refused."""

MEGABYTE = 1 << 20

ITEM_BYTES = 64 * MEGABYTE
# An answer that is read whole, such as a page of JSON. Downloads are streamed, and may be larger.
HTTP_PAGE_BYTES = 128 * MEGABYTE
HTTP_ANSWER_BYTES = 16 * 1024 * MEGABYTE
ARCHIVE_DEPTH = 4
# Expanded size over compressed size. Mail reaches about 10, and JSON dumps 50.
EXPANSION_RATIO = 500
# The ratio applies beyond this size, so that one oversized mail does not cost the rest of its archive.
EXPANSION_FREE_BYTES = 2 * ITEM_BYTES
MIME_DEPTH = 50


def in_words(size: int) -> str:
    """A limit as a refusal names it."""
    return f"{size / MEGABYTE:,.0f} MB" if size >= MEGABYTE else f"{size:,} bytes"
