"""`KnowledgeBase`, the one class behind the command line, the web pages and MCP.

Its methods import what they need when called, so that a search does not wait for the parsers to load.
"""

from kb.api.advice import AdviceMethods
from kb.api.queries import QueryMethods
from kb.api.writing import WritingMethods


class KnowledgeBase(QueryMethods, AdviceMethods, WritingMethods):
    """A review history in one file. Only `ingest` makes the file; reading never changes it.

    `reporter` hears of progress and warnings; by default nothing is printed. Threads may share an instance.
    """
