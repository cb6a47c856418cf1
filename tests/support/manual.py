"""The blocks of code in the manual's pages."""

import re
from dataclasses import dataclass

from .abi import ROOT

PAGES = {page.stem: page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


@dataclass
class Block:
    language: str
    text: str
    # Where the sentence before it says to save it.
    file: str | None
    # What the block after it shows as its output.
    output: str | None


def blocks_in(page):
    pattern = r"(?:as\s`([^`]+)`:\n\n)?^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?"
    found = re.finditer(pattern, PAGES[page].read_text(), re.S | re.M)
    return [Block(*match.group(2, 3, 1, 4)) for match in found]


def blocks(page, language):
    return [block.text for block in blocks_in(page) if block.language == language]
