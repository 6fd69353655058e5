"""The plain estimators as C constants, alone or as part of a chain."""

import copy
import math
from typing import Any

import numpy as np

from drillnum._base.errors import InputError
from drillnum._base.types import Array
from drillnum.export.c_text import C_TYPES
from drillnum.export.plan import Plan
from drillnum.models.bilstm import BiLSTMRegressor
from drillnum.models.melm import MELMRegressor
from drillnum.models.rbf import RBFRegressor
from drillnum.models.scaled import ScaledRegressor

VECTOR_ROWS = 48
# By the bytes of a weight: the share of a regressor's range, or of a network's largest output, left for rounding.
REGRESSOR_TOLERANCE = {4: 1e-4, 8: 1e-7}
_NETWORK_TOLERANCE = {4: 1e-5, 8: 1e-12}


def plan_regressor(plan: Plan, model: ScaledRegressor) -> None:
    plan.publish(INPUTS=model.n_features_in_)
    add_regressor(plan, model)
    inputs = random_rows(model)
    expected = model.predict(inputs)
    plan.vectors.define(ROWS=VECTOR_ROWS, TOLERANCE=_regressor_tolerance(expected, plan.dtype))
    plan.vectors.array("inputs", inputs)
    plan.vectors.array("expected", expected)


def plan_network(plan: Plan, model: BiLSTMRegressor) -> None:
    shape, steps = model.architecture_, int(model.trained_on_["shape"][1])
    scratch = add_network(plan, model, steps)
    plan.publish(STEPS=steps, INPUTS=shape.inputs, OUTPUTS=shape.outputs, SCRATCH=scratch)
    plan.declarations.line(f"\ntypedef {C_TYPES[plan.dtype.name]} {plan.prefix}_real;")
    plan.ram_bytes = scratch * plan.dtype.itemsize

    rows = np.random.default_rng(0).uniform(-1, 1, (VECTOR_ROWS + steps - 1, shape.inputs)).astype(plan.dtype)
    expected = model.predict(np.stack([rows[first : first + steps] for first in range(VECTOR_ROWS)]))
    largest = float(np.abs(shape.blocks(model.weights_)[-1]).sum(axis=0).max())  # every state is within [-1, 1]
    share = _NETWORK_TOLERANCE[min(plan.dtype.itemsize, model.weights_.itemsize)]
    plan.vectors.define(ROWS=VECTOR_ROWS, TOLERANCE=share * largest)
    plan.vectors.array("inputs", rows)
    plan.vectors.array("expected", expected.astype(np.float64))


def add_regressor(plan: Plan, model: ScaledRegressor) -> None:
    """Define `regressor`, the function `REGRESS` that runs it, and the doubles of work that it needs."""
    inputs = model.n_features_in_
    sizes: dict[str, Any] = {"count": len(model.weights_)}
    if isinstance(model, RBFRegressor):
        kind, arrays, work = "rbf", ["centers", "widths", "weights"], inputs
    elif isinstance(model, MELMRegressor):
        kind, arrays, work = "melm", ["hidden_weights", "weights"], inputs + sum(model.hidden_)
        sizes = {"layers": len(model.hidden_), "hidden": np.array(model.hidden_, np.int32)}
    else:
        kind, arrays, work = "gp", ["points", "lengths", "weights"], 2 * inputs
    weights = {name: _rounded(getattr(model, f"{name}_"), plan.dtype) for name in arrays}
    _check_rounding(model, weights, plan.dtype)
    scaler = {"inputs": inputs, "center": model.scaler_.center, "gain": model.input_gain}
    fields = {"scaler": scaler, **sizes, **weights, "intercept": model.intercept_}
    plan.constants.define(REGRESS=f"dn_{kind}_predict", REGRESSOR_WORK=work)
    plan.constants.struct(f"dn_{kind}", "regressor", fields)
    plan.runtime.append("runtime/regressors.c")
    plan.code_bytes += 5500
    plan.stack_bytes += 400 + 8 * work


def add_network(plan: Plan, model: BiLSTMRegressor, steps: int) -> int:
    """Define `network` and `network_weights`, and return the reals of scratch that a window needs."""
    shape, widest = model.architecture_, max(model.architecture_.hidden)
    sizes = {"inputs": shape.inputs, "steps": steps, "layers": len(shape.hidden)}
    sizes |= {"directions": shape.directions, "outputs": shape.outputs}
    plan.switches.define(DN_ROW_BYTES=math.gcd(64, *(4 * units * plan.dtype.itemsize for units in shape.hidden)))
    plan.constants.define(NETWORK_SCRATCH=f"WINDOW_SCRATCH({steps}, {shape.directions}, {widest})")
    plan.constants.struct("dn_network", "network", {**sizes, "units": np.array(shape.hidden, np.uint64)})
    plan.constants.array("network_weights", _rounded(model.weights_, plan.dtype))
    plan.runtime.append("export/window.inc.h")
    plan.code_bytes += 3600 if plan.dtype == np.float32 else 8500
    plan.stack_bytes += 800
    # WINDOW_SCRATCH with 16 lanes, which DN_SIMD may ask for. The C asserts that this is enough.
    return shape.directions * (18 * widest + 46 + 2 * steps * widest)


def random_rows(model: ScaledRegressor) -> Array:
    """Draw inputs from the training range and a little beyond it. No row of the training data is used."""
    scaled = np.random.default_rng(0).uniform(-1.1, 1.1, (VECTOR_ROWS, model.n_features_in_))
    return model.scaler_.inverse_transform(scaled)


def _rounded(weights: Array, dtype: np.dtype) -> Array:
    if np.abs(weights).max() > np.finfo(dtype).max:
        raise InputError("This model has weights too large for a float. Export it with precision double.")
    return weights.astype(dtype)


def _regressor_tolerance(predictions: Array, dtype: np.dtype) -> float:
    return float(REGRESSOR_TOLERANCE[dtype.itemsize] * np.ptp(predictions) + 1e-13 * np.abs(predictions).max())


def _check_rounding(model: ScaledRegressor, weights: dict[str, Array], dtype: np.dtype) -> None:
    """Refuse weights that rounding has spoilt, as it does when large output weights cancel."""
    rounded, inputs = copy.copy(model), random_rows(model)
    vars(rounded).update({f"{name}_": values.astype(np.float64) for name, values in weights.items()})
    exact = model.predict(inputs)
    error = np.abs(rounded.predict(inputs) - exact).max()
    if not error <= _regressor_tolerance(exact, dtype) / 2:
        raise InputError(
            f"Rounding this model's weights to float moves its predictions by {error:.2g}, in a range of "
            f"{np.ptp(exact):.2g}. Export it with precision double."
        )
