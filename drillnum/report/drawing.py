"""Draw a figure with matplotlib, which is imported only here and only when needed."""

import io
import math
import textwrap
import warnings
from typing import Any

import numpy as np

from drillnum._base.extras import require
from drillnum.report.document import Figure
from drillnum.report.panels import Band, Bars, HeatMap, Line, Mark, Panel, Points, Radar

_PAGE_WIDTH_IN, _PANEL_HEIGHT_IN, _BAR_HEIGHT_IN = 10.0, 3.5, 0.2
_MOST_VECTOR_POINTS = 300  # more are embedded as pixels, to keep the page small
_FEW_POINTS = 5  # so few are drawn larger, or they would be overlooked
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#8c564b")  # colour-blind safe
_LINE_STYLES: dict[str, dict[str, Any]] = {
    "solid": {},
    "dashed": {"linestyle": "--"},
    "marked": {"marker": "o", "markersize": 4},
    "steps": {"drawstyle": "steps-post"},
    "faint": {"color": "#b0b0b0", "linewidth": 0.8, "zorder": 1},
    "reference": {"color": "#606060", "linewidth": 1, "linestyle": "--"},
}
_SETTINGS = {
    "font.size": 9.5,
    "axes.titlesize": 10,
    "legend.fontsize": 9,
    "lines.linewidth": 1.4,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "text.parse_math": False,  # a name with dollar signs stays text
    "text.usetex": False,
    "svg.fonttype": "none",  # the browser sets the text, so names in any script are readable
    "svg.hashsalt": "drillnum",
}


def draw_figure(figure: Figure, image_format: str = "svg") -> bytes:
    """Return the figure as an "svg" or "png" file. Raises MissingExtraError without matplotlib."""
    matplotlib = require("matplotlib", "plot", "Drawing the figures")
    from matplotlib.figure import Figure as Canvas

    columns = max(1, min(figure.columns, len(figure.panels)))
    rows = max(1, math.ceil(len(figure.panels) / columns))
    height = max((_height(panel) for panel in figure.panels), default=1.0)
    letters = 110 // columns
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Canvas(figsize=(_PAGE_WIDTH_IN, rows * height), layout="constrained")
        for place, panel in enumerate(figure.panels, start=1):
            axes = canvas.add_subplot(rows, columns, place, polar=isinstance(panel, Radar))
            if isinstance(panel, Panel):
                entries = _draw_panel(axes, panel)
            else:
                entries = _draw_radar(axes, panel) if isinstance(panel, Radar) else _draw_heat_map(axes, panel)
            title = _text(panel.title, letters)
            if isinstance(panel, Radar):
                title += f"\n{_text(panel.value_label, letters)}"
            else:
                axes.set(xlabel=_text(panel.x_label, letters), ylabel=_text(panel.y_label, 34))
            _add_legend(axes, entries, title.strip(), letters)
        file = io.BytesIO()
        canvas.savefig(file, format=image_format, dpi=130, metadata={"Date": None, "Creator": None})
    return file.getvalue()


def _text(label: object, width: int) -> str:
    """Wrap a label, cut it at three lines, and blank the control characters that SVG cannot hold."""
    printable = "".join(letter if letter.isprintable() else " " for letter in str(label))
    return textwrap.fill(printable, width, max_lines=3, placeholder="…")


def _height(panel: Panel | HeatMap | Radar) -> float:
    if not isinstance(panel, Panel):
        return _PANEL_HEIGHT_IN + (1.3 if isinstance(panel, Radar) else 0.7)
    bars = max(2, sum(isinstance(series, Bars) for series in panel.series))
    return max(_PANEL_HEIGHT_IN, 1.3 + _BAR_HEIGHT_IN * bars * len(panel.categories))


