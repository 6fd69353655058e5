"""The same network in PyTorch, as a peer."""

from collections.abc import Iterator
from typing import Any

from drillnum import BiLSTMRegressor


def build(inputs: int, hidden: tuple[int, ...], bidirectional: bool = True, outputs: int = 1) -> Any:
    """Return a module whose layers are named as `to_torch_state` names them."""
    import torch

    class Network(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            width = inputs
            for depth, units in enumerate(hidden):
                self.add_module(f"lstm{depth}", torch.nn.LSTM(width, units, bidirectional=bidirectional))
                width = units * (1 + bidirectional)
            self.head = torch.nn.Linear(width, outputs)

        def forward(self, windows: Any) -> Any:
            sequence = windows.transpose(0, 1)
            for depth in range(len(hidden)):
                sequence, (final, _) = self.get_submodule(f"lstm{depth}")(sequence)
            return self.head(torch.cat(tuple(final), dim=1))

    return Network()


def from_drillnum(model: BiLSTMRegressor) -> Any:
    import torch

    shape = model.architecture_
    network = build(shape.inputs, shape.hidden, shape.directions == 2, shape.outputs)
    network.load_state_dict(
        {name: torch.from_numpy(value) for name, value in model.to_torch_state().items()}, assign=True
    )
    return network


def fit(network: Any, X: Any, y: Any, epochs: int, batch_size: int, rate: float) -> None:
    for _ in iter_fit(network, X, y, epochs, batch_size, rate):
        pass


def iter_fit(network: Any, X: Any, y: Any, epochs: int, batch_size: int, rate: float) -> Iterator[int]:
    """Train as BiLSTMRegressor does, with PyTorch's fused Adam and no data loader; yield each epoch's number."""
    import torch

    X, y = torch.from_numpy(X), torch.from_numpy(y)
    parameters = list(network.parameters())
    adam = torch.optim.Adam(parameters, lr=rate, fused=True)
    for epoch in range(1, epochs + 1):
        for batch in torch.randperm(len(X)).split(batch_size):
            adam.zero_grad()
            torch.nn.functional.mse_loss(network(X[batch])[:, 0], y[batch]).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            adam.step()
        yield epoch
