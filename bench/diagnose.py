#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Diagnoses real servers with planted bottlenecks, and counts the findings that are right, wrong and unknown.

Each result is saved in a directory, and a case that is there already is not run again. The table is always made
from the saved trials by `sharebench report`, so a change to the analysis can be judged without measuring again.
The whole matrix takes about 20 minutes, and needs root.
"""

import argparse
import fnmatch
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from diagnose_rig import Plant, planted
from testbed import SHAREBENCH, call

MARKS = {"right": "", "wrong": " **(wrong)**", "unknown": " **(not shown)**"}
WORKLOADS = {"office": ["-w", "office"], "write": ["-w", "stream", "--phases", "write"],
             "read": ["-w", "stream", "--phases", "read"], "stream": ["-w", "stream"]}


@dataclass
class Case:
    name: str
    protocol: str
    title: str
    plant: Plant
    workload: str
    wanted: list[list[str]]  # for each finding, the limits that must come first; [] where nothing is planted
    also_true: tuple[str, ...] = ()  # limits that may follow
    options: tuple[str, ...] = ()
    budgets: int = 1


@dataclass
class Kind:
    name: str
    limit: str
    strengths: tuple[float, float, float]
    title: str
    plant: Callable[[float, str], Plant]
    workloads: tuple[str, ...] = ("office", "write", "read")
    also_true: tuple[str, ...] = ()


def slow_link(mbit: float, workload: str) -> Plant:
    """On two cores, Samba runs out of CPU before office fills 400 Mbit/s."""
    return Plant(link_mbit=int(mbit / 2 if workload == "office" else mbit))


def slow_disk(speed: float, workload: str) -> Plant:
    """Most of office's bytes never leave the cache, so only a much slower disk holds it back."""
    mb = int(speed / 6 if workload == "office" else speed)
    return Plant(read_mb=mb, write_mb=mb)


# Where the plant is a wait and not a capacity, enough clients do run this machine out of CPU.
CPU = ("server-cpu", "client")
# One client waits for the link and then for the disk.
WAIT = ("latency",)
KINDS = [
    Kind("link", "network", (400, 100, 20), "link of {} Mbit/s (office: half)", slow_link),
    Kind("trip", "latency", (2, 5, 15), "round trip of {} ms", lambda n, _: Plant(round_trip_us=int(n * 1000)),
         also_true=CPU),
    Kind("disk", "storage", (30, 12, 6), "disk of {} MB/s (office: a sixth)", slow_disk),
    Kind("flush", "storage", (10, 20, 50), "flush of {} ms", lambda n, _: Plant(flush_us=int(n * 1000)),
         ("office",), CPU),
    Kind("server", "server-cpu", (0.4, 0.2, 0.1), "server with {} cores",
         lambda n, _: Plant(server_cores=n, whole_host=n == 0.2)),
    Kind("client", "client", (0.1, 0.05, 0.03), "client with {} cores", lambda n, _: Plant(client_cores=n)),
    Kind("turns", "serialization", (1, 2, 5), "one lock, {} ms a turn (streams: 5 times)",
         lambda n, workload: Plant(turn_us=int(n * (1000 if workload == "office" else 5000)))),
]


def situations(protocol: str) -> Iterator[Case]:
    yield Case("sum", protocol, "disk and link of 50 MB/s each, one client", Plant(link_mbit=420, write_mb=50),
               "write", [["latency"]], options=("--max-clients", "1", "--depth", "1"))
    for workload in ("write", "read"):  # an ordinary NAS, whose disk and link are not far apart
        yield Case("gigabit", protocol, f"disk of 200 MB/s, link of 1 Gbit/s; {workload}",
                   Plant(link_mbit=1000, read_mb=200, write_mb=200, flush_us=2000), workload, [["network"]], WAIT)
        yield Case("one-disk", protocol, f"disk of 70 MB/s, link of 1 Gbit/s; {workload}",
                   Plant(link_mbit=1000, read_mb=70, write_mb=70, flush_us=2000), workload, [["storage"]], WAIT)
    yield Case("reads", protocol, "only reads are slow", Plant(read_mb=15), "stream", [[], ["storage"]],
               budgets=2)
    yield Case("far-disk", protocol, "round trip of 4 ms, disk of 2 MB/s; twice the budget",
               Plant(round_trip_us=4000, read_mb=2, write_mb=2), "office", [["storage", "latency"]], budgets=2)
    yield Case("generator", protocol, "the client burns 1 ms for each message", Plant(client_burn_us=1000), "office",
               [["client"]], options=("--workers", "1"))
    for name, title, plant, workload, limit in (
            ("link", "link of 100 Mbit/s", Plant(link_mbit=100, neighbour=True), "write", "network"),
            ("trip", "round trip of 5 ms", Plant(round_trip_us=5000, neighbour=True), "office", "latency"),
            ("disk", "disk of 12 MB/s", Plant(read_mb=12, write_mb=12, neighbour=True), "read", "storage")):
        yield Case(f"busy-{name}", protocol, f"{title}, and another client keeps the server busy", plant, workload,
                   [[limit]])
    if protocol == "smb":  # nfs-ganesha passes one client's requests among its threads
        yield Case("thread", protocol, "one server thread burns 3 ms for each read", Plant(server_burn_us=3000),
                   "read", [["server-cpu"]], options=("--max-clients", "1"))


