from tests.advice.checkouts import repository

__all__ = ["repository"]
