"""BiLSTMRegressor.predict beside ONNX Runtime, for many windows and for one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import Options, Row, best_times, check_agreement, geometric_mean, peer
from benchmarks.networks import HEADLINE, OTHERS, Size, measure_peak
from drillnum import BiLSTMRegressor
from drillnum.export.onnx_network import network_to_onnx


def onnx_predict(model: BiLSTMRegressor, X: Any, threads: int) -> Callable[[], Any] | None:
    """Return ONNX Runtime's prediction of X, fully optimised and fed in the batch size that suits it best."""
    runtime = peer("onnxruntime")
    if runtime is None or peer("onnx") is None:
        return None
    settings = runtime.SessionOptions()
    settings.intra_op_num_threads = threads
    settings.add_session_config_entry("session.force_spinning_stop", "1")  # or its idle threads take our cores
    session = runtime.InferenceSession(network_to_onnx(model).SerializeToString(), settings)
    check_agreement(model.predict(X), session.run(None, {"windows": X})[0][:, 0], 1e-4, "ONNX Runtime and ours")
    if len(X) == 1:
        return partial(session.run, ["prediction"], {"windows": X})

    def predict(batch: int, count: int = len(X)) -> Any:
        parts = [session.run(None, {"windows": X[first : first + batch]})[0] for first in range(0, count, batch)]
        return np.concatenate(parts)

    batches = (16, 64, 256, 1024)
    trials = best_times(*(partial(predict, batch, min(len(X), 1024)) for batch in batches), rounds=2, at_least=0)
    return partial(predict, batches[np.argmin(trials)])


def compare(size: Size, count: int, threads: int, peak: float) -> Row:
    X, y = size.windows(count)
    model = BiLSTMRegressor(size.hidden, epochs=1, n_jobs=threads).fit(X[:64], y[:64])
    theirs = onnx_predict(model, X, threads)
    ours, *seconds = best_times(partial(model.predict, X), *filter(None, [theirs]))
    note = f"{count / ours:,.0f} windows/s, {count / ours * size.operations(False) / peak / threads:.0%} of peak"
    step = "predict one window" if count == 1 else f"predict {count:,} windows, {threads} thread{'s' * (threads > 1)}"
    return Row(step, str(size), ours, "ONNX Runtime" if theirs else "", min(seconds, default=None), note)


def run(options: Options) -> Iterator[Row | str]:
    peak, many = measure_peak(), 64 if options.smoke else 4096
    sizes = HEADLINE[:1] if options.smoke else HEADLINE + OTHERS
    groups = {}
    for name, count, threads in (("one window", 1, 1), ("one thread", many, 1), ("two threads", many, 2)):
        groups[name] = [compare(size, count, threads, peak) for size in sizes]
        yield from groups[name]
        if groups[name][0].speedup:
            ratios = [row.speedup for row in groups[name]]
            yield f"{name.capitalize()}: geometric mean {geometric_mean(ratios):.2f}x, least {min(ratios):.2f}x."
    gains = [one.seconds / two.seconds for one, two in zip(groups["one thread"], groups["two threads"], strict=True)]
    yield f"Our two threads against our one: geometric mean {geometric_mean(gains):.2f}x, least {min(gains):.2f}x."
