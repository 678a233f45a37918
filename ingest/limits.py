"""Bounds on input, far above real use. Past one, that item alone is refused."""

MEGABYTE = 1 << 20

ITEM_BYTES = 64 * MEGABYTE
HTTP_ANSWER_BYTES = 1024 * MEGABYTE
ARCHIVE_DEPTH = 4
# Expanded size over compressed size. Mail reaches about 10, and JSON dumps 50.
EXPANSION_RATIO = 500
MIME_DEPTH = 50
