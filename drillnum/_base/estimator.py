"""scikit-learn's regressor protocol, without depending on scikit-learn."""

from typing import Any

import numpy as np

from drillnum._base.archive import digest
from drillnum._base.errors import InputError
from drillnum._base.model import Model
from drillnum._base.types import Array
from drillnum._base.validation import as_table, as_target


class Regressor(Model):
    """A model with `fit(X, y)` and `predict(X)`. Subclasses list `n_features_in_` and `trained_on_` in `_saved`."""

    n_features_in_: int
    trained_on_: dict[str, Any]

    def predict(self, X: Any) -> Array:
        raise NotImplementedError

    def score(self, X: Any, y: Any) -> float:
        """Return the coefficient of determination, 1 - SSE/SST; for a constant `y`, 1 if it is met and else 0."""
        predicted = self._point_prediction(X)
        measured = as_target(y, len(predicted))
        residual, total = np.sum((measured - predicted) ** 2), np.sum((measured - measured.mean()) ** 2)
        return float(1 - residual / total) if total else float(residual == 0)

    def _point_prediction(self, X: Any) -> Array:
        return self.predict(X)

    def _training_data(self, X: Any, y: Any) -> tuple[Array, Array]:
        """Check a training table and its target, and record what the model is trained on."""
        table = as_table(X)
        target = as_target(y, len(table))
        self.n_features_in_ = table.shape[1]
        self.trained_on_ = {"shape": table.shape, "sha256": digest(table, target)}
        if names := _column_names(X):
            self.trained_on_["columns"] = names
        return table, target

    def _prediction_data(self, X: Any) -> Array:
        """Check that the model is fitted, and that `X` is a table like the one it was fitted on."""
        self._check_fitted()
        table = as_table(X)
        self._check_width(table.shape[1])
        if (fitted := self.trained_on_.get("columns")) and (names := _column_names(X)) and names != fitted:
            raise InputError(f"X has the columns {names}, but the model was fitted on {fitted}. Pass X[{fitted}].")
        return table

    def _check_width(self, columns: int) -> None:
        if columns != self.n_features_in_:
            raise InputError(
                f"X has {columns} features, but {type(self).__name__} is expecting {self.n_features_in_} features "
                "as input. Pass the columns that it was fitted on, in the same order."
            )

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, Tags, TargetTags

        return Tags(estimator_type="regressor", target_tags=TargetTags(required=True), regressor_tags=RegressorTags())


def _column_names(X: Any) -> list[str]:
    """A frame's headings, or none where its columns are only numbered."""
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []
