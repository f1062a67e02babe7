"""The time that `test`, `prune`, `evaluate` and `predict` take on City.

Run as `python -m benchmarks.evidence [events]`.
"""

import sys

from benchmarks import city as workload
from benchmarks.harness import best_time, hardware


def warm_time(run):
    run()
    return best_time(run, budget=1.5)


def main(n):
    city = workload.make_city(n)
    data, lists = workload.related(city), workload.peer_lists(city)
    rules = workload.mined(data)
    mining = best_time(lambda: workload.peer_rules(lists), budget=1.5)
    lists = None
    relating = warm_time(lambda: workload.related(city))
    print(f"City, {n:,} events, {len(rules):,} rules, on {hardware()}")
    print(f"  pyfim mines in {mining:.2f} s; relate takes {relating:.2f} s")
    for name, run, against, unit, target in [
        ("test", rules.test, mining, "pyfim's mining", 2),
        ("prune", rules.prune, mining, "pyfim's mining", 2),
        ("evaluate", lambda: rules.evaluate(city.events), mining, "pyfim's mining", None),
        ("predict", lambda: rules.predict(city.events), relating, "relate", None),
    ]:
        seconds = warm_time(run)
        line = f"  {name:<24}{seconds:6.2f} s {seconds / against:5.1f}x {unit}"
        missed = ", MISSED" if target and seconds > target * against else ""
        print(line + (f"  (target: at most {target}x{missed})" if target else ""), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
