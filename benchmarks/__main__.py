"""Run every benchmark, or those named, each in a process of its own."""

import subprocess
import sys

from benchmarks.harness import hardware

RUNS = {
    "city": ["1000", "1000000", "10000000"],
    "baskets": [],
    "sequences": [],
    "files": [],
    "joins": [],
    "features": [],
    "evidence": [],
    "report": [],
    "demo": [],
    "scale": [],
    "calibration": [],
}

names = sys.argv[1:] or list(RUNS)
if unknown := set(names) - set(RUNS):
    sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from: {', '.join(RUNS)}.")
print(hardware(), flush=True)
failed = []
for name in names:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *RUNS[name]]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
