"""Fits a logistic regression and turns it into the table of weights that the package ships."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from kb.text.classifier import ALWAYS, SCALE, Classifier

# A word seen this seldom says more about its writer or its topic than about the label.
_FEWEST = 3
_LIGHTEST = 4


@dataclass(frozen=True)
class Recipe:
    """The settings of a fit, chosen by cross-validation."""

    # scikit-learn's C.
    freedom: float
    # Words count for less than cues, which are fewer and carry over better to other communities.
    word_value: float
    # Added to the logits, since the labelled sample's shares are not the natural ones.
    lean: Mapping[str, float]

    def value(self, feature: str) -> float:
        """What the feature's presence counts for."""
        return 1.0 if feature[0] in "#@" else self.word_value


def fit(features: Sequence[set[str]], labels: Sequence[str], weights: Sequence[float], recipe: Recipe) -> Classifier:
    """A model of the labels."""
    seen = Counter(feature for example in features for feature in example)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(
        {feature: recipe.value(feature) for feature in sorted(example) if seen[feature] >= _FEWEST}
        for example in features
    )
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    fitted = LogisticRegression(C=recipe.freedom, max_iter=500).fit(matrix, labels, sample_weight=weights)
    names = tuple(map(str, fitted.classes_))
    table = {
        feature: tuple(round(weight * recipe.value(feature) * SCALE) for weight in column)
        for feature, column in zip(vectorizer.feature_names_, fitted.coef_.T, strict=True)
    }
    table = {feature: row for feature, row in table.items() if max(map(abs, row)) >= _LIGHTEST}
    table[ALWAYS] = tuple(
        round((weight + recipe.lean.get(name, 0)) * SCALE)
        for name, weight in zip(names, fitted.intercept_, strict=True)
    )
    return Classifier(names, table)
