"""Draws a chart from its table in docs/performance.md. Usage: chart.py NAME > docs/NAME.svg, with speed or windows."""

import math
import sys
from html import escape
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs/performance.md"
WIDTH, TOP = 720, 56
COLOURS = ["#1f6fb2", "#6fb1e0", "#2b8a3e", "#82c91e", "#e8590c", "#a61e1e", "#b197fc", "#7048e8", "#343a40"]


def table(start: str) -> list[list[str]]:
    """The header and the rows of the table that begins so."""
    header, _, *rows = (start + PAGE.read_text().split(start)[1].split("\n\n")[0]).splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in [header, *rows]]


def text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def picture(title: str, subtitle: str, height: int, parts: list[str]) -> str:
    size = f'width="{WIDTH}" height="{height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    heading = [text(16, 24, title, 'font-size="15" font-weight="bold"'), text(16, 42, subtitle, 'fill="#555"')]
    return "\n".join([opening, '<rect width="100%" height="100%" fill="#fff"/>', *heading, *parts, "</svg>"])


def speed() -> str:
    left, row_height = 250, 20

    def place(ratio: float) -> int:
        return round(left + 90 * math.log2(ratio))

    cells = table("| Operation | Keel µs | NPP µs |")[1:]
    rows = sorted(((float((row[5] or row[3]).removesuffix("×")), row[0]) for row in cells), reverse=True)
    bottom, parts = TOP + row_height * len(rows), []
    for tick in 1, 2, 4, 8, 16:
        parts.append(f'<path d="M{place(tick)} {TOP}V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>')
        parts.append(text(place(tick), bottom + 16, f"{tick}×" if tick > 1 else "NPP", 'text-anchor="middle"'))
    for number, (ratio, name) in enumerate(rows):
        y, (start, end) = TOP + row_height * number, sorted([left, place(ratio)])
        parts.append(f'<rect x="{start}" y="{y + 3}" width="{max(end - start, 1)}" height="14" fill="#1f6fb2"/>')
        parts += [text(left - 20, y + 14, name, 'text-anchor="end"'), text(end + 6, y + 14, f"{ratio:.2f}×")]
    title = "Keel's speed over NPP's fastest route to the same result"
    return picture(title, "3840×2160 frames on an H200; a logarithmic scale", bottom + 28, parts)


def windows() -> str:
    left, right, bottom = 76, 540, 380

    def x_of(side: float) -> int:
        return round(left + (right - left) * math.log(side / 3, 511 / 3))

    def y_of(microseconds: float) -> int:
        return round(bottom - (bottom - TOP) * math.log(microseconds / 5, 3000 / 5))

    (_, *names), *rows, _ = table("| Side |")
    parts = []
    for time in 10, 30, 100, 300, 1000, 3000:
        parts.append(f'<path d="M{left} {y_of(time)}H{right}" stroke="#ddd"/>')
        parts.append(text(left - 6, y_of(time) + 4, f"{time} µs", 'text-anchor="end"'))
    parts += [
        text(x_of(side), bottom + 16, str(side), 'text-anchor="middle"') for side in (3, 7, 15, 31, 61, 121, 255, 511)
    ]
    for column, (name, colour) in enumerate(zip(names, COLOURS, strict=True), 1):
        points = " ".join(f"{x_of(int(row[0]))},{y_of(float(row[column]))}" for row in rows if row[column])
        pen, y = f'fill="none" stroke="{colour}" stroke-width="2"', TOP + 20 * column
        parts += [f'<polyline points="{points}" {pen}/>', f'<path d="M{right + 12} {y}h18" {pen}/>']
        parts.append(text(right + 36, y + 4, name))
    title = "Time against the window's side"
    return picture(title, "3840×2160 frames on an H200; both scales are logarithmic", bottom + 28, parts)


if __name__ == "__main__":
    print({"speed": speed, "windows": windows}[sys.argv[1]]())