def cases(shift: int) -> Iterator[Case]:
    for turn, protocol in enumerate(("smb", "nfs")):
        for kind in KINDS:
            for level, strength in enumerate(kind.strengths):
                workload = kind.workloads[(level + turn + shift) % len(kind.workloads)]
                # With large blocks, a few clients reach the ceiling of the program that makes the delay.
                options = ("--block-size", "16K") if kind.name == "trip" and workload != "office" else ()
                yield Case(f"{kind.name}{level + 1}", protocol, kind.title.format(strength),
                           kind.plant(strength, workload), workload, [[kind.limit]], kind.also_true, options)
        yield from situations(protocol)


def diagnose(case: Case, budget: int, with_server: bool, path: Path) -> None:
    seconds = budget * case.budgets
    with planted(case.protocol, case.plant) as site:
        arguments = site.arguments if with_server else [site.lab.url]
        subprocess.run([*site.prefix, str(SHAREBENCH), "diagnose", *arguments, *WORKLOADS[case.workload],
                        *case.options, "--budget", str(seconds), "--quiet", "--json", f"{path}.part"],
                       env={**os.environ, **site.env}, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                       timeout=10 * seconds)
    os.rename(f"{path}.part", path)


def limits_in(path: Path) -> list[list[str]]:
    headings = re.findall(r"^(?:office|stream \w+): (.+)$", call(SHAREBENCH, "report", path), re.MULTILINE)
    return [heading.split(", ") for heading in headings]


def from_cache(case: Case) -> Case:
    """Without --server nothing can be evicted, so reads never meet a planted disk."""
    if not case.plant.read_mb or case.workload not in ("read", "stream"):
        return case
    return replace(case, wanted=[["network"] if case.plant.link_mbit else [] for _ in case.wanted])


def judge(case: Case, found: list[list[str]]) -> str:
    """Wrong if any limit is named that was not planted; unknown if one that was planted is not named."""
    verdict = "right" if len(found) == len(case.wanted) else "unknown"
    for wanted, limits in zip(case.wanted, found):
        if not wanted:
            continue
        if set(limits) - {*wanted, *case.also_true, "unknown"} or limits[0] not in (*wanted, "unknown"):
            return "wrong"
        if not set(wanted) <= set(limits):
            verdict = "unknown"
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="for the results")
    parser.add_argument("patterns", nargs="*", default=["*"], help="of the cases to take, such as 'smb-link*'")
    parser.add_argument("--budget", type=int, default=18, help="seconds for each finding")
    parser.add_argument("--shift", type=int, default=0, help="1 and 2 pair the strengths with other workloads")
    parser.add_argument("--without-server", action="store_true", help="as on an appliance; only a wrong finding fails")
    parser.add_argument("--saved", action="store_true", help="run nothing, and judge what is saved")
    options = parser.parse_intermixed_args()
    options.directory.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    rows: dict[str, dict[str, str]] = {}
    for case in cases(options.shift):
        name = f"{case.protocol}-{case.name}"
        path = options.directory / f"{name}-{case.workload}{'-alone' * options.without_server}.json"
        if options.without_server:
            case = from_cache(case)
        if not any(case.wanted) or not any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns):
            continue
        if not path.exists() and not options.saved:
            diagnose(case, options.budget, not options.without_server, path)
        if not path.exists():
            continue
        found = limits_in(path)
        verdict = judge(case, found)
        counts[verdict] += 1
        named = f"{case.workload}: " + "; ".join(", ".join(limits) for limits in found)
        rows.setdefault(case.title, {})[case.protocol] = named + MARKS[verdict]
        print(f"{name}, {named}: {verdict}", file=sys.stderr, flush=True)
    print("| Planted | Samba | nfs-ganesha |\n|---|---|---|")
    for title, row in rows.items():
        print(f"| {title} | {row.get('smb', '')} | {row.get('nfs', '')} |")
    print("\n" + ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("right", "wrong", "unknown")))
    return int(bool(counts["wrong"]) or (not options.without_server and counts["right"] < 0.9 * counts.total()))


if __name__ == "__main__":
    sys.exit(main())
