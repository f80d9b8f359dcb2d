"""The fenced blocks of the manual's pages, and the output that they show. CONTRIBUTING.md has the conventions."""

import re
import textwrap
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

FENCED = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```$", re.MULTILINE)
FILE_NAME = re.compile(r"(?://|#) ([\w-]+\.\w+)\n")
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
# The digits of a name, as in "f32" or "layers.0.mlp", are text.
NUMBER = re.compile(r"(?<![\w.])(\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?)(?!\.?\w)")
TIMING = re.compile(r"(?<![\w.])[\d.,]+ ?([nuµm]?s|seconds|[KMG]i?B/s)\b")
GAP = "..."
# Blocks that are no examples of use.
ILLUSTRATIONS = {
    ("architecture.md", "mermaid"): "a diagram",
    ("architecture.md", "cpp"): "edits to tolera's own sources",
    ("formats.md", "json"): "the layout of a stored file",
}


class Block(NamedTuple):
    language: str
    text: str
    line: int

    @property
    def file_name(self):
        """Of a block that is a whole file, and says so in a comment on its first line."""
        found = FILE_NAME.match(self.text)
        return found and found[1]

    @property
    def commands(self):
        """Of a console block: each command, with the output that is shown for it."""
        before, *parts = COMMAND.split(self.text)
        assert not before, f"line {self.line}: a console block must start with '$ '"
        return list(zip(parts[::2], parts[1::2], strict=True))


def blocks_of(page):
    text = page.read_text()
    blocks = [
        Block(found[1], textwrap.dedent(found[2]), text.count("\n", 0, found.start()) + 1)
        for found in FENCED.finditer(text)
    ]
    assert len(re.findall(r"^[ >]*(?:```|~~~)", text, re.MULTILINE)) == 2 * len(blocks), "a fence was not understood"
    return [block for block in blocks if (page.name, block.language) not in ILLUSTRATIONS]


def shows(shown, printed):
    """Whether `shown` is `printed`, apart from spacing, timings, the last digits of floats, and each `...`."""
    return _fits(_lines(shown), _lines(printed), [GAP], lambda a, b: _fits(a, b, GAP, _is_same_word))


def _lines(text):
    # A ratio is a float, even where it is printed without a point.
    text = re.sub(r"(?<![\w.,+-])(\d+)(?= times\b)", r"\1e0", TIMING.sub("TIME", text))
    return [line.split() for line in text.splitlines() if line.strip()]


def _fits(shown, printed, gap, is_same):
    ends = {0}
    for item in shown:
        if item == gap:
            ends = set(range(min(ends), len(printed) + 1))
        else:
            ends = {end + 1 for end in ends if end < len(printed) and is_same(item, printed[end])}
        if not ends:
            return False
    return len(printed) in ends


def _is_same_word(shown, printed):
    a, b = NUMBER.split(shown), NUMBER.split(printed)
    return len(a) == len(b) and a[::2] == b[::2] and all(map(_is_same_number, a[1::2], b[1::2]))


def _is_same_number(shown, printed):
    a, b = Decimal(shown.replace(",", "")), Decimal(printed.replace(",", ""))
    if not re.search("[.e]", shown + printed):
        return a == b
    # Reports give an error, which varies with the processor, in three digits. They give a value or a factor in more.
    is_error = max(len(each.as_tuple().digits) for each in (a, b)) <= 3
    return abs(a - b) <= max(a, b) * Decimal("0.05" if is_error else "0.001")
