import copy

import numpy as np
import pytest
from hypothesis import given, settings
from support.networks import problems

from drillnum import BiLSTMRegressor
from drillnum.backend.network import make_trainer
from drillnum.backend.tables import select_table

torch = pytest.importorskip("torch")
torch_network = pytest.importorskip("benchmarks.torch_network")


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@settings(max_examples=15)
@given(problem=problems(losses=[None]))
def test_outputs_and_gradients_match_torch(backend, problem):
    task, _ = problem
    X = task.windows.to_array()
    model = BiLSTMRegressor(task.shape.hidden, task.shape.directions == 2, epochs=1, dtype="float64", backend=backend)
    network = torch_network.from_drillnum(model.fit(X, task.y))
    output = network(torch.from_numpy(X))[:, 0]
    np.testing.assert_allclose(model.predict(X), output.detach(), atol=1e-12)

    (torch.from_numpy(task.importance) * (output - torch.from_numpy(task.y)) ** 2).mean().backward()
    trainer = make_trainer(task, model.weights_, select_table(np.float64, backend), 1)
    slopes = copy.copy(model)
    slopes.weights_ = trainer.loss_and_gradient(np.arange(len(X)))[1]
    for name, gradient in slopes.to_torch_state().items():
        if "bias_hh" not in name:  # PyTorch's second bias is one that the equations do not have
            np.testing.assert_allclose(gradient, network.get_parameter(name).grad, atol=1e-12, err_msg=name)
