"""The races as an SVG bar chart. It has no background, and its colours suit light and dark."""

from html import escape
from typing import Iterator, Mapping, Sequence

from .figures import Entry

INK = "#737b85"
HEADCOUNT_BAR = "#2f81f7"

WIDTH = 760
BARS_LEFT = 310
BARS_WIDTH = 310
LINE = 22
BAR_HEIGHT = 14
GAP = 8


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def bar(entry: Entry, baseline: int, length: float, is_headcount: bool) -> Iterator[str]:
    emphasis = f'fill="{HEADCOUNT_BAR}" font-weight="bold"' if is_headcount else ""
    paint = f'fill="{HEADCOUNT_BAR}"' if is_headcount else ""
    if not entry.contender.rival:
        paint = f'fill="none" stroke="{INK}"'
    yield text(BARS_LEFT - GAP, baseline, entry.contender.name, f'text-anchor="end" {emphasis}')
    yield (f'<rect x="{BARS_LEFT}" y="{baseline - BAR_HEIGHT + 2}" width="{max(length, 1):.1f}" '
           f'height="{BAR_HEIGHT}" {paint}/>')
    clients = entry.contender.clients
    crowd = f" ({clients} client{'s' * (clients > 1)})" if clients else ""
    yield text(BARS_LEFT + length + GAP, baseline, f"{entry.figure.rate:,.0f}{crowd}", emphasis)


def svg(races: Mapping[str, Sequence[Entry]]) -> str:
    """All bars share one linear scale. The first entry of each race is headcount's."""
    top_rate = max(entry.figure.rate for entries in races.values() for entry in entries)
    baseline = LINE
    parts = [text(GAP, baseline, "Requests per second. Outlined bars do only part of the job.")]
    for work, entries in races.items():
        baseline += LINE + GAP
        parts.append(text(GAP, baseline, work, 'font-weight="bold" font-size="14"'))
        for entry in entries:
            baseline += LINE
            parts += bar(entry, baseline, BARS_WIDTH * entry.figure.rate / top_rate,
                         entry is entries[0])
    height = baseline + LINE
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" role="img" fill="{INK}" '
        'font-family="Helvetica, Arial, sans-serif" font-size="13">',
        "<title>Requests per second of headcount and its peers</title>", *parts, "</svg>\n"])
