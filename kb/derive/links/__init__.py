"""Links between discussions.

Each discussion makes claims about others, and offers fingerprints by which others can name it. A claim
is resolved again whenever what it names comes or goes, so the order of arrival does not matter.
"""
