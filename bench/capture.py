#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""The workload `capture` beside dd, cat and libpcap. Needs root, a C compiler and libpcap's headers.

Walks are measured on tmpfs and in the warm cache of the temporary directory. On tmpfs, cat itself is less than six
times as fast as libpcap on some machines, so that goal is set for the warm cache alone.
"""

import re
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from harness import ROOT, ROUNDS, SHAREBENCH, Table, alternate, call, measure, phase, run, scratch, tmpfs

# About 190 MB each. A virtual machine gives idle memory back to its host every few seconds, and whoever touches it
# next takes up to five times as long. That spoils a few of many short rounds, and half of any long ones.
WRITTEN = [(64, 2_000_000), (1518, 125_000)]
WALKED = (64, 10_000_000)
METHODS = ["native", "mmap", "stdio"]


def capture(directory: Path, *arguments: object) -> Any:
    return phase(measure(directory, "--workload", "capture", "--repeat", 1, *arguments))


def writing(table: Table, directory: Path, peer: Path, size: int, packets: int) -> None:
    file_bytes = 60 + packets * (32 + (size + 3) // 4 * 4)
    path = directory / "peer"

    def ours() -> float:
        return float(capture(directory, "--phases", "write", "--packets", packets, "--packet-size", size)["seconds"])

    def dd() -> float:
        summary = run("dd", "if=/dev/zero", f"of={path}", "bs=256K", f"count={file_bytes}", "iflag=count_bytes",
                      "conv=fsync", env={"LC_ALL": "C"}).stderr
        path.unlink()
        return float(re.findall(r"copied, (\S+) s", summary)[0])

    def libpcap() -> float:
        rate = float(run(peer, "write", path, packets, size).stdout)
        path.unlink()
        return rate / 1e6

    def primed(contender: Callable[[], float]) -> float:
        """Each gets memory that has just been used."""
        dd()
        return contender()

    seconds, dd_seconds, libpcap_rates = alternate(*(partial(primed, each) for each in (ours, dd, libpcap)),
                                                   rounds=8 * ROUNDS)
    table.ratio(f"write {size} B packets, tmpfs, against dd", "s", seconds, dd_seconds, at_most=1.1)
    table.ratio(f"write {size} B packets, tmpfs, against pcap_dump", "Mpackets/s", [packets / s / 1e6 for s in seconds],
                libpcap_rates, at_least=1.5 if size == 64 else None)


def walking(table: Table, directory: Path, place: str, peer: Path, libpcap_goal: float | None) -> None:
    size, packets = WALKED
    capture(directory, "--phases", "write", "--packets", packets, "--packet-size", size, "--keep")
    path = next(directory.rglob("*.pcapng"))

    def ours(method: str) -> float:
        walk = capture(path.parent, "--trace", path.name, "--phases", "skim", "--io", method, "--cache", "warm")
        assert walk["items"] == packets
        return float(walk["seconds"])

    *by_method, cat_seconds, libpcap_rates = alternate(
        *(partial(ours, method) for method in METHODS),
        lambda: run("sh", "-c", 'exec cat "$0" >/dev/null', path).wall_seconds,
        lambda: float(run(peer, "read", path).stdout) / 1e6)
    best = min(by_method, key=statistics.median)
    for method, seconds in zip(METHODS, by_method):
        case = f"walk {size} B packets, {place}, {method}"
        table.ratio(f"{case}, against pcap_next_ex", "Mpackets/s", [packets / s / 1e6 for s in seconds], libpcap_rates,
                    at_least=libpcap_goal if seconds is best else None)
        table.ratio(f"{case}, against cat", "s", seconds, cat_seconds, at_most=1.5 if seconds is best else None)
    path.unlink()


def memory(table: Table, directory: Path, method: str) -> None:
    def peak(packets: str) -> float:
        return run(SHAREBENCH, "run", directory, "--workload", "capture", "--packet-size", 64, "--packets", packets,
                   "--io", method, "--repeat", 1).peak_bytes / 2**20

    table.ratio(f"memory, {method}, 10M packets against 1M", "MiB", [peak("10M")], [peak("1M")], at_most=1.1)


def main() -> int:
    table = Table("Packet captures")
    with scratch() as tools, tmpfs("4g") as directory:
        peer = tools / "capture_peer"
        call("cc", "-O2", "-o", peer, ROOT / "bench/capture_peer.c", "-lpcap")
        for size, packets in WRITTEN:
            writing(table, directory, peer, size, packets)
        walking(table, directory, "tmpfs", peer, None)
        walking(table, tools, "warm cache", peer, 6)
        for method in ("native", "mmap"):
            memory(table, directory, method)
    return table.finish()


if __name__ == "__main__":
    sys.exit(main())
