"""A fitted BiLSTM as an ONNX graph: input `windows` (batch, steps, channels), output `prediction` (batch, outputs)."""

from pathlib import Path
from typing import Any

import numpy as np

from drillnum import __version__
from drillnum._base.atomic import atomic_write
from drillnum._base.errors import InputError
from drillnum._base.extras import require
from drillnum._base.model import Model
from drillnum._base.types import FilePath
from drillnum.models.bilstm import BiLSTMRegressor

_OPSET, _IR_VERSION = 14, 8  # old enough for the runtimes that embedded users have


def export_onnx(model: Model, path: FilePath) -> Path:
    """Write a BiLSTMRegressor, or the bare network of a LossForecaster, without the steps before and after it.

    A `path` that does not end in .onnx is a folder, which gets network.onnx.
    """
    if isinstance(model, Model):
        model._check_fitted()
    network = getattr(model, "network_", model)
    if not isinstance(network, BiLSTMRegressor):
        raise InputError(f"ONNX export is for LSTM networks, and a {type(model).__name__} has none. Export it as C.")
    content = network_to_onnx(network).SerializeToString()
    target = Path(path)
    if target.suffix.lower() != ".onnx":
        target /= "network.onnx"
        if target.is_file() and b"drillnum" not in target.read_bytes()[:16]:  # where the producer's name stands
            raise InputError(f"{target} was not written by drillnum. Move it away, or name another .onnx file.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(target, "wb") as file:
        file.write(content)
    return target


def network_to_onnx(network: BiLSTMRegressor) -> Any:
    """Return an `onnx.ModelProto`. It is float32, the one type for which runtimes implement LSTM."""
    onnx = require("onnx", "onnx", "Writing ONNX")
    shape, weights = network.architecture_, network.weights_.astype(np.float32)
    node = onnx.helper.make_node
    head = shape.blocks(weights)[-1]
    constants = {"head_weight": head[:-1], "head_bias": head[-1], "joined": np.array([0, 0, -1], np.int64)}
    nodes = [node("Transpose", ["windows"], ["x0"], perm=[1, 0, 2])]
    for depth, layer in enumerate(shape.layers(weights)):
        units, last = shape.hidden[depth], depth + 1 == len(shape.hidden)
        forget, enter, candidate, output = np.split(np.stack(layer), 4, axis=2)
        rows = np.concatenate([enter, output, forget, candidate], axis=2).swapaxes(1, 2)  # ONNX's gate order
        constants[f"W{depth}"], constants[f"R{depth}"] = rows[:, :, units:-1], rows[:, :, :units]
        constants[f"B{depth}"] = np.hstack([rows[:, :, -1], np.zeros_like(rows[:, :, -1])])
        nodes.append(
            node(
                "LSTM",
                [f"x{depth}", f"W{depth}", f"R{depth}", f"B{depth}"],
                ["", "final"] if last else [f"h{depth}"],
                hidden_size=units,
                direction="bidirectional" if shape.directions == 2 else "forward",
            )
        )
        if not last:
            nodes.append(node("Transpose", [f"h{depth}"], [f"by_window{depth}"], perm=[0, 2, 1, 3]))
            nodes.append(node("Reshape", [f"by_window{depth}", "joined"], [f"x{depth + 1}"]))
    nodes.append(node("Transpose", ["final"], ["final_by_window"], perm=[1, 0, 2]))
    nodes.append(node("Flatten", ["final_by_window"], ["states"]))
    nodes.append(node("Gemm", ["states", "head_weight", "head_bias"], ["prediction"]))
    used = {name for each in nodes for name in each.input}
    graph = onnx.helper.make_graph(
        nodes,
        "drillnum_lstm",
        [onnx.helper.make_tensor_value_info("windows", onnx.TensorProto.FLOAT, ["batch", "steps", shape.inputs])],
        [onnx.helper.make_tensor_value_info("prediction", onnx.TensorProto.FLOAT, ["batch", shape.outputs])],
        [onnx.numpy_helper.from_array(value, name) for name, value in constants.items() if name in used],
    )
    return onnx.helper.make_model(
        graph,
        ir_version=_IR_VERSION,
        opset_imports=[onnx.helper.make_opsetid("", _OPSET)],
        producer_name="drillnum",
        producer_version=__version__,
    )
