"""Times each row's peer, once it has shown that it computes what exp did."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path

from cases import Case, Run
from markdown import figure, table
from peers import Peer, Row


def race(exp: Path, device: str, folder: Path) -> str:
    # Only the device's own peers need be installed.
    peers = importlib.import_module(f"{device}_peers")
    run = Run(exp, f"{device}.toml", device, folder)
    rows = [cells(row, run.step(row.step)[0], peers.peer_ms) for row in peers.ROWS]
    header = ["workload", "ms", "peer", "peer's ms", "speed-up", "share of copy rate", "target", "met"]
    return f"{run.hardware()}. {peers.VERSIONS}.\n\n{table(header, rows)}"


def cells(row: Row, case: Case, peer_ms: Callable[[Row, Peer], float]) -> list[str]:
    targets: dict[str, bool] = {}
    theirs = speedup = ""
    if row.peer and row.speedup:
        peer = row.peer(case)
        if not peer.agrees(peer.run()):
            raise SystemExit(f"{row.title}: exp and {row.peer_name} computed different things")
        ms = peer_ms(row, peer)
        theirs, speedup = figure(ms), f"{figure(ms / case.ms)}×"
        targets[f"{row.speedup:.2g}×"] = ms / case.ms >= row.speedup
    elif case.record["metrics"]["rel_l2"] > 1e-6:
        raise SystemExit(f"{row.title}: exp differs from its reference variant")
    if row.copy_share:
        targets[f"{row.copy_share:.0%} of copy rate"] = case.copy_share >= row.copy_share
    met = "yes" if all(targets.values()) else "**no**"
    line = [row.title, figure(case.ms), row.peer_name, theirs, speedup, f"{case.copy_share:.0%}", ", ".join(targets), met]
    print(*line, sep="  ", file=sys.stderr)
    return line
