"""Parsers of mail: headers, MIME, quotes, patches, and the notices that robots relay from forges."""
