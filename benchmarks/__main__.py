"""Run workloads and print a Markdown table of ratios."""

import argparse
import importlib
import pkgutil

from threadpoolctl import threadpool_info

from benchmarks import workloads
from benchmarks.harness import WORKLOADS


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1e3:.3g} ms"


def line(row):
    peers = sorted(row.peers.items(), key=lambda peer: peer[1].seconds)
    ratio = peers[0][1].seconds / row.ours.seconds if peers else None
    has_target = ratio is not None and row.target is not None
    cells = [
        row.name,
        duration(row.ours.seconds),
        "" if row.ours.megabytes is None else f"{row.ours.megabytes:,.0f}",
        ", ".join(f"{name} {duration(timing.seconds)}" for name, timing in peers),
        "" if ratio is None else f"{ratio:,.{0 if ratio >= 20 else 1 if ratio >= 1 else 2}f}×",
        f"{round(row.target, 2):g}×" + (" **missed**" * (ratio < row.target)) if has_target else "",
        row.note,
    ]
    return f"| {' | '.join(cells)} |"


def main():
    for module in pkgutil.iter_modules(workloads.__path__):
        importlib.import_module(f"{workloads.__name__}.{module.name}")
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(WORKLOADS)}")
    parser.add_argument("--scale", type=float, default=1, help="a factor on the number of rows")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(WORKLOADS):
        parser.error(f"no such workload: {', '.join(unknown)}")
    kernels = {
        f"{each['internal_api']} {each.get('architecture', '')}"
        for each in threadpool_info()
        if each["user_api"] == "blas"
    }
    print(f"BLAS: {', '.join(sorted(kernels))}\n")
    print("| workload | wekalike | peak MB | peers | ratio | target | note |\n|---|--:|--:|---|--:|---|---|")
    for name in arguments.names or WORKLOADS:
        for row in WORKLOADS[name](arguments.scale, arguments.seed):
            print(line(row), flush=True)


if __name__ == "__main__":
    main()
