"""A filtration model as C constants and test vectors."""

import numpy as np

from drillnum._base.records import MUD_LIMITS
from drillnum.export.estimators import REGRESSOR_TOLERANCE, VECTOR_ROWS, add_regressor, random_rows
from drillnum.export.plan import Plan
from drillnum.filtration.inputs import BASIC_INPUTS, LastTest
from drillnum.filtration.model import FiltrationModel
from drillnum.io.channels import MUD_PROPERTIES, column_name
from drillnum.reference.filtrate import BASES, FiltrateSettings


def plan_filtration(plan: Plan, model: FiltrationModel) -> None:
    names, basic = model.inputs_, len(BASIC_INPUTS)
    settings = FiltrateSettings(**model.settings_)
    least, most = np.array([MUD_LIMITS.get(name, (-np.inf, np.inf))[:2] for name in names]).T
    plan.declarations.enum(plan.macro("INPUT"), names, plan.macro("INPUTS"))
    plan.declarations.enum(plan.macro("BASIS"), BASES, plan.macro("BASES"))
    add_regressor(plan, model.regressor_)
    plan.constants.struct("dn_filtrate_settings", "filtrate", {"n_inputs": len(names), **settings._asdict()})
    plan.constants.array("typical_inputs", np.r_[np.full(basic, np.nan), model.typical_inputs_[basic:]])
    plan.constants.array("least_possible", least)
    plan.constants.array("most_possible", most)
    plan.constants.strings(f"{plan.prefix}_input_names", [column_name(name, MUD_PROPERTIES) for name in names])
    plan.constants.strings(f"{plan.prefix}_basis_names", BASES)
    plan.runtime.append("runtime/filtrate.c")
    plan.code_bytes += 5500
    plan.stack_bytes += 300 + 16 * len(names)

    # The rows take turns: no test, a test alone, and a test with the mud that it was run on.
    checks = np.clip(random_rows(model.regressor_), least, most)
    turn = np.arange(VECTOR_ROWS) % (1 if settings.as_published else 3)
    levels = np.random.default_rng(1).uniform(settings.level_low, 1.1 * settings.level_high, VECTOR_ROWS)
    last_tests = np.where(turn > 0, np.expm1(levels), np.nan)
    last_checks = checks.copy()
    last_checks[:, :basic] = np.where(turn[:, None] == 2, np.roll(checks[:, :basic], 1, axis=0), np.nan)
    expected = np.empty((VECTOR_ROWS, 5))
    for row, (density, funnel, *further) in enumerate(checks.tolist()):
        last = (None, LastTest(last_tests[row]), LastTest(last_tests[row], *last_checks[row, :basic]))[turn[row]]
        answer = model.predict_check(density, funnel, last, dict(zip(names[basic:], further, strict=True)))
        expected[row] = *answer[:4], BASES.index(str(answer.basis))
    largest = float(expected[:, :3].max())
    plan.vectors.define(ROWS=VECTOR_ROWS, TOLERANCE=REGRESSOR_TOLERANCE[plan.dtype.itemsize] * (1 + largest))
    for name, values in ("checks", checks), ("last_tests", last_tests), ("last_checks", last_checks):
        plan.vectors.array(name, values)
    plan.vectors.array("expected", expected)
