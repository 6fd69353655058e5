"""Small invented tables of mud checks."""

import numpy as np

from drillnum import MudChecks

DAY = 86_400.0


def mud_table(density, funnel, filtrate, well="A", time=np.nan, **further):
    columns = {"density": density, "funnel_viscosity": funnel, "filtrate": filtrate, **further}
    rows = max(np.size(values) for values in columns.values())
    columns = {name: np.broadcast_to(values, rows).astype(float) for name, values in columns.items()}
    return MudChecks("checks", columns, np.broadcast_to(well, rows), np.broadcast_to(time, rows), np.arange(rows) + 2)


def unrelated_wells(seed=0, wells=12, checks=30):
    """Each well has its own mud and its own filtrate, and nothing carries from one well to the next."""
    rng = np.random.default_rng(seed)

    def around(centre, between, within):
        return (rng.normal(centre, between, (wells, 1)) + rng.normal(0, within, (wells, checks))).ravel()

    names, time = np.repeat([f"W{k}" for k in range(wells)], checks), np.tile(np.arange(checks) * DAY, wells)
    return mud_table(around(1200, 60, 8), around(60, 8, 1), np.exp(around(2, 0.4, 0.05)), names, time)
