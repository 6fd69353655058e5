"""Alarms on simulated rigs that played no part in choosing the monitor's limits."""

from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Options
from drillnum import Monitor
from drillnum.circulation.alarm_contenders import CumulativeSum, FixedLimit, MudBalance
from drillnum.circulation.alarm_scoring import score_alarms
from drillnum.circulation.alarm_tables import alarm_tables
from drillnum.cli.console import format_table
from drillnum.datasets import Incident, simulate_well

LONG = True
BASIC = ("pit_volume", "standpipe_pressure")
FULL = (*BASIC, "flow_in", "flow_out", "bit_depth", "hole_depth", "trip_tank_volume")


def run(options: Options) -> Iterator[str]:
    seeds = range(2000, 2002 if options.smoke else 2100)
    rules = {"fixed 5 bbl": FixedLimit(5), "cumulative sum": CumulativeSum(), "monitor": MudBalance()}
    for channels in (BASIC, FULL):
        wells = [simulate_well(random_state=seed, channels=channels) for seed in seeds]
        events = [event for well in wells for event in well.events]
        table = alarm_tables(score_alarms([well.log for well in wells], events, contenders=rules))[0]
        yield f"{', '.join(channels)}\n{table.title}\n```\n{format_table(table.header, table.rows)}\n```"
        for hour, which in ((0.3, "the first connection"), (7, "a connection after 7 h")):
            delays = np.array([_delay_min(seed, hour, channels) for seed in seeds])
            yield (
                f"A 10 m3/h kick for 20 min from {which}: {np.isfinite(delays).sum()} of {len(delays)} caught, "
                f"median {np.nanmedian(delays):.0f} min."
            )


def _delay_min(seed: int, hour: float, channels: tuple[str, ...]) -> float:
    kick = Incident("gain", hour, 10, 20, "connection")
    well = simulate_well(hour + 8, random_state=seed, incidents=[kick], channels=channels, trips=False, transfers=False)
    (event,) = well.events
    gains = (change.time for change in Monitor().replay(well.log).changes() if change.state == "gain")
    return next(((time - event.start) / 60 for time in gains if event.start <= time <= event.end), np.nan)
