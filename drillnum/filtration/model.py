"""Filtrate volume from a mud check: a regressor, held to what unseen wells support and tied to the last test."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.model import Model
from drillnum._base.records import MudChecks, check_record
from drillnum._base.types import Array, Progress
from drillnum._base.validation import as_table, check_shape
from drillnum.backend.filtrate import estimate_filtrate
from drillnum.filtration.history import arrange
from drillnum.filtration.inputs import BASIC_INPUTS, LastTest, filtrate_column, input_table, single_check
from drillnum.reference.filtrate import BASES, Checks, FiltrateSettings

if TYPE_CHECKING:
    from drillnum.models.scaled import ScaledRegressor


class FiltratePrediction(NamedTuple):
    """One entry for each check. A check that lacks its density or viscosity gets NaN, and is flagged."""

    filtrate_ml: Array
    low_ml: Array  # with high_ml, an 80% interval
    high_ml: Array
    out_of_range: Array  # an input or the last test lies outside the training data
    basis: Array  # "no_test", "test_alone" (the mud at that test is unknown) or "tracked"


class FiltrationModel(Model):
    """Predicts API filtrate in mL, with an 80% interval, from density and Marsh funnel viscosity.

    Args:
        model: "default" starts from the well's last test where there is one. Without one, it follows its RBFNN-GO
            only as far as held-out wells bear that out. "rbf", "rbf-go", "melm" and "melm-go" are the models of [FV]
            as published, which do neither.
        further_inputs: More columns to predict from, such as solids.
        screen: Leave the rows that the GPR-Mahalanobis screen flags out of the regressor's fit. All but gross
            slips still count in the mean, the tracking and the intervals, because new wells will have such rows too.
        n_jobs: Threads for the growth optimizer; the result does not depend on it.

    Fitted: `inputs_` (column names), `regressor_`, `settings_` (see `reference.filtrate.FiltrateSettings`),
    `typical_inputs_` (their medians) and `trained_on_`, whose "screened_lines" lists what the screen dropped.
    """

    _saved = ("regressor_", "inputs_", "typical_inputs_", "settings_", "trained_on_")
    regressor_: "ScaledRegressor"
    inputs_: tuple[str, ...]
    typical_inputs_: Array
    settings_: dict[str, Any]
    trained_on_: dict[str, Any]

    def __init__(
        self,
        model: str = "default",
        *,
        further_inputs: Sequence[str] = (),
        screen: bool = True,
        n_jobs: int | None = 1,
        random_state: Any = 0,
    ) -> None:
        self.model = model
        self.further_inputs = further_inputs
        self.screen = screen
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, checks: MudChecks, progress: Progress | None = None) -> Self:
        """Fit to the checks that have a density, a viscosity and a filtrate."""
        from drillnum.filtration.training import train

        check_record(checks, MudChecks)
        fitted = train(checks, **self.get_params(), progress=progress or (lambda done, total, note: None))
        self.regressor_, self.inputs_, self.typical_inputs_, settings, self.trained_on_ = fitted
        self.settings_ = settings._asdict()
        return self

    def predict(self, checks: MudChecks, last: LastTest | None = None, *, same_day: bool = True) -> FiltratePrediction:
        """Predict each check from its own readings and its well's latest earlier test, never from its own test.

        `last` is a test from before the table's first row. `same_day=False` ignores tests of the check's own day.
        """
        self._check_fitted()
        check_record(checks, MudChecks)
        inputs = input_table(checks, self.inputs_, self.typical_inputs_)
        history, filtrate = arrange(checks), filtrate_column(checks)
        before = history.latest(np.isfinite(filtrate), earlier_day=not same_day)
        now, untested = self._regress(inputs), before < 0
        last_ml = np.where(untested, np.nan, filtrate[before])
        then = Checks(inputs[before], now.regression[before])
        if last is not None:
            self._check_last_test(last, checks)
            last_ml[untested] = last.checked_filtrate()
            given = self._regress(last.inputs_like(inputs[untested]))
            then.inputs[untested], then.regression[untested] = given
        volumes, flags, basis = estimate_filtrate(FiltrateSettings(**self.settings_), now, last_ml, then)
        return FiltratePrediction(volumes[:, 0], volumes[:, 1], volumes[:, 2], flags, np.array(BASES)[basis])

    def predict_check(
        self,
        density: str | float,
        funnel_viscosity: float,
        last: LastTest | None = None,
        further: Mapping[str, float] | None = None,
    ) -> FiltratePrediction:
        """Predict one check; the result holds plain numbers. `density` is text such as "9.2 ppg", or kg/m3."""
        self._check_fitted()
        check = single_check(self.inputs_, density, funnel_viscosity, further or {})
        return FiltratePrediction(*(column.item() for column in self.predict(check, last)))

    def predict_untested(self, X: Any) -> Array:
        """Return the filtrate in mL for rows of `inputs_`, density in kg/m3, in a well that has no test."""
        self._check_fitted()
        table = as_table(X)
        now = Checks(table, self.regressor_.predict(table))
        return estimate_filtrate(FiltrateSettings(**self.settings_), now, np.full(len(table), np.nan), now)[0][:, 0]

    def _regress(self, inputs: Array) -> Checks:
        complete = np.isfinite(inputs).all(axis=1)
        regression = np.full(len(inputs), np.nan)
        regression[complete] = self.regressor_.predict(inputs[complete])
        return Checks(inputs, regression)

    def _check_last_test(self, last: object, checks: MudChecks) -> None:
        if not isinstance(last, LastTest):
            raise InputError(f"last is {last!r}. Give a drillnum.filtration.LastTest(filtrate_ml, density, funnel).")
        if self.settings_["as_published"]:
            raise InputError("The paper's models do not use a last test. Leave it out, or train the default model.")
        if (checks.well != checks.well[:1]).any():
            raise InputError(
                f"{checks.name} has several wells, and a last test belongs to one. Put each well's test in its rows."
            )

    def _check_saved(self) -> None:
        from drillnum.models.scaled import ScaledRegressor

        n = len(self.inputs_)
        if self.inputs_[:2] != BASIC_INPUTS or not all(isinstance(name, str) for name in self.inputs_):
            raise InputError("its inputs do not begin with density and funnel viscosity")
        if not isinstance(self.regressor_, ScaledRegressor) or self.regressor_.n_features_in_ != n:
            raise InputError(f"it has no regressor of {n} inputs")
        check_shape(self.typical_inputs_, "typical_inputs_", (n,))
        settings = FiltrateSettings(**self.settings_)
        shapes = {"input_low": (n,), "input_high": (n,), "change_scale": (n,), "change_weight": (n + 3,)}
        for name, shape in {**shapes, "half_width": (len(BASES),)}.items():
            check_shape(getattr(settings, name), name, shape)
        for name in ("level_low", "level_high", "mean_level", "trust", "gap_weight_alone", "still_width"):
            check_shape(np.asarray(getattr(settings, name)), name, ())
