"""The acting policy as an ONNX graph, from raw observations to `probabilities` and `action`."""

from typing import Any

import numpy as np
import onnxruntime
from numpy.lib.mixins import NDArrayOperatorsMixin
from onnx import TensorProto, checker, helper, numpy_helper

from bdpi.learner import Learner
from bdpi.networks.base import CONVOLUTIONS, Architecture, Array
from bdpi.networks.probabilities import LEAST
from bdpi.preprocessing import images
from bdpi.preprocessing.relative_pose import relative_pose
from bdpi.preprocessing.scaling import Scaling

GRAPH_NAME = "bdpi_actor"
OPSET, IR_VERSION = 13, 7  # old enough for the runtimes on robots
INPUT_TYPES = {"vector": np.float32, "state": np.int64, "image": np.uint8}
OPERATIONS = {"subtract": "Sub", "multiply": "Mul", "divide": "Div", "absolute": "Abs"}
OPERATIONS |= {"maximum": "Max", "rint": "Round", "arcsinh": "Asinh"}  # others keep their names
CHECKED = 200  # observations


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operation: str, *inputs: str | Array, name: str = "", **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(_single(each)) for each in inputs]
        name = name or f"value_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, names, [name], **attributes))
        return name

    def constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return str(self.constants[-1].name)


class _Traced(NDArrayOperatorsMixin):
    """A value in a graph, on which NumPy's ufuncs add nodes."""

    def __init__(self, graph: _Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **_: Any) -> "_Traced":
        operands = (x.name if isinstance(x, _Traced) else np.array(x, float) for x in inputs)
        operation = OPERATIONS.get(ufunc.__name__, ufunc.__name__.capitalize())
        return _Traced(self.graph, self.graph.add(operation, *operands))


def _single(array: Array) -> Array:
    return array.astype(np.float32) if array.dtype.kind == "f" else array


def _input_type(learner: Learner) -> Any:
    """float32 cannot hold an axis that lies far from zero."""
    return INPUT_TYPES[learner.spaces.kind] if learner.scaling.origin is None else np.float64


