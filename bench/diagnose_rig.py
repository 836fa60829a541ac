# SPDX-License-Identifier: MIT
"""A file server with a planted bottleneck, and an sshd beside it, in a network namespace. Needs root.

Nothing tells sharebench what was planted: it gets a URL and a --server, as it would at a user's site.
"""

import os
import secrets
import shlex
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

import testbed
from testbed import Lab, Namespace, call

SOURCES = Path(__file__).resolve().parent / "plant"


@dataclass(frozen=True)
class Plant:
    """What is slow. With the defaults, nothing is: the share is on tmpfs, behind veth."""

    link_mbit: int = 0
    round_trip_us: int = 0
    read_mb: int = 0  # these three put the share on ext4, on a loop device
    write_mb: int = 0
    flush_us: int = 0
    server_cores: float = 0  # a quota over the file server
    whole_host: bool = False  # and over sshd too, as in a container
    client_cores: float = 0
    turn_us: int = 0  # each of Samba's reads and writes, or of nfs-ganesha's replies, holds one lock this long
    server_burn_us: int = 0  # of CPU for each read and write of a file
    client_burn_us: int = 0  # of CPU for each message sent
    neighbour: bool = False  # another client reads as fast as it can, from inside the server's namespace


@dataclass
class Site:
    """Run `prefix`, then sharebench with `arguments`, with `env` added to the environment."""

    lab: Lab
    server: Namespace
    client: Namespace
    rsh: str
    prefix: list[str]
    env: dict[str, str] = field(default_factory=dict)

    @property
    def server_options(self) -> list[str]:
        return ["--server", f"{self.server.address}:{self.lab.data}", "--rsh", self.rsh,
                "--remote-path", str(testbed.SHAREBENCH)]

    @property
    def arguments(self) -> list[str]:
        return [self.lab.url, *self.server_options]


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError(f"waited in vain for {what}")
        time.sleep(0.02)


@contextmanager
def running(*command: object, env: Mapping[str, str] = {}) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          env={**os.environ, **env}) as process:
        try:
            yield process
        finally:
            process.terminate()


def build(directory: Path, name: str, *flags: str) -> Path:
    call("cc", "-O2", "-o", directory / name, SOURCES / f"{name}.c", *flags)
    return directory / name


def answers(network: Namespace, port: int) -> bool:
    with network.entered(), socket.socket() as probe:
        return probe.connect_ex((network.address, port)) == 0


