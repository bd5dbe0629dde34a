"""A small ONNX network in the layout of Ultralytics' exports, which finds red and blue cells."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

WIDTH, HEIGHT, CELL = 128, 64, 32


def write_detector(path, *, masks=True, final=False, **metadata):
    """Each cell is two equal anchors. Its scores are how red and how blue it is."""
    centres = np.mgrid[CELL // 2 : HEIGHT : CELL, CELL // 2 : WIDTH : CELL][::-1].reshape(2, -1)
    boxes = [centres - CELL / 2, centres + CELL / 2] if final else [centres, 0 * centres + CELL]
    hues = np.array([[1, -1, 0], [0, -1, 1]])[..., None, None]
    constants = {
        "cell_hues": hues[: 1 if final else 2] * np.ones((CELL, CELL)) / CELL**2,
        "redness": hues[:1] * np.ones((4, 4)) / 16,
        "half": [-0.5],
        "boxes": np.vstack(boxes)[None],
        "zeros": np.zeros((1, 1, 8)),
        "ones": np.ones((1, 1, 8)),
    }
    node = helper.make_node
    columns = ["boxes", "scores", *["zeros"] * final, *["ones"] * masks]
    nodes = [
        node("Conv", ["images", "cell_hues"], ["grid"], strides=[32] * 2),
        node("Reshape", ["grid", "flat"], ["scores"]),
        node("Concat", columns, ["anchors"], axis=1),
        node("Transpose", ["anchors"], ["output0"], perm=[0, 2, 1])
        if final
        else node("Concat", ["anchors", "anchors"], ["output0"], axis=2),
        node("Conv", ["images", "redness", "half"], ["output1"], strides=[4, 4]),
    ]
    tensors = [numpy_helper.from_array(np.float32(one), name) for name, one in constants.items()]
    tensors.append(numpy_helper.from_array(np.array([1, -1, 8]), "flat"))

    def floats(name, shape=None):
        return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)

    outputs = [floats(name) for name in ("output0", "output1")[: 1 + masks]]
    graph = helper.make_graph(
        nodes, "red", [floats("images", (1, 3, HEIGHT, WIDTH))], outputs, tensors
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    described = {
        "task": "segment" if masks else "detect",
        "names": "{0: 'crate', 1: 'animal_fish'}",
        "imgsz": str([HEIGHT, WIDTH]),
        "end2end": str(final),
    } | metadata
    helper.set_model_props(model, {key: text for key, text in described.items() if text})
    onnx.save(model, path)
    return str(path)
