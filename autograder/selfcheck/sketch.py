"""Draw a wrong descent beside the right one. Plain SVG: pyplot costs more than the grading does."""

from collections.abc import Sequence
from html import escape

from autograder.result import Sketch
from autograder.values import show
from autograder.wording import Wording

WIDTH, HEIGHT, MARGIN = 320, 250, 46
RED, GREEN, GREY = "#c2410c", "#15803d", "#6b7280"
Points = Sequence[Sequence[float]]


def svg(sketch: Sketch, wording: Wording) -> str:
    steps = len(sketch.yours) - 1
    words = wording("sketch.across"), wording("sketch.up")
    left = _panel(wording("sketch.yours", steps=steps), sketch.yours, RED, sketch.expected, words)
    right = _panel(wording("sketch.expected", steps=steps), sketch.expected, GREEN, [], words)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * WIDTH} {HEIGHT}" role="img" '
        f'width="{2 * WIDTH}" font-family="sans-serif" font-size="11">'
        f'<rect width="100%" height="100%" fill="white"/>'
        f'{left}<g transform="translate({WIDTH})">{right}</g></svg>'
    )


def _panel(title: str, path: Points, colour: str, behind: Points, axes_words: Sequence[str]) -> str:
    """Each panel has its own scale, since a wrong descent may fly far away."""
    xs, ys = zip(*path, *behind, strict=True)
    left, right, top, bottom = MARGIN + 14, WIDTH - 20, 36, HEIGHT - MARGIN

    def place(point: Sequence[float]) -> tuple[float, float]:
        across = (point[0] - min(xs)) / ((max(xs) - min(xs)) or 1)
        up = (point[1] - min(ys)) / ((max(ys) - min(ys)) or 1)
        return round(left + across * (right - left), 1), round(bottom - up * (bottom - top), 1)

    def line(points: Points, stroke: str, extra: str = "") -> str:
        places = [place(point) for point in points]
        joined = " ".join(f"{x},{y}" for x, y in places)
        dots = "".join(f'<circle cx="{x}" cy="{y}" r="3" fill="{stroke}"/>' for x, y in places)
        return f'<g {extra}><polyline points="{joined}" fill="none" stroke="{stroke}"/>{dots}</g>'

    def text(x: float, y: float, words: str, anchor: str = "middle", fill: str = GREY) -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'

    start, axes = place(path[0]), f"M{left - 8} {top - 8}V{bottom + 8}H{right + 8}"
    return "".join(
        [
            text((left + right) / 2, 18, title, fill=colour),
            f'<path d="{axes}" fill="none" stroke="{GREY}"/>',
            text(left, bottom + 22, show(float(min(xs)), 2)),
            text(right + 8, bottom + 22, show(float(max(xs)), 2), "end"),
            text((left + right) / 2, bottom + 32, axes_words[0]),
            text(left - 12, bottom + 4, show(float(min(ys)), 2), "end"),
            text(left - 12, top + 4, show(float(max(ys)), 2), "end"),
            text(left - 12, (top + bottom) / 2, axes_words[1], "end"),
            line(behind, GREEN, 'opacity="0.3" stroke-dasharray="4"'),
            line(path, colour),
            f'<circle cx="{start[0]}" cy="{start[1]}" r="6" fill="none" stroke="black"/>',
        ]
    )
