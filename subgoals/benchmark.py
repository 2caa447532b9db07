"""The benchmark command: ``python -m subgoals.benchmark``."""

import os
import tempfile
from importlib.util import find_spec


def main() -> None:
    # Imported here, after numba's cache has been pointed at an empty folder.
    import pandas as pd

    from subgoals.experiments import benchmark

    def report(title: str, rows: object) -> None:
        text = pd.DataFrame(rows).to_string(index=False, float_format="{:,.4g}".format)
        print(f"\n{title}\n{text}", flush=True)

    report("Four-room STEPBALANCED (CPU seconds; first calls compile)", benchmark.finders(seed=0))
    report("Q-learning", [{"steps a second": round(benchmark.steps_per_second(seed=0))}])
    sizes = pd.DataFrame(benchmark.scale(states, seed=0) for states in (10**5, 10**6))
    report("discover", sizes)
    report("The larger over the smaller", [sizes.iloc[1] / sizes.iloc[0]])
    report("Reading a CSV log and finding its subgoals", [benchmark.log_file(10**6, seed=0)])
    if find_spec("simpleoptions"):
        from subgoals.experiments.peer import against_simpleoptions

        report("simpleoptions on four-room (CPU seconds)", [against_simpleoptions(seed=0)])
    else:
        print("\nsimpleoptions is not installed, so it was not timed.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
        main()
