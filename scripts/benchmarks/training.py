"""BiLSTMRegressor.fit beside PyTorch and JAX: float32, Adam, gradient clipping and shuffling on every side."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from benchmarks import jax_network, torch_network
from benchmarks.harness import Options, Row, best_times, check_agreement, geometric_mean, peer
from benchmarks.networks import HEADLINE, OTHERS, Size, measure_peak
from drillnum import BiLSTMRegressor
from drillnum.backend.tables import available_tables

EPOCHS = 2


def torch_fit(model: BiLSTMRegressor, X: Any, y: Any, threads: int) -> Callable[[], object]:
    """Return a warmed-up PyTorch fit, with oneDNN on or off, whichever is faster here."""
    import torch

    torch.set_num_threads(threads)
    network = torch_network.from_drillnum(model)
    check_agreement(model.predict(X[:64]), network(torch.from_numpy(X[:64])).detach()[:, 0], 1e-4, "PyTorch and ours")

    def fit(onednn: bool, count: int, epochs: int) -> None:
        torch.backends.mkldnn.enabled = onednn
        torch.set_flush_denormal(True)  # as our kernels do
        torch_network.fit(network, X[:count], y[:count], epochs, model.batch_size, model.learning_rate)
        torch.set_flush_denormal(False)

    trials = best_times(*(partial(fit, onednn, model.batch_size, 2) for onednn in (True, False)), rounds=4, at_least=0)
    return partial(fit, trials[0] < trials[1], len(X), EPOCHS)


def compare(size: Size, batch: int, threads: int, peak: float, options: Options, with_jax: bool = False) -> Row:
    budget = 1e8 if options.smoke else 1e10  # operations in one epoch
    count = batch * max(
        1 if options.smoke else 512 // batch, min(round(budget / size.operations(True) / batch), 8192 // batch)
    )
    X, y = size.windows(count)
    model = BiLSTMRegressor(size.hidden, epochs=EPOCHS, batch_size=batch, n_jobs=threads).fit(X, y)
    peers = {"PyTorch": torch_fit(model, X, y, threads)} if peer("torch") else {}
    if with_jax and peer("jax"):
        peers["JAX"] = jax_network.prepare_fit(model, X, y, EPOCHS)
    ours, *theirs = best_times(lambda: model.fit(X, y), *peers.values())
    seconds = dict(zip(peers, theirs, strict=True))
    fastest = min(seconds, key=seconds.get, default="")
    rate = EPOCHS * count / ours
    note = f"{rate:,.0f} windows/s, {rate * size.operations(True) / peak / threads:.0%} of peak"
    note += "".join(f"; {name} {time / ours:.1f}x" for name, time in seconds.items() if name != fastest)
    step = f"fit, batch {batch}, {threads} thread{'s' * (threads > 1)}"
    return Row(step, str(size), ours, fastest, seconds.get(fastest), note)


def run(options: Options) -> Iterator[Row | str]:
    peak = measure_peak()
    yield f"Kernel {available_tables()[0]}; one core's measured FMA peak is {peak / 1e9:.0f} GFLOP/s."
    sizes = HEADLINE[:1] if options.smoke else HEADLINE + OTHERS
    for threads in (1, 2):
        rows = []
        for size in sizes:
            rows.append(compare(size, 64, threads, peak, options, with_jax=threads == 2 and size in HEADLINE))
            yield rows[-1]
        if rows[0].speedup:
            ratios = [row.speedup for row in rows]
            yield (
                f"On {threads} thread(s): geometric mean {geometric_mean(ratios[: len(HEADLINE)]):.2f}x over the first "
                f"three sizes and {geometric_mean(ratios):.2f}x over all; least {min(ratios):.2f}x."
            )
    for batch in () if options.smoke else (16, 24, 32, 48, 100, 128, 256, 512):
        yield compare(HEADLINE[1], batch, 1, peak, options)
