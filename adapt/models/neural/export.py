"""From a torch module to the graph that ONNX Runtime runs."""

import io
import warnings
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from adapt.models.graph import Graph


def export_graph(
    module: nn.Module, example: Mapping[str, Tensor], free_axes: Mapping[str, Sequence[int]]
) -> Graph:
    """`example` names the arguments of `forward`, in order. Their `free_axes` may have any size."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        # By tracing, which keeps an LSTM as one fused operator, and records no source paths.
        torch.onnx.export(
            module.eval(),
            tuple(example.values()),
            file,
            input_names=list(example),
            dynamic_axes={name: list(axes) for name, axes in free_axes.items()},
            opset_version=17,
            dynamo=False,
        )
    return Graph(np.frombuffer(file.getvalue(), np.uint8))
