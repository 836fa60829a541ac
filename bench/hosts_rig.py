# SPDX-License-Identifier: MIT
"""Client hosts made of namespaces, and an mpirun that reaches them. Nothing here listens outside them."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from testbed import SHAREBENCH, Namespace, call, namespace, scratch

SHAREBENCH_MPI = Path(os.environ.get("SHAREBENCH_MPI", SHAREBENCH.parent / "sharebench-mpi"))

# In place of ssh. Each host has its own network, name and temporary directory, and is not given the password.
RSH = """#!/bin/sh
host=$1
shift
exec env -u SHAREBENCH_PASSWORD TMPDIR="{directory}/$host" nsenter --net="$(readlink "{directory}/$host/net")" \\
    unshare --uts sh -c "hostname $host; $*"
"""


@dataclass
class Cluster:
    """The server is 10.78.0.1 and 10.78.0.2, and the hosts are named c1, c2 and so on. MPI has a second network."""

    server: Namespace
    hosts: list[Namespace]
    directory: Path

    def shape(self, index: int, rate: str) -> None:
        """Limits one host's link to the server, in each direction."""
        for end, device in ((self.hosts[index], "data"), (self.server, f"data{index}")):
            call("tc", "-n", end.name, "qdisc", "replace", "dev", device, "root", "tbf", "rate", rate,
                 "burst", "64kb", "latency", "100ms")

    def mpirun(self, *options: str) -> list[str]:
        """The start of a command line. mpirun itself runs in the server's network, with no rank there."""
        settings = {"plm_rsh_agent": self.directory / "rsh", "plm_rsh_no_tree_spawn": 1, "routed": "direct",
                    "oob_tcp_if_include": "10.79.0.0/24", "btl_tcp_if_include": "10.79.0.0/24",
                    "pml": "ob1", "btl": "self,tcp", "rtc_hwloc_vmhole": "none", "if_base_do_not_resolve": 1}
        # In a shared /tmp, an mpirun that ends removes the directory that another is about to use.
        return [*self.server.prefix, "env", f"TMPDIR={self.directory}", "mpirun.openmpi", "--allow-run-as-root",
                *(word for name, value in settings.items() for word in ("--mca", name, str(value))), *options]

    def command(self, count: int, *arguments: object, options: Sequence[str] = ()) -> list[str]:
        names = ",".join(f"c{number + 1}" for number in range(count))
        return [*self.mpirun(*options), "-H", names, str(SHAREBENCH_MPI), *map(str, arguments)]

    def processes(self, index: int) -> list[int]:
        return [int(word) for word in call("ip", "netns", "pids", self.hosts[index].name).split()]


def _batch(network: Namespace, lines: list[str], directory: Path) -> None:
    (directory / "batch").write_text("\n".join(lines) + "\n")
    call("ip", "-n", network.name, "-batch", directory / "batch")


@contextmanager
def cluster(count: int) -> Iterator[Cluster]:
    """Needs root."""
    with ExitStack() as stack:
        directory = stack.enter_context(scratch())
        server, *hosts = [stack.enter_context(namespace()) for _ in range(count + 1)]
        server.address = "10.78.0.1"
        networks = {"data": "10.78.0", "mpi": "10.79.0"}
        lines = []
        for device, network in networks.items():
            lines += [f"link add {device} up type bridge", f"address add {network}.1/24 dev {device}"]
            lines += [f"link add {device}{index} up master {device} type veth peer {device} netns {host.name}"
                      for index, host in enumerate(hosts)]
        _batch(server, [*lines, "address add 10.78.0.2/24 dev data"], directory)
        for index, host in enumerate(hosts):
            _batch(host, [line for device, network in networks.items() for line in (
                f"address add {network}.{index + 11}/24 dev {device}", f"link set {device} up")], directory)
            (directory / f"c{index + 1}").mkdir()
            (directory / f"c{index + 1}/net").symlink_to(f"/run/netns/{host.name}")
        (directory / "rsh").write_text(RSH.format(directory=directory))
        (directory / "rsh").chmod(0o755)
        yield Cluster(server, hosts, directory)
