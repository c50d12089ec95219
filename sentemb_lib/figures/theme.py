"""One colour-blind-safe palette and one theme for every figure."""

import pandas as pd
import seaborn as sns
from IPython import get_ipython
from matplotlib_inline.backend_inline import set_matplotlib_formats

#: Okabe and Ito's colours: blue, orange, green, vermilion, purple, sky blue, yellow, black.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")

#: A role keeps its colour through the book.
COLOURS = {
    # Quantities, which have the same colour in an equation, a diagram and a plot
    "word": PALETTE[1],  # a word's vector
    "sentence": PALETTE[0],  # the vector of a sentence or a document
    "weight": PALETTE[4],  # a number that says how much counts: a weight, attention, a gate
    "state": PALETTE[2],  # a hidden state, or an output vector
    "memory": PALETTE[5],  # the LSTM's cell
    "warning": PALETTE[3],  # what is removed, penalised or wrong
    # The papers, wherever they are compared
    "sif": PALETTE[0],
    "paragraph": PALETTE[2],
    "paraphrastic": PALETTE[3],
    "attention": PALETTE[4],
    # Within one experiment
    "method": PALETTE[0],  # what is being tested
    "average": PALETTE[1],  # plain averaging
    "variant": PALETTE[2],  # a variant of the method
    "baseline": "#7A7F87",  # TF-IDF, chance and other baselines
    "positive": PALETTE[0],
    "negative": PALETTE[3],
    "ink": "#24292F",
}
#: In inches. A phone shrinks a figure of this width, and its labels, to about 10 px.
WIDEST = 4.8


def use_theme() -> None:
    """Apply the book's style to matplotlib's figures and to pandas' tables."""
    sns.set_theme(
        style="whitegrid",
        palette=list(PALETTE),
        font="DejaVu Sans",  # ships with matplotlib, so figures look the same everywhere
        rc={
            "figure.figsize": (WIDEST, 3.2),
            "figure.dpi": 100,
            "figure.constrained_layout.use": True,
            "font.size": 11,
            "axes.labelsize": 11,
            "axes.titlesize": 11.5,
            "xtick.labelsize": 10.5,
            "ytick.labelsize": 10.5,
            "legend.fontsize": 10.5,
            "legend.frameon": False,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "grid.color": "#E8EAED",
            "lines.linewidth": 2,
        },
    )
    pd.set_option("display.precision", 2, "display.max_colwidth", 200)
    if get_ipython() is not None:
        set_matplotlib_formats("retina")
