"""`gsar demo` as a whole command: the first time, which compiles, and afterwards.

Run as `python -m benchmarks.demo`.
"""

import os
import subprocess
import sys
from functools import partial
from tempfile import TemporaryDirectory

from benchmarks.harness import best_time


def main():
    with TemporaryDirectory() as folder:
        settings = {**os.environ, "NUMBA_CACHE_DIR": folder}
        command = [sys.executable, "-m", "gsar", "demo"]
        run = partial(subprocess.run, command, cwd=folder, env=settings, capture_output=True, check=True)
        for name, repeats, target in ("the first time", 1, 25), ("afterwards", 3, 4):
            seconds = best_time(run, repeats, budget=30)
            print(
                f"gsar demo, {name:<16}{seconds:6.1f} s  (target {target}{', MISSED' * (seconds > target)})"
            )


if __name__ == "__main__":
    main()
