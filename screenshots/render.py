#!/usr/bin/python3
"""render.py IMAGE [CAPTURE...]

Draws the output of `tmux capture-pane -e -p -N`, from standard input or files. Several captures make an animation.
"""

import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono{}.ttf"
SIZE, WIDTH, HEIGHT, MARGIN = 15, 9, 18, 8
FRAME_MS = 2500
INK: Colour = (220, 220, 220)
PAPER: Colour = (20, 20, 24)
BASIC: list[Colour] = [
    (0, 0, 0), (205, 70, 70), (60, 180, 90), (205, 180, 50),
    (80, 120, 220), (190, 90, 190), (50, 180, 190), (220, 220, 220),
]  # fmt: skip


@dataclass(frozen=True)
class Pen:
    ink: Colour = INK
    paper: Colour = PAPER
    bold: bool = False
    underline: bool = False
    reverse: bool = False


def palette(number: int) -> Colour:
    if number < 16:
        return BASIC[number % 8]
    if number >= 232:
        grey = 8 + 10 * (number - 232)
        return (grey, grey, grey)
    levels = (0, 95, 135, 175, 215, 255)
    number -= 16
    return (levels[number // 36], levels[number // 6 % 6], levels[number % 6])


def apply(pen: Pen, parameters: str) -> Pen:
    codes = [int(code or 0) for code in parameters.split(";")]
    while codes:
        code = codes.pop(0)
        if code in (38, 48):
            colour, codes = palette(codes[1]), codes[2:]
            pen = replace(pen, ink=colour) if code == 38 else replace(pen, paper=colour)
        elif code == 0:
            pen = Pen()
        elif code in (1, 22):
            pen = replace(pen, bold=code == 1)
        elif code in (4, 24):
            pen = replace(pen, underline=code == 4)
        elif code in (7, 27):
            pen = replace(pen, reverse=code == 7)
        elif 30 <= code <= 39:
            pen = replace(pen, ink=INK if code == 39 else palette(code - 30))
        elif 40 <= code <= 49:
            pen = replace(pen, paper=PAPER if code == 49 else palette(code - 40))
    return pen


def read_cells(capture: str) -> list[list[tuple[str, Pen]]]:
    pen, rows = Pen(), []
    for line in capture.splitlines():
        row = []
        for parameters, character in re.findall(r"\x1b\[([0-9;]*)m|(.)", line):
            if character:
                row.append((character, pen))
            else:
                pen = apply(pen, parameters)
        rows.append(row)
    return rows


def render(capture: bytes) -> Image.Image:
    rows = read_cells(capture.decode())
    size = (max(map(len, rows)) * WIDTH + 2 * MARGIN, len(rows) * HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, PAPER)
    draw = ImageDraw.Draw(image)
    fonts = [ImageFont.truetype(FONT.format(weight), SIZE) for weight in ("", "-Bold")]
    for y, row in enumerate(rows):
        for x, (character, pen) in enumerate(row):
            ink, paper = (pen.paper, pen.ink) if pen.reverse else (pen.ink, pen.paper)
            left, top = MARGIN + x * WIDTH, MARGIN + y * HEIGHT
            draw.rectangle((left, top, left + WIDTH - 1, top + HEIGHT - 1), fill=paper)
            draw.text((left, top), character, font=fonts[pen.bold], fill=ink)
            if pen.underline:
                draw.line((left, top + HEIGHT - 2, left + WIDTH, top + HEIGHT - 2), fill=ink)
    return image


def main() -> None:
    captures = [Path(name).read_bytes() for name in sys.argv[2:]] or [sys.stdin.buffer.read()]
    first, *rest = map(render, captures)
    if rest:
        first.save(sys.argv[1], optimize=True, save_all=True, append_images=rest, duration=FRAME_MS, loop=0)
    else:
        first.save(sys.argv[1], optimize=True)


if __name__ == "__main__":
    main()
