"""What was learnt on a GPU opens on a computer that has none."""

import json

import torch

from bdpi import BDPI
from bdpi.networks.batched import TorchNetworks
from bdpi.networks.fused import FusedNetworks
from helpers.runs import logged


def test_a_run_on_cuda_is_loaded_evaluated_and_resumed_without_it(processes, tmp_path, monkeypatch):
    train = "train", "bdpi/Table-v0", "--run-dir", "run", "--steps"
    with monkeypatch.context() as patch:
        if not torch.cuda.is_available():  # the CPU stands in, and the settings still say `cuda`
            patch.setattr(TorchNetworks, "_device", torch.device("cpu"))
        processes.run(*train, 20, "--set", "device=cuda").ends_with(0)

    assert isinstance(BDPI.load(tmp_path / "run").learner.policy, FusedNetworks)
    result = processes.run("eval", "run", "--episodes", 1, "--json").ends_with(0)
    assert json.loads(result.out)["episodes"] == 1
    processes.run(*train, 40).ends_with(0)
    assert len(logged(tmp_path / "run")) == 40
