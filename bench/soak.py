#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Runs several long trials at once, and fails if a process grows in memory or in descriptors.

Usage: bench/soak.py [SECONDS] (1800; at least 200).
The trials are paced, so that all of them take about a tenth of one core.
"""

import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from faults_site import family
from harness import SHAREBENCH, Lab, Table, ganesha, samba, scratch, serve, tmpfs

SAMPLES = 100
SETTLED = SAMPLES // 10  # by then each buffer has been used, and each cache is full
SUPERVISOR_SLACK_KIB = 16  # its heap may move by a page or two
SLACK_KIB = 128  # a histogram's page is first touched when a latency falls into it, and the heap grows in steps
# glibc would keep the megabytes that compiling a load frees, and a leak could hide in them.
NO_SPARE_HEAP = {"MALLOC_MMAP_THRESHOLD_": "16384", "MALLOC_TRIM_THRESHOLD_": "0", "MALLOC_TOP_PAD_": "0"}


@dataclass
class Reading:
    kib: int
    descriptors: int


def read(pid: int) -> Reading:
    """The resident memory that is data. Pages of code come and go with the kernel's cache."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return Reading(sum(int(status[name].split()[0]) for name in ("RssAnon", "RssShmem", "VmSwap")),
                   len(os.listdir(f"/proc/{pid}/fd")))


def watch(leaders: dict[str, int], seconds: float) -> dict[str, dict[int, list[Reading]]]:
    """For each leader, the readings of each process of its family, from when it has settled until near the end."""
    readings: dict[str, dict[int, list[Reading]]] = {name: defaultdict(list) for name in leaders}
    start = time.monotonic()
    for sample in range(SETTLED, SAMPLES):
        time.sleep(max(0, start + seconds * sample / SAMPLES - time.monotonic()))
        for name, leader in leaders.items():
            for pid in family(leader):
                with suppress(OSError, KeyError):  # it has just ended
                    readings[name][pid].append(read(pid))
    return readings


def judge(table: Table, case: str, processes: list[list[Reading]], allowed_kib: int) -> None:
    """Files are opened and closed all the time, so descriptors have leaked only if their count never comes back."""
    if not processes or any(len(readings) != SAMPLES - SETTLED for readings in processes):
        raise RuntimeError(f"{case}: a process did not last from the first reading to the last")
    ends = [(readings[:SETTLED], readings[-SETTLED:]) for readings in processes]
    table.figure(case, "KiB at the end", [max(last[-1].kib for _, last in ends)])
    table.figure(case, "KiB gained", [max(max(r.kib for r in last) - first[0].kib for first, last in ends)],
                 at_most=allowed_kib)
    table.figure(case, "descriptors gained",
                 [max(min(r.descriptors for r in last) - max(r.descriptors for r in first) for first, last in ends)],
                 at_most=0)


def main() -> int:
    seconds = int(sys.argv[1]) if sys.argv[1:] else 1800
    with ExitStack() as stack:
        enter = stack.enter_context
        home, directory, peer = enter(scratch()), enter(tmpfs("200m")), enter(serve())
        smb, nfs = enter(samba(data=enter(tmpfs("200m")))), enter(ganesha(data=enter(tmpfs("200m"))))
        stream = ["-w", "stream", "--size", "2M", "--block-size", "16K", "--loop", "--rate", 40, "--phases"]
        cases: dict[str, tuple[Lab | None, list[object]]] = {
            "office, directory": (None, [directory, "--rate", 200]),
            "office, tcp://": (None, [peer.url, "--rate", 200]),
            "office, SMB, with --server": (smb, [smb.url, "--rate", 80, "--sign", "on", "--server", smb.data]),
            "office, NFS 3": (nfs, [nfs.url, "--rate", 50, "--nfs-version", 3]),
            "office, NFS 4.2": (nfs, [nfs.url, "--rate", 50, "--nfs-version", 4.2]),
            "stream writing, directory": (None, [directory, *stream, "write"]),
            "stream reading, SMB": (smb, [smb.url, *stream, "read", "--verify"]),
        }
        runs = {}
        for number, (name, (lab, arguments)) in enumerate(cases.items()):
            command = [*(lab.prefix if lab else []), SHAREBENCH, "run", *arguments, "--clients", 2, "--time", seconds,
                       "--quiet", "--json", home / f"{number}.json"]
            runs[name] = enter(subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL,
                                                env={**os.environ, **NO_SPARE_HEAP, **(lab.env if lab else {})}))
            stack.callback(runs[name].terminate)
        leaders = {"serve": peer.process.pid, **{name: process.pid for name, process in runs.items()}}
        readings = watch(leaders, seconds)

        table = Table(f"Growth in a run of {seconds} s")
        for number, (name, process) in enumerate(runs.items()):
            if process.wait(seconds / 10 + 60):
                raise RuntimeError(f"{name} ended with {process.returncode}")
            (phase,) = json.loads((home / f"{number}.json").read_text())["trials"][0]["phases"]
            table.figure(name, "operations", [phase["ops"]])
            judge(table, f"{name}: supervisor", [readings[name].pop(process.pid)], SUPERVISOR_SLACK_KIB)
            judge(table, f"{name}: workers", list(readings[name].values()), SLACK_KIB)
        judge(table, "serve", list(readings["serve"].values()), SLACK_KIB)
    return table.finish()


if __name__ == "__main__":
    sys.exit(main())
