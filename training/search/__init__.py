"""Fits the weights by which search ranks discussions."""
