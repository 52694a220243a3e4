"""Speed-ups as an SVG bar chart. The scale is logarithmic, and a loss points left."""

import math

from results import MODELS, STANDARD, TF2, Results

WIDTH, ROW = 760, 22
PLOT_LEFT, PLOT_WIDTH = 140, 460
WIN, LOSS, GRID, INK = "#2a7ab0", "#c8442f", "#d9dde1", "#24292f"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{words}</text>'


def svg(results: Results) -> str:
    groups = {
        "Standard workloads: speed-up over the fastest peer": results.compared(STANDARD),
        f"Models: speed-up over {TF2}": results.compared(MODELS),
    }
    doublings = [math.log2(results.speed_up(name)) for names in groups.values() for name in names]
    low, high = math.floor(min([0, *doublings])), math.ceil(max([1, *doublings]))

    def position(speed_up: float) -> float:
        return PLOT_LEFT + PLOT_WIDTH * (math.log2(speed_up) - low) / (high - low)

    parts, y = [], 0
    for title, names in groups.items():
        if not names:
            continue
        parts.append(text(12, y + 26, title, 'font-weight="bold"'))
        y += 38
        bottom = y + ROW * len(names)
        for tick in (2.0**power for power in range(low, high + 1)):
            x, colour = position(tick), INK if tick == 1 else GRID
            parts.append(f'<path d="M{x:.0f} {y}V{bottom}" stroke="{colour}"/>')
            parts.append(text(x, bottom + 16, f"{tick:g}x", 'text-anchor="middle"'))
        for name in names:
            speed_up = results.speed_up(name)
            left, right = sorted([position(1), position(speed_up)])
            parts += [
                text(PLOT_LEFT - 8, y + 15, name, 'text-anchor="end"'),
                f'<rect x="{left:.0f}" y="{y + 4}" width="{right - left:.0f}" height="{ROW - 8}" '
                f'fill="{WIN if speed_up >= 1 else LOSS}"/>',
                text(right + 6, y + 15, f"{speed_up:.2f}x {results.fastest_peer(name)}"),
            ]
            y += ROW
        y += 28
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" '
            f'viewBox="0 0 {WIDTH} {y}" font-family="sans-serif" font-size="13" fill="{INK}">',
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )
