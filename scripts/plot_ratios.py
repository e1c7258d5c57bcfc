"""Draws the first table of docs/reference/performance.md as docs/images/ratios.svg.

Run from the project's root, after changing that table: /usr/bin/python3 scripts/plot_ratios.py
"""

import re
from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path("docs/reference/performance.md")
PLOT = Path("docs/images/ratios.svg")
FASTER, SLOWER = "#1d4ed8", "#c2410c"


def first_table() -> list[tuple[str, float]]:
    """Each row's label and ratio, with Markdown's links and marks taken out."""
    table = re.findall(r"(?:^\|.*\n)+", PAGE.read_text(), re.MULTILINE)[0]
    plain = re.sub(r"\]\([^)]*\)|[\[`*]", "", table)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in plain.splitlines()[2:]]
    return [(f"{work} / {peer}", float(ratio)) for work, peer, ratio in rows]


def main() -> None:
    labels, ratios = zip(*reversed(first_table()))
    # With a fixed salt and no date, the same table gives the same file.
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ratios", "font.size": 9})
    figure, axes = plt.subplots(figsize=(8, 0.7 + 0.23 * len(labels)), layout="constrained")
    bars = axes.barh(labels, [ratio - 1 for ratio in ratios], left=1,
                     color=[FASTER if ratio >= 1 else SLOWER for ratio in ratios])
    axes.bar_label(bars, [f"{ratio:g}" for ratio in ratios], padding=3)
    axes.set(xscale="log", xlim=(min(ratios) / 2, max(ratios) * 2),
             xlabel="Times as fast as the peer")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PLOT, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
