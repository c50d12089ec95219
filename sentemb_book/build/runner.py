"""Run a page in a kernel and a folder of its own, saying what is going on."""

import os
import re
import sys
import tempfile
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import zmq
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from sentemb_lib import datasets

from ..pages import Page, code_cells
from . import replay

# Progress bars would be frozen into the site, and each page has one core.
_SETTINGS = {"TQDM_DISABLE": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
_SETTINGS |= {f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS")}

# What a page that makes each call will download.
_CALLS = {
    "sts": r"datasets\.sts\(",
    "reviews": r"datasets\.(reviews|word_counts)\(",
    "paraphrases": r"datasets\.paraphrases\(",
    "questions": r"datasets\.search_task\(",
    "vectors": r"WordVectors\.from_pretrained\(|datasets\.minilm\(",
    "reranker": r"datasets\.reranker\(",
    "bert-tiny": r"datasets\.bert_tiny\(",
}

#: Set this to have every running page give up.
stopping = threading.Event()
_kernels: set[Any] = set()
_fetching = threading.Lock()


class ChapterError(ChildProcessError):
    """A cell failed. The message names the page, the cell and its line."""


def run(notebook: NotebookNode, page: Page) -> dict[str, Any]:
    """Run a page's notebook in place, and return its cells' "outputs" and its "language_info".

    With ``SENTEMB_REPLAY`` set, a lesson's cells are run again, and "replay" lists their faults.
    """
    code = "\n".join(cell.source for cell in code_cells(notebook))
    for name, call in _CALLS.items():
        if re.search(call, code):
            with _fetching:  # here, where its progress can be seen
                _fetch(name, datasets.home())
    say(f"Running {page.name} ...")
    start = time.perf_counter()
    with tempfile.TemporaryDirectory(prefix="sentemb-", ignore_cleanup_errors=True) as folder:
        checks = _execute(notebook, page, Path(folder))
    say(f"Finished {page.name} in {time.perf_counter() - start:.0f} s")
    outputs = [cell.outputs for cell in code_cells(notebook)]
    return {"outputs": outputs, "language_info": notebook.metadata.language_info, **checks}


def stop() -> None:
    """Kill the kernels that other threads are waiting for."""
    stopping.set()
    for manager in list(_kernels):
        with suppress(AttributeError, OSError):  # it has only just started, or has ended
            manager.provisioner.process.kill()


def say(message: str) -> None:
    """Print a line in one piece, since several threads report at once."""
    print(f"{message}\n", end="", flush=True)


@cache
def _fetch(name: str, home: Path) -> None:
    datasets.fetch(name)


def _call(client: NotebookClient, module: str, function: str) -> None:
    """Call a function of this package in the kernel, leaving no name behind."""
    code = f"__import__('importlib').import_module('{__package__}.{module}').{function}()"
    assert client.kc is not None
    reply = client.wait_for_reply(client.kc.execute(code, silent=True))
    if reply and reply["content"]["status"] == "error":
        cause = f"{reply['content']['ename']}: {reply['content']['evalue']}"
        raise ChapterError(f"The kernel could not be prepared. {cause}")


def _execute(notebook: NotebookNode, page: Page, folder: Path) -> dict[str, list[str]]:
    """Run the cells in a new kernel, in place. Their warnings are passed on to the console."""
    client = NotebookClient(
        notebook, timeout=None, record_timing=False, shutdown_kernel="immediate"
    )
    client.km = manager = client.create_kernel_manager()
    if zmq.has("curve"):  # otherwise the kernel warns that its loopback socket is not encrypted
        manager.transport_encryption = "auto"
    cells = [(i, cell) for i, cell in enumerate(notebook.cells) if cell.cell_type == "code"]
    settings = _SETTINGS | {"SENTEMB_HOME": str(datasets.home())}
    with client.setup_kernel(cwd=str(folder), env=os.environ | settings):
        _kernels.add(manager)
        assert client.kc is not None
        reply = client.wait_for_reply(client.kc.kernel_info())
        notebook.metadata["language_info"] = reply["content"]["language_info"] if reply else {}
        _call(client, "kernel", "start")
        replays = replay.is_wanted(page)
        for count, (index, cell) in enumerate(cells, 1):
            if stopping.is_set():
                raise InterruptedError(f"{page.name} was stopped.")
            line = notebook.metadata["source_map"][index] + 1
            place = f"page {page.name}, code cell {count} ({page.path}:{line})"
            try:
                client.execute_cell(cell, index, execution_count=count)
            except DeadKernelError:
                raise ChapterError(f"The kernel died in {place}. Is memory short?") from None
            except CellExecutionError as error:
                details = re.sub(r"\x1b\[[\d;]*m", "", str(error)).strip()
                raise ChapterError(f"{details}\n\nThe build failed in {place}.") from None
            for output in (o for o in cell.outputs if o.get("name") == "stderr"):
                print(f"Warning in {place}:\n{output.text.rstrip()}", file=sys.stderr)
            if replays:
                _call(client, "recall", "record")
        checks, start = {}, time.perf_counter()
        if replays:
            _call(client, "recall", "reuse")
            checks["replay"] = replay.faults(client)
            say(f"Replayed {page.name} in {time.perf_counter() - start:.0f} s")
    _kernels.discard(manager)
    return checks
