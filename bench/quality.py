"""PSNR and SSIM against a copy. A study records no time for each metric, so a Go benchmark measures them."""

import json
import re
import subprocess
from pathlib import Path

from cases import UNTUNED
from markdown import figure, table

MOST_COPIES = 6


def quality(exp: Path, _device: str, _folder: Path) -> str:
    device = json.loads(subprocess.check_output([exp, "devices", "--json"]))[0]
    if not device["opencl"]["gpu"]:
        raise SystemExit("this machine has no OpenCL GPU")
    # make bench builds it there.
    command = [str(exp.resolve().with_name("metrics.test")), "-test.run=^$", "-test.bench=Quality", "-test.benchtime=200x"]
    printed = subprocess.run(command, check=False, stdout=subprocess.PIPE, text=True, env=UNTUNED).stdout
    if not (found := re.search(r"(\S+) ns/op\s+(\S+) ns/copy", printed)):
        raise SystemExit(printed)
    ms, copy_ms = (float(ns) / 1e6 for ns in found.groups())
    verdict = [f"{figure(ms / copy_ms)} copies", f"at most {MOST_COPIES}", "yes" if ms <= MOST_COPIES * copy_ms else "**no**"]
    row = ["`psnr` and `ssim` together, 8192²", *verdict, f"{figure(ms)} ms by the host's clock, and {figure(copy_ms)} ms for a copy"]
    return f"{device['name']}.\n\n{table(['figure', 'measured', 'target', 'met', 'from'], [row])}"
