"""Counts in words."""


def plural(noun: str, number: int) -> str:
    """The noun as it is written after this number."""
    return noun if number == 1 else f"{noun}es" if noun.endswith("ch") else f"{noun}s"


def counted(number: int, noun: str) -> str:
    """The number with its noun, such as "1 hunk" or "1,200 patches"."""
    return f"{number:,} {plural(noun, number)}"
