"""Measure, and print Markdown tables."""

import gc
import multiprocessing
import os
import resource
import time
from pathlib import Path

DATA = Path(os.environ.get("EXACTWFA_DATA", Path(__file__).parents[2] / "shared" / "data"))
PEER_LIMIT = float(os.environ.get("EXACTWFA_PEER_SECONDS", "15"))


def best(job, prepare=lambda: None, budget=0.5):
    """The least time of `job(prepare())` over the runs that fit the budget, and its result.

    `prepare` makes a fresh object each time, so that no cached result is timed.
    """
    least, deadline = float("inf"), time.perf_counter() + budget
    while True:
        argument = prepare()
        start = time.perf_counter()
        result = job(argument)
        least = min(least, time.perf_counter() - start)
        if time.perf_counter() > deadline:
            return least, result


def isolated(job, prepare=lambda: None, limit=PEER_LIMIT, budget=0.5):
    """`best` in a child process: seconds, result and peak megabytes. None if it is too slow."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def child():
        gc.freeze()  # what the parent holds is no part of the job
        first = [prepare()]
        sender.send("prepared")
        measured = best(job, lambda: first.pop() if first else prepare(), budget)
        sender.send((*measured, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024))

    process = context.Process(target=child)
    process.start()
    sender.close()
    receiver.recv()
    outcome = receiver.recv() if receiver.poll(limit) else None
    process.kill()
    process.join()
    return outcome


def seconds(value):
    if value < 0.0009995:
        return f"{value * 1e6:.3g} µs"
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def times(ratio):
    return f"{ratio:,.0f}x" if ratio >= 10 else f"{ratio:.1f}x"


def beside(ours, peer, limit=PEER_LIMIT):
    """A peer's time and how many times ours that is."""
    if peer is None:
        return f"over {limit:g} s (over {times(limit / ours)})"
    return f"{seconds(peer[0])} ({times(peer[0] / ours)})"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