def _add_legend(axes: Any, entries: list[tuple[Any, str]], title: str, letters: int) -> None:
    """Put the title and the legend above the axes, where they hide no data."""
    if not entries:
        axes.set_title(title, fontweight="bold")
        return
    labels = [_text(label, letters - 16) for _, label in entries]
    legend = axes.legend(
        [handle for handle, _ in entries],
        ["-"] * len(labels),  # matplotlib would drop a label that starts with an underscore
        title=title or None,
        title_fontproperties={"weight": "bold", "size": 10},
        loc="lower center",
        bbox_to_anchor=(0.5, 1.22 if axes.name == "polar" else 1.0),
        ncols=max(1, letters // (max(map(len, labels)) + 7)),
        frameon=False,
        borderaxespad=0.1,
        columnspacing=1.2,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def _draw_panel(axes: Any, panel: Panel) -> list[tuple[Any, str]]:
    bars = sum(isinstance(series, Bars) for series in panel.series)
    entries, colours_used, bars_drawn = [], 0, 0
    for series in panel.series:
        grey = isinstance(series, Line) and "color" in _LINE_STYLES[series.style]
        colours_used += not grey and not isinstance(series, Band)
        colour = _COLOURS[max(colours_used - 1, 0) % len(_COLOURS)]
        if isinstance(series, Line):
            (handle,) = axes.plot(series.x, series.y, **{"color": colour, **_LINE_STYLES[series.style]})
        elif isinstance(series, Points):
            handle = _draw_points(axes, series, colour)
        elif isinstance(series, Band):
            handle = axes.fill_between(series.x, series.low, series.high, color=colour, alpha=0.2, linewidth=0)
        elif isinstance(series, Mark):
            rule = axes.axvline if series.axis == "x" else axes.axhline
            for value in series.at:
                rule(value, color=colour, linestyle=":")
            (handle,) = axes.plot([], [], color=colour, linestyle=":")
        else:
            places = np.arange(len(panel.categories)) + 0.8 * ((bars_drawn + 0.5) / bars - 0.5)
            handle = axes.barh(places, series.values, 0.8 / bars, xerr=series.spread, color=colour)
            bars_drawn += 1
        entries.append((handle, series.label))
    if any(isinstance(series, Line) and np.asarray(series.x).dtype.kind == "i" for series in panel.series):
        axes.locator_params(axis="x", integer=True)
    if panel.categories:
        axes.set_yticks(range(len(panel.categories)), [_text(name, 24) for name in panel.categories])
        axes.set_ylim(len(panel.categories) - 0.5, -0.5)
    for logarithmic, set_scale, axis in (
        (panel.log_x, axes.set_xscale, axes.xaxis),
        (panel.log_y, axes.set_yscale, axes.yaxis),
    ):
        if logarithmic:
            set_scale("log")
            _label_log_axis(axis)
    axes.grid(color="#e8e8e8")
    return entries


def _label_log_axis(axis: Any) -> None:
    """The stock labels of a logarithmic axis are TeX, which is switched off."""
    from matplotlib import ticker

    low, high = sorted(axis.get_view_interval())
    axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(ticker.NullFormatter())


def _draw_points(axes: Any, points: Points, colour: str) -> Any:
    pixels = np.size(points.x) > _MOST_VECTOR_POINTS
    paint = {"color": colour} if points.shade is None else {"c": points.shade, "cmap": "viridis"}
    size = 14 if np.size(points.x) > _FEW_POINTS else 60
    handle = axes.scatter(points.x, points.y, s=size, alpha=0.65, linewidths=0, rasterized=pixels, **paint)
    if points.shade is not None:
        axes.figure.colorbar(handle, ax=axes, label=_text(points.shade_label, 34))
    return handle


def _draw_heat_map(axes: Any, heat: HeatMap) -> list[tuple[Any, str]]:
    values, x, y = np.asarray(heat.values, dtype=np.float64), np.asarray(heat.x), np.asarray(heat.y)
    low, high = heat.limits or (None, None)
    diverging = heat.limits is not None and heat.limits[0] < 0 < heat.limits[1]
    paint = {"vmin": low, "vmax": high, "cmap": "coolwarm" if diverging else "viridis"}
    if x.dtype.kind == "U":
        image = axes.imshow(values, aspect="auto", **paint)
        slanted = {"rotation": 40, "ha": "right"} if len(x) > 4 else {}
        axes.set_xticks(range(len(x)), [_text(name, 16) for name in x], **slanted)
        axes.set_yticks(range(len(y)), [_text(name, 20) for name in y])
        plate = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 2}
        for (i, j), value in np.ndenumerate(values):
            axes.text(j, i, "n/a" if np.isnan(value) else f"{value:.2f}", ha="center", va="center", bbox=plate)
    else:
        image = axes.pcolormesh(x, y, values, shading="nearest", rasterized=True, **paint)
    axes.figure.colorbar(image, ax=axes, label=_text(heat.value_label, 34))
    return [(_draw_points(axes, heat.points, _COLOURS[1]), heat.points.label)] if heat.points else []


def _draw_radar(axes: Any, radar: Radar) -> list[tuple[Any, str]]:
    angles = np.linspace(0, 2 * np.pi, len(radar.spokes) + 1)
    entries = []
    for index, (label, values) in enumerate(radar.series.items()):
        style = {"color": _COLOURS[index % len(_COLOURS)], "linestyle": ("-", "--", "-.", ":")[index % 4]}
        entries.append((axes.plot(angles, [*values, *values[:1]], **style)[0], label))
    axes.set_xticks(angles[:-1], [_text(spoke, 6) for spoke in radar.spokes])
    axes.tick_params(axis="x", pad=5, labelsize=8.5)
    axes.set_yticks(radar.rings)
    axes.set_rlabel_position(180 / len(radar.spokes))
    axes.set_ylim(0, 1.05 * max(radar.rings))
    return entries
