"""Fits a logistic regression and turns it into the table of weights that the package ships."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from kb.derive.wording.linear import ALWAYS, SCALE, Model

# Words count for less than cues, which are fewer and carry over better to other communities.
_WORD_VALUE = 0.4
_STRENGTH = 0.3
# A word seen this seldom says more about its writer or its topic than about the label.
_FEWEST = 3
_LIGHTEST = 4


def fit(
    features: Sequence[set[str]], labels: Sequence[str], weights: Sequence[float], lean: Mapping[str, float]
) -> Model:
    """A model of the labels. `lean` is added to the logits of labels that would be claimed too seldom."""
    seen = Counter(feature for example in features for feature in example)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {feature: _value(feature) for feature in sorted(example) if seen[feature] >= _FEWEST} for example in features
    )
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    fitted = LogisticRegression(C=_STRENGTH, max_iter=500).fit(matrix, labels, sample_weight=weights)
    names = tuple(map(str, fitted.classes_))
    table = {
        feature: tuple(round(weight * _value(feature) * SCALE) for weight in column)
        for feature, column in zip(vectorizer.feature_names_, fitted.coef_.T, strict=True)
    }
    table = {feature: row for feature, row in table.items() if max(map(abs, row)) >= _LIGHTEST}
    table[ALWAYS] = tuple(
        round((weight + lean.get(name, 0)) * SCALE) for name, weight in zip(names, fitted.intercept_, strict=True)
    )
    return Model(names, table)


def _value(feature: str) -> float:
    return 1.0 if feature[0] in "#@" else _WORD_VALUE
