"""Runs a benchmark spec with exp, and reads its cases back."""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tomllib
from numpy.typing import NDArray

Array = NDArray[Any]

ROOT = Path(__file__).resolve().parent.parent

# The published figures are those of the default schedules, whatever `exp tune` has found here. This is also the
# environment from before cv2 is imported, which adds to the library path and so can hide the OpenCL drivers.
UNTUNED = os.environ | {"CLEXP_SCHEDULES": "off"}

# For the peers that cannot be installed beside the others.
OTHER_PYTHON = os.environ.get("CLEXP_PYTHON", "/usr/bin/python3")

# A shared CPU slows down for seconds at a time, so each time is the least of several rounds, far apart.
ROUNDS = {"cpu": 5, "gpu": 1}


@dataclass
class Case:
    """One entry of index.json."""

    run: "Run"
    record: dict[str, Any]

    @property
    def ms(self) -> float:
        return float(self.record["timing"]["kernel_ms"])

    @property
    def copy_share(self) -> float:
        """The bytes that the algorithm must move over its time, as a share of the device's copy rate."""
        return float(self.record["timing"]["bytes"] / self.ms / 1e6 / self.run.device["copy_gbs"])

    def path(self, name: str = "out") -> Path:
        return self.run.folder / str(self.record["outputs"][name]["path"])

    def hashes(self) -> dict[str, str]:
        return {name: output["sha256"] for name, output in self.record["outputs"].items()}

    def output(self, name: str = "out") -> Array:
        values: Array = np.load(self.path(name))
        return values

    def source(self) -> "Case":
        return self.run.by_id[self.record["input"]["id"]]

    def input(self) -> Array:
        return self.source().output()

    def filter_source(self) -> "Case":
        return self.run.by_id[self.record["operands"]["filter"]["id"]]

    def filter(self) -> Array:
        return self.filter_source().output()


class Run:
    """The results of a spec in experiments/bench, computed afresh."""

    def __init__(self, exp: Path, spec: str, device: str, folder: Path, settings: Sequence[str] = (), save: bool = True) -> None:
        self.folder, path = folder, ROOT / "experiments" / "bench" / spec
        steps = tomllib.loads(path.read_text(encoding="utf-8"))["step"]
        # Nobody reads these runs' reports, which would draw every large array.
        left_out = [f"step.{step}.{key}=false" for step in steps for key in (["report"] if save else ["report", "save"])]
        command = [str(exp), "run", str(path), "--device", device, "--out", str(folder), "--force"]
        command += [f"--set={setting}" for setting in (*left_out, *settings)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=UNTUNED)
        index = json.loads((folder / "index.json").read_text(encoding="utf-8"))
        self.device: dict[str, Any] = index["devices"][0]
        self.by_id = {record["id"]: Case(self, record) for record in index["cases"]}
        self.items = {item["id"]: item for item in index["items"]}

    def keep_fastest(self, other: "Run") -> None:
        """Takes the times, and the copy rate, in which another round of the same spec did better."""
        self.device["copy_gbs"] = max(self.device["copy_gbs"], other.device["copy_gbs"])
        for key, case in self.by_id.items():
            if other.by_id[key].hashes() != case.hashes():
                raise SystemExit(f"{case.record['step']} gave other bytes in another round")
            if "timing" in case.record and other.by_id[key].ms < case.ms:
                case.record["timing"] = other.by_id[key].record["timing"]

    def step(self, name: str) -> list[Case]:
        return [case for case in self.by_id.values() if case.record["step"] == name]

    def hardware(self) -> str:
        opencl = self.device["opencl"]
        return (
            f"{self.device['name']}, {opencl['platform']} {opencl['driver']}, {self.device['cores']} host cores; "
            f"copy rate {self.device['copy_gbs']:.0f} GB/s"
        )


def rounds(exp: Path, spec: str, device: str, folder: Path, settings: Sequence[str] = ()) -> Iterator[Run]:
    """After each round of a spec, its results with the best times so far. Only the first round's arrays are saved."""
    best = Run(exp, spec, device, folder, settings)
    yield best
    for _ in range(1, ROUNDS[device]):
        best.keep_fastest(Run(exp, spec, device, folder / "again", settings, save=False))
        yield best
