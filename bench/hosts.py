#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Many client hosts under mpirun, and what a client's CPU pays for each MB. Needs root.

Usage: hosts.py [links] [crowd] [cost]
"""

import sys
from typing import Any

from harness import Lab, Table, ganesha, measure, phase, run, run_parts, samba, tmpfs
from hosts_rig import Cluster, cluster

CROWD = 44


def spread(hosts: Cluster, count: int, lab: Lab, *arguments: object) -> Any:
    login = ["--credentials", lab.credentials] if lab.password else []
    return run(*hosts.command(count, "run", lab.url, *login, *arguments, "--json", "-")).json()


def links(table: Table) -> None:
    with cluster(4) as hosts, samba(namespace=hosts.server) as smb, ganesha(namespace=hosts.server) as nfs:
        for index in range(4):
            hosts.shape(index, "40mbit")
        for name, lab in (("SMB", smb), ("NFS", nfs)):
            result = spread(hosts, 4, lab, "-w", "stream", "--phases", "write", "--size", "8M", "-c", "1,4")
            one, four = ([trial["phases"][0]["mb_per_second"]] for trial in result["trials"])
            table.ratio(f"{name}: four hosts against one, each at 40 Mbit/s", "MB/s", four, one, at_least=3.6)


def crowd(table: Table) -> None:
    with cluster(CROWD) as hosts, samba(namespace=hosts.server) as lab:
        arguments = ("-w", "smallfiles", "--files", 10, "-c", 2 * CROWD)
        many, one = spread(hosts, CROWD, lab, *arguments), measure(lab.url, *arguments, lab=lab)
    rows = phase(many)["hosts"]
    table.figure(f"{CROWD} hosts: those that did work", "hosts", [sum(row["ops"] > 0 for row in rows)], at_least=CROWD)
    ours, peer = ([sum(each["ops"] for each in result["trials"][0]["phases"])] for result in (many, one))
    table.ratio(f"{CROWD} hosts against the same clients on one", "operations", ours, peer, at_least=1, at_most=1)
    table.figure(f"{CROWD} hosts: the latest start", "ms", [1e3 * max(row["start_offset_seconds"] for row in rows)])


def cost(table: Table) -> None:
    """Of the clients' own processes. A real network card adds work in interrupts."""
    with tmpfs("2g") as data, samba(data=data) as smb, ganesha() as nfs:
        for name, lab in (("SMB", smb), ("NFS", nfs)):
            for arguments in (("office", "--time", 2, "--warmup", 0), ("stream", "--size", "128M")):
                for each in measure(lab.url, "-c", 2, "-w", *arguments, lab=lab)["trials"][0]["phases"]:
                    table.figure(f"{name}, {arguments[0]}, {each['name']}: client CPU", "ms per MB",
                                 [each["cpu"]["generator_ms_per_mb"]])


if __name__ == "__main__":
    sys.exit(run_parts("Many client hosts", links, crowd, cost))
