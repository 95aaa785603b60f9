"""`bdpi export`: a policy as ONNX, for a computer that has no Python or none of our packages."""

import os
from pathlib import Path

from bdpi import BDPI
from bdpi.storage import archive
from bdpi_agent.extras import require_extra
from bdpi_agent.options import ExportOptions
from bdpi_agent.runs.models import find_model, locate_model

TOLERANCE = 1e-3  # of a probability


def export(options: ExportOptions) -> None:
    """The file is written only once onnxruntime agrees with the policy."""
    for module in ("onnx", "onnxruntime"):
        require_extra(module, "onnx", "bdpi export")
    from bdpi.storage.onnx_graph import largest_error, to_onnx

    model, named = find_model(options.model), locate_model(options.model)
    name = named.resolve().parent.name if named.name == archive.NAME_IN_FOLDER else named.stem
    out = Path(options.out or f"{name}.onnx").expanduser()
    if out.suffix != ".onnx":  # so that no model or run is overwritten
        raise ValueError(f"{out}: the name should end in .onnx")
    if os.path.lexists(out) and not _is_exported_policy(out):
        raise ValueError(f"{out} exists and is no policy that was exported: choose another --out")
    learner = BDPI.load(model).learner
    in_a_room = any(isinstance(a, dict) and "period" in a for a in learner.spaces.meaning.actions)
    error = largest_error(graph := to_onnx(learner, masks=options.masks or in_a_room), learner)
    if not error < TOLERANCE:
        raise ValueError(
            f"onnxruntime's probabilities are off by {error:.1e}, so nothing is written"
        )
    out.parent.mkdir(parents=True, exist_ok=True)
    archive.write_atomically(out, graph)
    print(f"{out}: {len(graph):,} bytes; onnxruntime agrees to {error:.0e}")


def _is_exported_policy(path: Path) -> bool:
    """A tool that converts a graph may keep its name, but signs it as the producer."""
    import onnx
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]

    from bdpi.storage.onnx_graph import GRAPH_NAME

    try:
        model = onnx.load(path, load_external_data=False)
    except (DecodeError, OSError):
        return False
    return bool(model.graph.name == GRAPH_NAME and not model.producer_name)
