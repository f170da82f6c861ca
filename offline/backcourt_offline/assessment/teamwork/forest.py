"""A random forest of scikit-learn's trees, for tables of a few dozen rows.

On so few rows `RandomForestClassifier` spends most of its time in copying and checking each tree's
settings, and the result model grows thousands. Regression trees have the fewest checks. Fitted to
one column for each class, their squared error is the Gini impurity, so they split in the same way.
"""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from backcourt_models.arrays import Doubles, Flags, Floats, Ints


class Forest:
    """A classifier that starts without trees. `settings` are those of each tree."""

    def __init__(self, features: Doubles, labels: Ints, seed: int, **settings: int | None) -> None:
        self.settings = settings
        self._features = np.ascontiguousarray(features, np.float32)
        self._classes, self._labels = np.unique(labels, return_inverse=True)
        self._random = np.random.RandomState(seed)
        self._trees: list[Any] = []
        self._left_out: list[Flags] = []

    def grow(self, size: int) -> Forest:
        """Add trees until there are `size`, each fitted to a bootstrap sample of the rows."""
        count, targets = len(self._labels), np.eye(len(self._classes))[self._labels]
        with config_context(skip_parameter_validation=True):
            while len(self._trees) < size:
                rows = self._random.randint(count, size=count)
                tree = DecisionTreeRegressor(**self.settings, random_state=self._random)
                self._trees.append(tree.fit(self._features[rows], targets[rows], check_input=False))
                self._left_out.append(np.bincount(rows, minlength=count) == 0)
        return self

    def predict(self, features: Doubles) -> Ints:
        """Return the class with the most votes for each row."""
        return np.take(self._classes, self._votes(features).sum(axis=0).argmax(axis=1))

    def out_of_bag_accuracy(self) -> float:
        """Score each training row by the trees whose sample left it out."""
        votes = self._votes(self._features) * np.array(self._left_out)[..., None]
        return float(np.mean(votes.sum(axis=0).argmax(axis=1) == self._labels))

    def importance(self) -> Doubles:
        """Return each feature's share of the decrease in impurity."""
        total: Doubles = np.sum([tree.feature_importances_ for tree in self._trees], axis=0)
        return total / (float(total.sum()) or 1)

    def _votes(self, features: Doubles | Floats) -> Doubles:
        """Return each tree's chances of the classes, with the shape (trees, rows, classes)."""
        rows = np.ascontiguousarray(features, np.float32)
        votes = [tree.predict(rows, check_input=False) for tree in self._trees]
        return np.reshape(votes, (len(votes), len(rows), -1))
