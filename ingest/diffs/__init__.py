"""Unified diffs: their hunks and paths, and the definition in which a hunk ends."""

from ingest.diffs.functions import function_at_end
from ingest.diffs.locating import Locator
from ingest.diffs.unified import Hunk, hunk_up_to, hunks, last_line, patch_id, paths

__all__ = ["Hunk", "Locator", "function_at_end", "hunk_up_to", "hunks", "last_line", "patch_id", "paths"]
