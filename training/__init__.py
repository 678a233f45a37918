"""Trains and measures the models of stances and outcomes: `python -m training --help`."""
