"""What the RBF network, the MELM and the Gaussian process share: scaled inputs and a weighted sum of features."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.estimator import Regressor
from drillnum._base.types import Array
from drillnum._base.validation import check_shape, check_whole
from drillnum.backend.regressors import predict
from drillnum.preprocess.scaling import MinMaxScaler
from drillnum.reference.distinct import DistinctRows, merge_repeats

SHARED_STATE = ("weights_", "intercept_", "scaler_", "n_features_in_", "trained_on_")


class ScaledRegressor(Regressor):
    """Predicts `intercept_ + features((X - scaler_.center) * input_gain) @ weights_`."""

    scaler_: MinMaxScaler
    weights_: Array
    intercept_: float

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to X (rows, inputs) and y (rows,), in any units. A fit that fails leaves the model as it was."""
        before = vars(self).copy()
        try:
            table, target = self._training_data(X, y)
            largest = np.abs(target).argmax()
            if target[largest] and not 1e-100 <= abs(target[largest]) <= 1e100:
                raise InputError(f"y[{largest}] is {target[largest]}, too extreme to square. Give y in other units.")
            self.scaler_ = MinMaxScaler().fit(table)
            offset = float(np.median(target))  # the median of a constant target is exact, and so is its prediction
            self._fit_scaled(merge_repeats(self.scaler_.transform(table), target - offset))
            self.intercept_ += offset
        except BaseException:
            self.__dict__ = before
            raise
        return self

    def _fit_scaled(self, rows: DistinctRows) -> None:
        """Set `weights_`, `intercept_` and whatever defines the features."""
        raise NotImplementedError

    @property
    def input_gain(self) -> Array:
        """The features are computed from `(X - scaler_.center) * input_gain`."""
        return self.scaler_.gain

    def _predict_with(self, twin: Callable[..., Array], table: Array, *features: Any) -> Array:
        return predict(twin, table, self.scaler_.center, self.input_gain, *features, self.weights_, self.intercept_)

    def _check_shared_state(self, features: int) -> None:
        if not isinstance(self.scaler_, MinMaxScaler):
            raise InputError("its scaler is missing")
        check_shape(self.scaler_.low_, "the scaler", (check_whole(self.n_features_in_, "the number of inputs"),))
        check_shape(self.weights_, "weights_", (check_whole(features, "the number of output weights"),))
        check_shape(np.asarray(self.intercept_), "intercept_", ())
