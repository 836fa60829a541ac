# SPDX-License-Identifier: MIT
"""A target for one run of faults.py: its own disk, server, sshd and link, and the processes that are there."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from diagnose_rig import sshd
from testbed import SHAREBENCH, Namespace, ganesha, namespace_pair, samba, serve, tmpfs

DISK_SIZE = "160m"


def children(pid: int) -> list[int]:
    found = []
    with suppress(OSError):
        for task in os.listdir(f"/proc/{pid}/task"):
            found += [int(word) for word in Path(f"/proc/{pid}/task/{task}/children").read_text().split()]
    return found


def family(pid: int) -> list[int]:
    """A process and all its descendants."""
    return [pid, *(member for child in children(pid) for member in family(child))]


def named(name: str, pids: Iterable[int]) -> list[int]:
    found = []
    for pid in pids:
        with suppress(OSError):
            found += [pid] if Path(f"/proc/{pid}/comm").read_text().startswith(name) else []
    return found


def ours(pids: Iterable[int]) -> list[int]:
    return named(SHAREBENCH.name[:15], pids)


def living_in(network: Namespace) -> list[int]:
    """It also finds a process that has lost its parent, or has left its session."""
    found, wanted = [], os.stat(f"/run/netns/{network.name}")
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            found += [int(pid)] if os.path.samestat(os.stat(f"/proc/{pid}/ns/net"), wanted) else []
    return found


def send(pids: Iterable[int], number: int) -> bool:
    """Whether any of them was still there."""
    reached = False
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
            reached = True
    return reached


@dataclass
class Site:
    url: str
    data: Path
    server: Namespace
    client: Namespace
    env: dict[str, str] = field(default_factory=dict)
    server_pids: Callable[[], list[int]] = list
    server_options: list[str] = field(default_factory=list)  # for --server, through ssh
    sshd_pid: int = 0

    def sessions(self) -> list[int]:
        """What sshd has started: its own process for the connection, then the agent, then the agent's workers."""
        return family(self.sshd_pid)[1:] if self.sshd_pid else []

    def leftovers(self) -> list[int]:
        """The processes of a run, on both hosts."""
        return [*living_in(self.client), *ours(living_in(self.server) if self.sshd_pid else [])]


@contextmanager
def new_site(kind: str, with_ssh: bool) -> Iterator[Site]:
    """`kind` is directory, tcp, smb, or nfs and a version."""
    with ExitStack() as stack:
        enter = stack.enter_context
        data = enter(tmpfs(DISK_SIZE))
        site = Site(str(data), data, *enter(namespace_pair()))
        if kind == "tcp":
            peer = enter(serve(namespace=site.server))
            site.url, site.server_pids = peer.url, lambda: family(peer.process.pid)
        elif kind != "directory":
            lab = enter(samba(data=data, namespace=site.server) if kind == "smb" else
                        ganesha(data=data, namespace=site.server))
            site.url = lab.url + ("" if kind == "smb" else f"?nfs-version={kind.removeprefix('nfs')}")
            site.env, site.server_pids = lab.env, lambda: family(lab.pid)
        if with_ssh:
            rsh, site.sshd_pid = enter(sshd(site.server))
            site.server_options = ["--server", f"{site.server.address}:{data}", "--rsh", rsh,
                                   "--remote-path", str(SHAREBENCH)]
        yield site
