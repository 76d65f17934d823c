"""Draws times over a twin's as bars on a logarithmic axis, in SVG."""

import math
from collections.abc import Mapping
from html import escape

LEFT, TOP, DECADE, BAR = 90, 56, 150, 10
LEAST, MOST = -1, 3  # Powers of ten.
COLOURS = ("#1b7f5c", "#a8a8a8")


def place_of(ratio: float) -> float:
    return LEFT + DECADE * (min(max(math.log10(ratio), LEAST), MOST) - LEAST)


def text(x: float, y: float, words: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {more}>{escape(words)}</text>'


def draw(title: str, series: Mapping[str, Mapping[str, float | None]]) -> str:
    """`series` has the ratios of up to two compilers, by program."""
    names = list(next(iter(series.values())))
    row = BAR * len(series) + 7
    one, bottom = place_of(1), TOP + row * len(names)
    parts = [text(8, 20, title, 'font-size="14" font-weight="bold"')]
    for power in range(LEAST, MOST + 1):
        x, shade = place_of(10.0**power), "#ddd" if power else "#000"
        parts.append(f'<path d="M{x:.0f} {TOP - 4}V{bottom}" stroke="{shade}"/>')
        parts.append(text(x, bottom + 14, f"{10.0**power:g}", 'text-anchor="middle"'))
    for index, name in enumerate(names):
        parts.append(text(LEFT - 8, TOP + row * (index + 0.5), name, 'text-anchor="end"'))
    for order, (label, ratios) in enumerate(series.items()):
        fill, key = f'fill="{COLOURS[order]}"', LEFT + DECADE * order
        parts.append(f'<rect x="{key}" y="31" width="{BAR}" height="{BAR}" {fill}/>')
        parts.append(text(key + BAR + 5, 40, label))
        for index, name in enumerate(names):
            y, ratio = TOP + row * index + BAR * order, ratios[name]
            start, end = sorted((one, place_of(ratio or 1)))
            size = f'width="{max(end - start, 1):.0f}" height="{BAR - 1}"'
            parts.append(f'<rect x="{start:.0f}" y="{y}" {size} {fill}/>')
            words = f"{ratio:.2f}" if ratio else "no time"
            parts.append(text(end + 5, y + BAR - 2, words, 'font-size="10"'))
    frame = f'width="{place_of(10.0**MOST) + 50:.0f}" height="{bottom + 24}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-family="sans-serif" '
            'font-size="12">',
            f'<rect {frame} fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )
