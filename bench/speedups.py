"""Times each row's peers, once they have shown that they compute what exp did, and sets exp against the fastest."""

import importlib
import math
import sys
from collections.abc import Sequence
from pathlib import Path

from cases import Case, Run, rounds
from markdown import figure, table
from peers import Peer, Process, Row


def speedups(exp: Path, device: str, folder: Path) -> str:
    # Only the device's own peers need be installed.
    module = importlib.import_module(f"{device}_peers")
    peers: dict[tuple[str, str], Peer | Process] = {}
    times: dict[str, dict[str, float]] = {row.step: {} for row in module.ROWS}
    for run in rounds(exp, f"{device}.toml", device, folder):
        peers = peers or verified_peers(module.ROWS, run)
        for (step, name), peer in peers.items():
            times[step][name] = min(peer.ms(), times[step].get(name, math.inf))
    for step, name in peers:
        print(f"{step}: {name} takes {figure(times[step][name])} ms", file=sys.stderr)
    rows = [cells(row, run.step(row.step)[0], times[row.step]) for row in module.ROWS]
    header = ["workload", "ms", "fastest peer", "its ms", "speed-up", "share of copy rate", "target", "met"]
    return f"{run.hardware()}. {module.VERSIONS}.\n\n{table(header, rows)}"


def verified_peers(rows: Sequence[Row], run: Run) -> dict[tuple[str, str], Peer | Process]:
    """Each peer by its step and its name. A row with none is checked against the reference variant instead."""
    for row in rows:
        if not row.peers and not run.step(row.step)[0].record["metrics"]["rel_l2"] <= 1e-6:
            raise SystemExit(f"{row.step}: exp differs from its reference variant")
    peers = {(row.step, name): make(run.step(row.step)[0]) for row in rows for name, make in row.peers.items()}
    # Other processes get ready meanwhile.
    for (step, name), peer in sorted(peers.items(), key=lambda entry: isinstance(entry[1], Process)):
        if not peer.agrees(peer.run()):
            raise SystemExit(f"{step}: exp and {name} computed different things")
    return peers


def cells(row: Row, case: Case, peer_times: dict[str, float]) -> list[str]:
    fastest, targets = ["", "", ""], {}
    if peer_times:
        ms, name = min((ms, name) for name, ms in peer_times.items())
        fastest, targets = [name, figure(ms), f"{figure(ms / case.ms)}×"], {f"{row.speedup:g}×": ms >= row.speedup * case.ms}
    if row.copy_share:
        targets[f"{row.copy_share:.0%} of copy rate"] = case.copy_share >= row.copy_share
    met = "yes" if all(targets.values()) else "**no**"
    return [row.title, figure(case.ms), *fastest, f"{case.copy_share:.0%}", ", ".join(targets), met]
