"""Draws the README's chart from the table of image operations. Usage: chart.py > docs/speed.svg"""

import math
from html import escape
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs/performance.md"
WIDTH, ROW, TOP, LEFT, PER_DOUBLING = 720, 20, 56, 250, 90
TITLE = "Keel's speed over NPP's fastest route to the same result"
SUBTITLE = "3840×2160 frames on an H100; a logarithmic scale"


def speedups(page: str) -> list[tuple[float, str]]:
    table = page.split("| Operation | Keel µs | NPP µs |")[1].split("\n\n")[0]
    rows = [[cell.strip() for cell in line.split("|")[1:]] for line in table.splitlines()[2:]]
    return sorted(((float((row[5] or row[3]).removesuffix("×")), row[0]) for row in rows), reverse=True)


def place(ratio: float) -> int:
    return round(LEFT + PER_DOUBLING * math.log2(ratio))


def text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def draw(rows: list[tuple[float, str]]) -> str:
    bottom = TOP + ROW * len(rows)
    parts = ['<rect width="100%" height="100%" fill="#fff"/>', text(16, 24, TITLE, 'font-size="15" font-weight="bold"')]
    parts.append(text(16, 42, SUBTITLE, 'fill="#555"'))
    for tick in 1, 2, 4, 8, 16:
        parts.append(f'<path d="M{place(tick)} {TOP}V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>')
        parts.append(text(place(tick), bottom + 16, f"{tick}×" if tick > 1 else "NPP", 'text-anchor="middle"'))
    for number, (ratio, name) in enumerate(rows):
        y, (start, end) = TOP + ROW * number, sorted([LEFT, place(ratio)])
        parts.append(f'<rect x="{start}" y="{y + 3}" width="{max(end - start, 1)}" height="14" fill="#1f6fb2"/>')
        parts += [text(LEFT - 20, y + 14, name, 'text-anchor="end"'), text(end + 6, y + 14, f"{ratio:.2f}×")]
    size = f'width="{WIDTH}" height="{bottom + 28}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12" fill="#222">'
    return "\n".join([opening, *parts, "</svg>"])


if __name__ == "__main__":
    print(draw(speedups(PAGE.read_text())))
