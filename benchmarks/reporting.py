"""Repeats a measurement over seeds, and keeps finished runs so that a long benchmark can resume."""

import argparse
import json
import statistics
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

Figures = Mapping[str, float | None]


def add_options(options: argparse.ArgumentParser) -> None:
    options.add_argument("--results", type=Path, help="a JSONL file of finished runs, which are not run again")
    options.add_argument("--seeds", type=int, nargs="+", default=range(5))


def percents(shares: Figures) -> dict[str, float | None]:
    return {name: None if share is None else 100 * float(share) for name, share in shares.items()}


def report(
    setting: Mapping[str, Any], seeds: Sequence[int], measure: Callable[[int], Figures], results: Path | None
) -> None:
    """Print each figure's mean and standard deviation over the seeds, measuring those that `results` lacks."""
    saved = map(json.loads, results.read_text().splitlines()) if results and results.exists() else ()
    runs = {run["seed"]: run["figures"] for run in saved if run["setting"] == setting}
    for seed in seeds:
        if seed not in runs:
            runs[seed] = measure(seed)
            if results:
                with results.open("a") as file:
                    print(json.dumps({"setting": setting, "seed": seed, "figures": runs[seed]}), file=file)
    print(json.dumps(setting))
    for name in runs[seeds[0]]:
        if values := [runs[seed][name] for seed in seeds if runs[seed][name] is not None]:
            print(f"  {name:<20}{statistics.mean(values):8.1f} ± {statistics.pstdev(values):.1f}", flush=True)
