"""Run many pages in the order in which a reader wants them, keeping the cores busy."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager

from joblib import cpu_count

from ..pages import Page
from . import results, runner


def in_order(pages: Iterable[Page]) -> list[Page]:
    """Put lessons first, then practice, then retests, then what gathers their verdicts."""
    kinds = ["lesson", "practice", "retest"]
    return sorted(pages, key=lambda page: (page.gathers_claims, kinds.index(page.kind)))


@contextmanager
def running(pages: Iterable[Page]) -> Iterator[dict[Future[None], Page]]:
    """Start the pages in the background, and yield a future for each. Leaving stops the rest.

    Most pages get one core each. One that uses them all waits for the pages before it, and those
    after it wait in turn.
    """
    futures: dict[Future[None], Page] = {}

    def run(page: Page, after: list[Future[None]]) -> None:
        wait(after)
        if not runner.stopping.is_set():
            results.executed(page)

    lanes = min(max(cpu_count(only_physical_cores=True), 2), 4)  # each holds its own data
    pool = ThreadPoolExecutor(lanes)
    try:
        for page in in_order(pages):
            after = [f for f, other in futures.items() if page.runs_alone or other.runs_alone]
            futures[pool.submit(run, page, after)] = page
        yield futures
    finally:
        runner.stop()
        pool.shutdown()
        runner.stopping.clear()
