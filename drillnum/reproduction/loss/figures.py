"""The figures of [LC]."""

import numpy as np

from drillnum._base.events import EVENT_KINDS
from drillnum.reference.wavelet import METHODS as THRESHOLDS
from drillnum.report import Band, Bars, Figure, Line, Mark, Panel, Points, thin
from drillnum.report.channels import channel_label, channel_name, in_shown_units
from drillnum.reproduction.loss import printed
from drillnum.reproduction.loss.experiments import BEST, METHODS, MODELS
from drillnum.reproduction.loss.protocols import FRAMING, LADDER, PROTOCOLS, Protocol
from drillnum.reproduction.loss.results import MOST_SNR_DB, Results

_MINUTES = "Time from the largest change (min)"


def raw_channels(r: Results) -> Figure:
    stretch = r.stretches["loss"]
    bins = r.wells.raw[stretch.well].bins
    hours, panels = (bins.time - bins.time[0]) / 3600, []
    loss = Mark("Loss", [(stretch.center - bins.time[0]) / 3600])
    for column in r.shown_columns:
        name = r.wells.channels[column]
        line = Line("Raw", thin(hours), thin(in_shown_units(name, bins.values[:, column])))
        panels.append(Panel("Time (h)", channel_label(name), [line, loss]))
    return Figure(
        f"Figure 4. Raw channels of {r.wells.raw[stretch.well].name}", panels, r.source, _describe(r, "loss"), columns=3
    )


def spearman(r: Results) -> Figure:
    rankings = {_title(protocol): r.ranking(protocol) for protocol in PROTOCOLS}
    names = list(dict.fromkeys(name for ranking in (*rankings.values(), printed.SPEARMAN) for name in ranking))
    bars: list[Bars | Points] = [
        Bars(label, [ranking.get(name, np.nan) for name in names]) for label, ranking in rankings.items()
    ]
    bars.append(Points("Printed", list(printed.SPEARMAN.values()), list(map(names.index, printed.SPEARMAN))))
    panel = Panel(
        "Spearman's correlation with the coming change (-1 to 1)", "Channel", bars, "", list(map(channel_name, names))
    )
    note = "Only channels that vary in at least half of the wells are ranked. The paper's text gives two values."
    return Figure("Figure 5. Spearman ranking", [panel], r.source, note)


def input_counts(r: Results) -> Figure:
    panels = []
    for protocol in PROTOCOLS:
        errors = r.values("inputs", protocol, "rmse")
        counts, mean, deviation = np.arange(errors.shape[1]), errors.mean(axis=0), errors.std(axis=0, ddof=1)
        series: list[Line | Band | Mark] = [
            Line("Mean", counts, mean, "marked"),
            Band("± deviation", counts, mean - deviation, mean + deviation),
        ]
        if printed.INPUTS in counts:
            series.append(Mark("The paper's best", [printed.INPUTS]))
        panels.append(
            Panel("Ranked channels besides the pit (count)", "Validation RMSE (m³)", series, _title(protocol))
        )
    return Figure("Figure 6. Error against the number of inputs", panels, r.source)


def thresholds(r: Results) -> Figure:
    names, panels = [channel_name(r.wells.channels[column]) for column in r.shown_columns], []
    for whole, scores in r.thresholds.items():
        title = "Whole series, as in the paper" if whole else "Causal"
        for label, by_threshold in zip(("SNR (dB)", "RMSE (% of the channel's deviation)"), scores, strict=True):
            bars = [Bars(name.capitalize(), row) for name, row in zip(THRESHOLDS, by_threshold, strict=True)]
            panels.append(Panel(label, "Channel", bars, title, names))
    note = (
        "The paper finds the fixed threshold best on both. Both compare the result with the raw signal, so they "
        f"favour whichever filter removes least. An SNR of {MOST_SNR_DB:g} dB means that nothing was removed. "
        f"The channels are those of {r.wells.raw[r.stretches['loss'].well].name}."
    )
    return Figure("Figure 8. The three thresholds", panels, r.source, note)


