"""Market baskets: rules and itemsets beside pyfim and rusket, and "auto" beside each strategy.

Run as `python -m benchmarks.baskets [part ...]`, with the parts rules, itemsets, closed, maximal, auto and
long. All but the last read the public sets in the folder `baskets` of GSAR_DATA.
"""

import gzip
import os
import sys
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import fim
import numpy as np
import pandas as pd
import rusket

import gsar
from benchmarks import city
from benchmarks.harness import best_time, race

STRATEGIES = ["eclat", "fpgrowth", "apriori"]


class Job(NamedTuple):
    file: str
    min_count: int
    confidence: float
    max_conditions: int
    baskets: int | None = None  # only the first so many

    @property
    def name(self):
        return self.file.split(".")[0] + (f", first {self.baskets:,} baskets" if self.baskets else "")


JOBS = [
    Job("groceries.csv", 3, 0.1, 5),
    Job("chess.dat.gz", 1598, 0.9, 6),
    Job("mushroom.dat.gz", 813, 0.8, 6),
    Job("retail.dat.gz", 9, 0.5, 5),
    Job("T10I4D100K.dat.gz", 50, 0.5, 5),
]
SMALL = Job("groceries.csv", 3, 0.1, 5, baskets=1000)


def lists_of(job):
    path = Path(os.environ["GSAR_DATA"]) / "baskets" / job.file
    if path.suffix == ".gz":
        return [list(map(int, line.split())) for line in gzip.decompress(path.read_bytes()).splitlines()]
    lines = path.read_text().splitlines()[: job.baskets]
    return [[item.strip() for item in line.split(",")] for line in lines]


def mined(data, job, **options):
    thresholds = {"min_count": job.min_count, "min_confidence": job.confidence, "min_lift": 0}
    return gsar.mine(data, max_conditions=job.max_conditions, **thresholds, **options)


def frame_totals(frame):
    return len(frame), int(frame["count"].sum())


def pyfim_totals(found):
    return len(found), sum(each[-1] for each in found)


def rusket_totals(frame, baskets):
    return len(frame), round(frame["support"].sum() * baskets)


def pyfim_runs(lists, job, **options):
    return {
        f"pyfim {miner.__name__}": partial(miner, lists, supp=-job.min_count, report="a", **options)
        for miner in (fim.fpgrowth, fim.eclat)
    }


def lead(title, ours, peers, answers=None):
    """Race, and return how many times faster gsar is than the fastest peer."""
    answer = {"gsar": frame_totals, **dict.fromkeys(peers, pyfim_totals), **(answers or {})}
    seconds = race(title, {"gsar": ours, **peers}, answer=answer)
    return min(seconds[name] for name in peers) / seconds["gsar"]


def verdict(what, ratio, target):
    print(f"{what}: {ratio:.1f}x  (target {target}x{'' if ratio >= target else ', MISSED'})\n", flush=True)


def race_rules(job):
    lists = lists_of(job)
    options = {"conf": 100 * job.confidence, "zmin": 2, "zmax": job.max_conditions + 1, "mode": "o"}
    return lead(
        f"{job.name}: lists to rule table",
        lambda: mined(gsar.baskets(lists), job).to_frame(),
        pyfim_runs(lists, job, target="r", **options),
    )


def rules():
    race_rules(SMALL)
    leads = [race_rules(job) for job in JOBS]
    verdict("Rules, the smallest lead over the faster pyfim", min(leads), 2)
    verdict("Rules, geometric mean", geometric_mean(leads), 3)


