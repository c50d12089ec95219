"""Tell a reader whether their code and a reference give the same numbers."""

from typing import Any

import numpy as np


def check_close(what: str, mine: Any, reference: Any, atol: float = 1e-5) -> None:
    """Print whether two arrays or tensors agree, and by how much they differ if they do not.

    It raises nothing, so a notebook runs on after its reader has changed the method on purpose.
    """
    a, b = (np.asarray(x.detach() if hasattr(x, "detach") else x, float) for x in (mine, reference))
    advice = "That is expected if you changed the code above. If not, restart and run all cells."
    if a.shape != b.shape:
        print(f"Differs: {what}. Yours has shape {a.shape}, not {b.shape}.\n{advice}")
    elif (gap := np.abs(a - b).max(initial=0)) <= atol:
        print(f"Agrees: {what}, to within {atol:g}.")
    else:
        print(f"Differs: {what}, by up to {gap:.2g}.\n{advice}")
