"""Tables, and their place in docs/performance.md."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in (header, ["---"] * len(header), *rows))


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"


def replace_part(page: Path, name: str, text: str) -> None:
    """Rewrites what stands between <!-- NAME --> and <!-- /NAME -->."""
    part = re.compile(f"(?<=<!-- {name} -->\n).*(?=<!-- /{name} -->)", re.DOTALL)
    content, count = part.subn(lambda _: text, page.read_text(encoding="utf-8"))
    if count != 1:
        raise SystemExit(f"{page} has no part marked <!-- {name} -->")
    page.write_text(content, encoding="utf-8")