@contextmanager
def sshd(network: Namespace) -> Iterator[tuple[str, int]]:
    """Lets root in with a new key. Gives a value for --rsh, and the daemon's process id."""
    with testbed.scratch() as home:
        for key in ("host", "user"):
            call("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key)
        (home / "known").write_text(f"{network.address} {(home / 'host.pub').read_text()}")
        sanitizers = [f'"{name}={value}"' for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")]
        (home / "config").write_text(
            f"ListenAddress {network.address}\nHostKey {home}/host\nAuthorizedKeysFile {home}/user.pub\n"
            "PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitRootLogin prohibit-password\n"
            + (f"SetEnv {' '.join(sanitizers)}\n" if sanitizers else ""))
        # It insists on /run/sshd, so it gets a /run of its own.
        script = 'mount -t tmpfs tmpfs /run && mkdir /run/sshd && exec /usr/sbin/sshd -D -f "$0/config" -E "$0/log"'
        with running(*network.prefix, "unshare", "--mount", "--propagation", "slave", "sh", "-c", script,
                     home) as daemon:
            wait_for("sshd", lambda: answers(network, 22))
            yield shlex.join(["ssh", "-F", "none", "-i", f"{home}/user", "-o", f"UserKnownHostsFile={home}/known",
                              "-o", "BatchMode=yes", "-o", "IdentitiesOnly=yes"]), daemon.pid


@contextmanager
def long_link(tools: Path, round_trip_us: int) -> Iterator[tuple[Namespace, Namespace]]:
    with testbed.namespace() as server, testbed.namespace() as client:
        ends = [f"/run/netns/{end.name}" for end in (server, client)]
        with running(build(tools, "wire"), *ends, round_trip_us // 2) as wire:
            if not wire.stdout or not wire.stdout.readline():
                raise RuntimeError("the wire did not start")
            for number, end in enumerate((server, client), 1):
                end.address, end.device = f"10.77.0.{number}", "tun0"
                call("ip", "-n", end.name, "address", "add", f"{end.address}/24", "dev", end.device)
                # Large packets, so that the wire itself takes little CPU.
                call("ip", "-n", end.name, "link", "set", end.device, "mtu", 65000, "txqueuelen", 5000, "up")
            yield server, client


@contextmanager
def slow_disk(tools: Path, plant: Plant) -> Iterator[Path]:
    program = build(tools, "slowdisk", "-lfuse3")
    with testbed.scratch() as holder, testbed.scratch() as top, ExitStack() as stack:
        stack.enter_context(running(program, holder, plant.read_mb, plant.write_mb, plant.flush_us))
        wait_for("the slow disk", (holder / "disk").exists)
        device = call("losetup", "--find", "--show", holder / "disk").strip()
        stack.callback(call, "losetup", "--detach", device)
        call("mkfs.ext4", "-q", "-N", 16384, "-E", "lazy_itable_init=1,lazy_journal_init=1,nodiscard", device)
        call("mount", "-o", "noinit_itable", device, top)
        stack.callback(call, "umount", "--lazy", top)
        yield top


@contextmanager
def cpu_quota(cores: float) -> Iterator[Path]:
    """Gives the file into which a process's id is written to put it under the quota."""
    version_2 = Path("/sys/fs/cgroup/cgroup.controllers").exists()
    group = Path("/sys/fs/cgroup", "" if version_2 else "cpu", f"sharebench-{secrets.token_hex(4)}")
    group.mkdir()
    try:
        (group / ("cpu.max" if version_2 else "cpu.cfs_quota_us")).write_text(str(round(cores * 100000)))
        yield group / "cgroup.procs"
    finally:
        wait_for("the group to empty", lambda: not (group / "cgroup.procs").read_text())
        group.rmdir()


def tolls(tools: Path, wanted: Mapping[str, object]) -> dict[str, str]:
    given = {name: str(value) for name, value in wanted.items() if value}
    return {"LD_PRELOAD": str(build(tools, "toll", "-shared", "-fPIC")), **given} if given else {}


@contextmanager
def neighbour(lab: Lab, server: Namespace) -> Iterator[None]:
    with running(*server.prefix, "sh", "-c", 'exec "$@" >/dev/null 2>&1', "sh", testbed.SHAREBENCH, "run", lab.url,
                 "-w", "stream", "--phases", "read", "--size", "4M", "--cache", "warm", "--loop", "--time", "1h",
                 "--depth", "2", env=lab.env):
        wait_for("the neighbour's file", lambda: any(path.stat().st_size >= 4 << 20 for path in lab.data.rglob("*")))
        yield


@contextmanager
def planted(protocol: str, plant: Plant = Plant()) -> Iterator[Site]:
    """`protocol` is "smb" or "nfs"."""
    with ExitStack() as stack:
        enter = stack.enter_context
        tools = enter(testbed.scratch())
        server_group = enter(cpu_quota(plant.server_cores)) if plant.server_cores else None
        client_group = enter(cpu_quota(plant.client_cores)) if plant.client_cores else None
        server, client = enter(long_link(tools, plant.round_trip_us) if plant.round_trip_us else
                               testbed.namespace_pair(f"{plant.link_mbit}mbit" if plant.link_mbit else None))
        on_disk = plant.read_mb or plant.write_mb or plant.flush_us
        data = enter(slow_disk(tools, plant) if on_disk else testbed.tmpfs("6g"))
        (tools / "lock").touch()
        # nfs-ganesha binds its file calls past a preloaded library.
        turn = "TOLL_FILE_TURN" if protocol == "smb" else "TOLL_SEND_TURN"
        server_env = tolls(tools, {turn: plant.turn_us, "TOLL_LOCK": plant.turn_us and tools / "lock",
                                   "TOLL_FILE": plant.server_burn_us})
        options = [f"interfaces = {server.address}/24"]  # without the mask, Samba passes a tunnel over
        if plant.server_burn_us:  # so that one thread does all of a client's work
            options += ["aio read size = 0", "aio write size = 0"]
        with mock.patch.dict(os.environ, server_env):
            lab = enter(testbed.samba(*options, data=data, namespace=server) if protocol == "smb" else
                        testbed.ganesha(data=data, namespace=server))
        rsh, sshd_pid = enter(sshd(server))
        for pid in [lab.pid, *[sshd_pid] * plant.whole_host]:
            if server_group:
                server_group.write_text(str(pid))
        if plant.neighbour:
            enter(neighbour(lab, server))
        joining = ["sh", "-c", 'echo $$ >"$0" && exec "$@"', str(client_group)] if client_group else []
        client_env = {} if server_env else tolls(tools, {"TOLL_SEND": plant.client_burn_us})
        yield Site(lab, server, client, rsh, [*client.prefix, *joining], {**lab.env, **client_env})