def race_sets(job, kind):
    """gsar and rusket start from their own encodings of the baskets, and pyfim from lists.

    pyfim leaves out a set that every basket holds, so such sets are not compared. rusket's Eclat is not
    run: it is slower than its FP-growth on these sets, and takes over a minute on retail.
    """
    lists = lists_of(job)
    data, size = gsar.baskets(lists), job.max_conditions + 1 if kind == "all" else None
    peers = pyfim_runs(lists, job, target={"all": "s"}.get(kind, kind[0]), zmax=size or -1)
    total = len(lists)
    answers = {"gsar": lambda frame: frame_totals(frame[frame["count"] < total])}
    answers |= dict.fromkeys(peers, lambda found: pyfim_totals([each for each in found if each[-1] < total]))
    if kind == "all":
        table, support = rusket.from_transactions(lists), (job.min_count - 0.5) / total
        peers["rusket fpgrowth"] = partial(rusket.fpgrowth, table, min_support=support, max_len=size)
        answers["rusket fpgrowth"] = lambda found: rusket_totals(found[found["support"] < 1], total)
    ours = partial(gsar.itemsets, data, min_count=job.min_count, max_size=size, kind=kind)
    return lead(f"{job.name}: {kind} itemsets", ours, peers, answers)


def itemsets(kind, target):
    verdict(f"Itemsets, {kind}, geometric mean", geometric_mean(race_sets(job, kind) for job in JOBS), target)


def auto():
    searches = {job.name: partial(mined, gsar.baskets(lists_of(job)), job) for job in JOBS}
    searches["City"] = partial(city.mined, city.related(city.make_city()))
    print(f"{'Transactions to rules, s':<26}" + "".join(f"{name:>10}" for name in ["auto", *STRATEGIES]))
    for name, search in searches.items():
        runs = [partial(search, algorithm=algorithm) for algorithm in ["auto", *STRATEGIES]]
        assert len({frame_totals(run().to_frame()) for run in runs}) == 1
        seconds = [best_time(run, repeats=5, budget=1.5) for run in runs]
        share = seconds[0] / min(seconds[1:])
        note = f"  {share:.2f} of the best (target 1.2{'' if share <= 1.2 else ', MISSED'})"
        print(f"  {name:<24}" + "".join(f"{each:10.3f}" for each in seconds) + note, flush=True)


def long_table(rows, products=5000, bundles=500):
    """Synthetic orders of about ten lines: a few products of a bundle, and others by popularity."""
    rng, orders = np.random.default_rng(0), rows // 10
    contents = rng.integers(0, products, (bundles, 4))
    product = (products * rng.random((orders, 10)) ** 2.5).astype(np.int32)
    product[:, :4] = np.where(
        rng.random((orders, 4)) < 0.6, contents[rng.integers(0, bundles, orders)], product[:, :4]
    )
    return pd.DataFrame({"order": np.repeat(np.arange(orders), 10), "product": product.ravel()})


def long(rows=10_000_000, min_count=200, confidence=0.30001):
    """rusket gives rules with any number of predictions, so gsar is asked for those too."""
    table = long_table(rows)
    orders, products = table["order"].to_numpy(), table["product"].to_numpy()
    support = (min_count - 0.5) / (rows // 10)

    def ours():
        data = gsar.baskets(table, basket="order", item="product")
        thresholds = {"min_count": min_count, "min_confidence": confidence, "min_lift": 0}
        return gsar.mine(data, max_conditions=9, max_predictions=9, **thresholds).to_frame()

    def to_rules(sets):
        return rusket.association_rules(sets, num_itemsets=rows // 10, min_threshold=confidence)

    def streamed(method):
        miner = rusket.FPMiner(n_items=int(products.max()) + 1)
        miner.add_chunk(orders, products)
        return to_rules(miner.mine(min_support=support, method=method))

    peers = {
        "rusket fpgrowth": lambda: to_rules(rusket.fpgrowth(rusket.from_transactions(table), support)),
        "rusket FPMiner": partial(streamed, "fpgrowth"),
    }
    answers = dict.fromkeys(peers, partial(rusket_totals, baskets=rows // 10))
    verdict("Long form", lead(f"{rows:,} synthetic long-form rows to rule table", ours, peers, answers), 2)


PARTS = {
    "rules": rules,
    "itemsets": partial(itemsets, "all", 2),
    "closed": partial(itemsets, "closed", 1),
    "maximal": partial(itemsets, "maximal", 1),
    "auto": auto,
    "long": long,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        if part != "long" and not os.environ.get("GSAR_DATA"):
            print(f"Skipping {part}: GSAR_DATA is not set.")
        else:
            PARTS[part]()
