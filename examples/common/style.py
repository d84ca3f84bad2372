"""The look of the figures, and how they are stored."""

import io
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from PIL import Image

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]


def use_style() -> None:
    mpl.use("agg")
    mpl.rc("figure", dpi=110)
    mpl.rc("figure.constrained_layout", use=True)
    mpl.rc("font", size=9)
    mpl.rc("axes", prop_cycle=f"cycler(color={COLOURS})", titlesize=9.5)
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("legend", frameon=False)


def write_png(figure: Figure, path: Path) -> None:
    """Stores a figure with a palette of 256 colours, at about a third of the usual size."""
    full_colour = io.BytesIO()
    figure.savefig(full_colour, format="png")
    image = Image.open(full_colour).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
