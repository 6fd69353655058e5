"""The same network in JAX, as a peer. XLA uses every core, so it is compared only with our runs on two threads."""

from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.harness import check_agreement
from drillnum import BiLSTMRegressor


def prepare_fit(model: BiLSTMRegressor, X: Any, y: Any, epochs: int) -> Callable[[], object]:
    """Return a fit that is already compiled, so that JAX's compile time is not counted."""
    import jax
    import jax.numpy as jnp

    def direction(block: Any, sequence: Any, backward: bool) -> Any:
        units = block.shape[1] // 4

        def step(state: Any, projected: Any) -> Any:
            f, i, c, o = jnp.split(projected + state[0] @ block[:units], 4, axis=1)
            cell = jax.nn.sigmoid(f) * state[1] + jax.nn.sigmoid(i) * jnp.tanh(c)
            h = jax.nn.sigmoid(o) * jnp.tanh(cell)
            return (h, cell), h

        zero = jnp.zeros((sequence.shape[1], units), jnp.float32)
        return jax.lax.scan(step, (zero, zero), sequence @ block[units:-1] + block[-1], reverse=backward)[1]

    def predict(blocks: Any, windows: Any) -> Any:
        sequence = windows.swapaxes(0, 1)
        for onward, backward in zip(blocks[:-1:2], blocks[1::2], strict=True):
            states = direction(onward, sequence, False), direction(backward, sequence, True)
            sequence = jnp.concatenate(states, axis=2)
        return (jnp.hstack([states[0][-1], states[1][0]]) @ blocks[-1][:-1] + blocks[-1][-1])[:, 0]

    @jax.jit
    def update(blocks: Any, mean: Any, square: Any, step: Any, windows: Any, targets: Any) -> Any:
        slopes = jax.grad(lambda weights: jnp.mean((predict(weights, windows) - targets) ** 2))(blocks)
        clip = 1 / jnp.maximum(1, jnp.sqrt(sum(jnp.sum(slope**2) for slope in slopes)))
        mean = [0.9 * m + 0.1 * clip * slope for m, slope in zip(mean, slopes, strict=True)]
        square = [0.999 * s + 0.001 * (clip * slope) ** 2 for s, slope in zip(square, slopes, strict=True)]
        pace = model.learning_rate * jnp.sqrt(1 - 0.999**step) / (1 - 0.9**step)
        return [w - pace * m / (jnp.sqrt(s) + 1e-8) for w, m, s in zip(blocks, mean, square, strict=True)], mean, square

    start = [jnp.asarray(block) for block in model.architecture_.blocks(model.weights_)]
    check_agreement(model.predict(X[:64]), predict(start, X[:64]), 1e-4, "JAX and ours")

    def fit(count: int = len(X)) -> None:
        state = start, *[[jnp.zeros_like(block) for block in start]] * 2
        rng = np.random.default_rng(0)
        batches = np.concatenate([rng.permutation(count) for _ in range(epochs)]).reshape(-1, model.batch_size)
        for step, batch in enumerate(batches, 1):
            state = update(*state, float(step), X[batch], y[batch])
        jax.block_until_ready(state)

    fit(model.batch_size)
    return fit