def denoised_channels(r: Results) -> Figure:
    stretch = r.stretches["loss"]
    bins = r.wells.raw[stretch.well].bins
    rows, panels = stretch.holds(bins.time), []
    minutes = (bins.time[rows] - stretch.center) / 60
    for column in r.shown_columns:
        name = r.wells.channels[column]
        raw, whole, causal = (
            in_shown_units(name, table[rows, column])
            for table in (bins.values, r.wells.whole[stretch.well], r.wells.causal[stretch.well])
        )
        series = [
            Line("Raw", minutes, raw, "faint"),
            Line("Whole", minutes, whole),
            Line("Causal", minutes, causal, "dashed"),
        ]
        panels.append(Panel(_MINUTES, channel_label(name), series))
    note = f"The fixed threshold, over the whole series and causally. {_describe(r, 'loss')}"
    return Figure("Figure 9. Raw and denoised channels around the loss", panels, r.source, note, columns=3)


def convergence(r: Results) -> Figure:
    panels = []
    for protocol in PROTOCOLS:
        series = []
        for method, name in METHODS.items():
            searches = r.searches(protocol, method)
            mean = np.mean([search["history"] for search in searches], axis=0)
            series.append(Line(name, searches[0]["evaluations"], mean, "marked"))
        part = "training" if protocol.fitness == "train" else protocol.fitness
        panels.append(Panel("Evaluations (count)", f"Best {part} RMSE (m³)", series, _title(protocol)))
    note = "Means over seeds, on the evenly spaced windows that candidates train on."
    return Figure("Convergence of the searches (Section 3.4)", panels, r.source, note)


def forecasts(r: Results) -> Figure:
    panels = []
    for protocol in PROTOCOLS:
        for kind in EVENT_KINDS:
            minutes, label, _ = r.on_stretch(protocol, kind, BEST)[0]
            series: list[Line | Points] = [Points("Label", minutes, label)]
            series += [Line(name, minutes, r.on_stretch(protocol, kind, model)[0][2]) for model, name in MODELS.items()]
            panels.append(Panel(_MINUTES, f"Change over {_horizon(protocol)} (m³)", series, _title(protocol, kind)))
    note = " ".join(["Test windows of the first seed.", *(_describe(r, kind) for kind in EVENT_KINDS)])
    return Figure("Figure 10. The four networks on a loss and on a gain", panels, r.source, note)


def forecast_errors(r: Results) -> Figure:
    panels, limit = [], printed.TOLERANCE
    for protocol in PROTOCOLS:
        for kind in EVENT_KINDS:
            minutes, label, forecast = r.on_stretch(protocol, kind, BEST)[0]
            series: list[Line | Points | Mark] = [
                Points(MODELS[BEST], minutes, label - forecast),
                Line("No change", minutes, label, "faint"),
                Mark(f"± {limit} m³", [-limit, limit], "y"),
            ]
            panels.append(Panel(_MINUTES, "Label less forecast (m³)", series, _title(protocol, kind)))
    return Figure("Figure 11. Errors on the loss and on the gain", panels, r.source, "Test windows of the first seed.")


def ladder(r: Results) -> Figure:
    scores = np.array([r.values("ladder", rung, "test", "model", "r2") for rung in LADDER])
    series: list[Bars | Mark] = [
        Bars("BiLSTM", scores.mean(axis=1), scores.std(axis=1, ddof=1)),
        Mark("The paper prints", [printed.MEASURES["test"][BEST][1]]),
        Mark("The test mean", [0]),
    ]
    panel = Panel("Test R² (1 - SSE/SST)", "Step", series, categories=[rung.name for rung in LADDER])
    return Figure("What each step adds to R²", [panel], r.source, "Whiskers are the deviation over seeds.")


def _title(protocol: Protocol, kind: str = "") -> str:
    return f"{protocol.name.capitalize()} protocol" + (f": the {kind}" if kind else "")


def _horizon(protocol: Protocol) -> str:
    return f"{FRAMING.step_s:g} s" if protocol.horizon == 1 else FRAMING.minutes(protocol.horizon)


def _describe(r: Results, kind: str) -> str:
    stretch = r.stretches[kind]
    well = r.wells.raw[stretch.well]
    place = f"The {kind} is {(stretch.center - well.bins.time[0]) / 3600:.1f} h into {well.name}"
    if stretch.labelled:
        return f"{place}, within a known event."
    return f"{place}: the largest in the wells' last fifths. No known {kind} lies there, so it may be a transfer."
