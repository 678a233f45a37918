"""Trains and measures the models of stances, outcomes and points: `python -m training --help`."""
