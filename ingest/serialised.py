"""Records as JSON. What is left of an input after someone's messages are forgotten is kept so."""

import msgspec

from ingest.items import BadInput
from ingest.records import Discussion

_decoder = msgspec.json.Decoder(list[Discussion])


def dump(records: list[Discussion]) -> bytes:
    return msgspec.json.encode(records)


def parse(data: bytes) -> list[Discussion]:
    try:
        return _decoder.decode(data)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise BadInput(f"damaged records: {error}") from error
