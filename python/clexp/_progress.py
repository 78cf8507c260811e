"""A progress bar, for a notebook or a terminal."""

from __future__ import annotations

import sys
from typing import Any

from ._connection import Message


class Bar:
    def __init__(self) -> None:
        ipython: Any = sys.modules.get("IPython")
        in_kernel = ipython is not None and hasattr(ipython.get_ipython(), "kernel")
        self.display: Any = sys.modules["IPython.display"].display if in_kernel else None
        self.handle: Any = None
        self.on_terminal = False

    def update(self, event: Message) -> None:
        done, total = event["done"], event["total"]
        text = f"{done} of {total} cases run, {event['reused']} reused"
        if event["progress"] == "programs":
            text = f"{done} of {total} programs built"
        elif event["progress"] == "slabs":
            text = f"{done} of a case's {total} slabs made"
        if self.display is not None:
            bar = f'<progress value="{done if total else 1}" max="{total or 1}"></progress> {text}'
            shown = {"text/plain": text, "text/html": bar}
            if self.handle is None:
                self.handle = self.display(shown, raw=True, display_id=True)
            else:
                self.handle.update(shown, raw=True)
        elif sys.stderr is not None and sys.stderr.isatty():
            self.on_terminal = True
            print(f"\r[{'=' * (30 * done // total if total else 30):30}] {text:44}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self.on_terminal:
            print(file=sys.stderr)