def to_onnx(learner: Learner, masks: bool = False) -> bytes:
    """The inputs are batches: `observation`, any `image` beside it and, with `masks`, `masked`."""
    if learner.config.actor == "none":
        raise ValueError("this model has no actor to export")
    graph, spaces, shape = _Graph(), learner.spaces, learner.policy.architecture
    parts = [part[0] for part in shape.split(learner.policy.state()[0]).values()]
    layers = list(zip(parts[::2], parts[1::2], strict=True))
    if shape.states:
        w, b = layers.pop(0)
        x = graph.add("Sub", "observation", np.array(spaces.first_state))
        if learner.scaling.states:
            x = graph.add("Gather", learner.scaling.states.of(np.arange(spaces.states)), x)
        x = graph.add("Tanh", graph.add("Gather", w.T + b, x))
    elif spaces.image_parts:
        x = _convolved(graph, "image", shape, layers)
        x = graph.add("Concat", x, _scaled(graph, learner.scaling), axis=1)
    elif shape.image:
        x = _convolved(graph, "observation", shape, layers)
    else:
        x = _scaled(graph, learner.scaling)
    for w, b in layers[:-1]:
        x = graph.add("Tanh", graph.add("Gemm", x, w, b, transB=1))
    x = graph.add("Softmax", graph.add("Gemm", x, *layers[-1], transB=1))
    if masks:
        x = graph.add("Where", "masked", np.array(0.0), graph.add("Add", x, np.array(LEAST)))
        x = graph.add("Div", x, graph.add("ReduceSum", x, np.array([1])))
    x = graph.add("Identity", x, name="probabilities")
    x = graph.add("ArgMax", x, axis=1, keepdims=0)
    graph.add("Add", x, np.array(spaces.first_action), name="action")

    kind = helper.np_dtype_to_tensor_dtype(np.dtype(_input_type(learner)))
    inputs = [helper.make_tensor_value_info("observation", kind, ["batch", *spaces.shape])]
    if spaces.image_parts:
        pixels: list[str | int] = ["batch", *spaces.image]
        inputs.append(helper.make_tensor_value_info("image", TensorProto.UINT8, pixels))
    if masks:
        each: list[str | int] = ["batch", spaces.actions]
        inputs.append(helper.make_tensor_value_info("masked", TensorProto.BOOL, each))
    outputs = [
        helper.make_tensor_value_info(
            "probabilities", TensorProto.FLOAT, ["batch", spaces.actions]
        ),
        helper.make_tensor_value_info("action", TensorProto.INT64, ["batch"]),
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, GRAPH_NAME, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    checker.check_model(model)
    return model.SerializeToString()


def largest_error(graph: bytes, learner: Learner) -> float:
    """Of a probability under onnxruntime, on random observations of the usual size."""
    spaces, state, rng = learner.spaces, learner.scaling.state, np.random.default_rng(0)
    samples: Array
    if spaces.kind == "vector":
        centre, spread = (state[name][: spaces.size] for name in ("centre", "spread"))
        samples = rng.normal(centre, 1.5 * spread, (CHECKED, spaces.size))
        samples += np.nan_to_num(state["origin"])
    else:
        samples = spaces.first_state + rng.integers(
            spaces.states or 256, size=(CHECKED, spaces.size)
        )
    samples = samples.reshape(CHECKED, *spaces.shape).astype(_input_type(learner))
    session, given = onnxruntime.InferenceSession(graph), {"observation": samples}
    if spaces.image_parts:
        given["image"] = rng.integers(256, size=(CHECKED, *spaces.image), dtype=np.uint8)
        samples = images.records(given["image"], samples)
    if len(session.get_inputs()) > len(given):
        dice = rng.random((CHECKED, spaces.actions))
        given["masked"] = dice > dice.mean(1, keepdims=True)
    (theirs,) = session.run(["probabilities"], given)
    return float(abs(theirs - learner.probabilities(samples, given.get("masked"))).max())


def _scaled(graph: _Graph, scaling: Scaling) -> str:
    axis, frequency, phase, symlog, unsigned = scaling.table.T
    x = raw = graph.add("Flatten", "observation")
    if scaling.origin is not None:
        x = graph.add("Sub", x, graph.constant(scaling.origin))
        x = graph.add("Cast", x, to=TensorProto.FLOAT)
    x = graph.add("Gather", x, axis.astype(np.int64), axis=1)
    fourier = graph.add("Cos", graph.add("Add", graph.add("Mul", x, frequency), phase))
    x = graph.add("Where", symlog != 0, graph.add("Asinh", graph.add("Mul", x, symlog)), x)
    x = graph.add("Where", frequency != 0, fourier, x)
    x = graph.add("Where", unsigned != 0, graph.add("Abs", x), x)
    centre, gain, limit = (
        np.pad(array, (0, len(axis) - len(array)), constant_values=neutral)
        for array, neutral in zip(scaling.affine, (0, 1, np.inf), strict=True)
    )
    x = graph.add("Mul", graph.add("Sub", x, centre), gain)
    x = graph.add("Min", graph.add("Max", x, -limit), limit)
    if scaling.goal_frame is None:
        return x
    raw = graph.add("Cast", raw, to=TensorProto.FLOAT)
    pose = (_Traced(graph, graph.add("Gather", raw, np.array([n]), axis=1)) for n in range(3))
    relative = relative_pose.py_func(*pose, scaling.goal_frame)
    return graph.add("Concat", x, *(feature.name for feature in relative), axis=1)


def _convolved(
    graph: _Graph, name: str, shape: Architecture, layers: list[tuple[Array, Array]]
) -> str:
    x = graph.add("Div", graph.add("Cast", name, to=TensorProto.FLOAT), np.array(255.0))
    x = x if shape.channels_first else graph.add("Transpose", x, perm=[0, 3, 1, 2])
    for _, _, stride in CONVOLUTIONS:
        x = graph.add("Relu", graph.add("Conv", x, *layers.pop(0), strides=[stride, stride]))
    return graph.add("Flatten", x)
