"""Fixed sentences by which a model is recognised, calibrated and compared with its export."""

import numpy as np

from kb.search.arrays import Floats
from kb.search.models import Encoder

# Exports of one model agree above 0.98; different models, even of one family, are far below.
SAME_MODEL = 0.95
SENTENCES = (
    "This loop reads one element past the end of the buffer when the list is empty.",
    "Could the installation guide say which versions are supported?",
    "We meet in the library on Thursday; bring an umbrella.",
    "The lock is released before `flush_queue()` returns, so two threads can race here.",
    "I measured a 12% slowdown on the large benchmark, mostly in allocation.",
    "Die Übersetzung des Menüs fehlt noch.",
    "Thanks",
    "Renaming the option would break every existing configuration file. " * 6,
)


def fingerprint(encoder: Encoder) -> Floats:
    vector: Floats = encoder.encode(SENTENCES[:1])[0]
    return vector


def floor(encoder: Encoder) -> float:
    """The cosine of unrelated texts: near 0 for some models, and 0.7 for others."""
    cosines = encoder.encode(SENTENCES, query=True) @ encoder.encode(SENTENCES).T
    return min(float(cosines[~np.eye(len(SENTENCES), dtype=bool)].mean()), 0.95)
