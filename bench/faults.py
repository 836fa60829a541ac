#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Breaks runs and diagnoses at random moments, and checks the promises of faults_promises.py. Needs root.

Usage: bench/faults.py [COUNT [FIRST_SEED]] (560 0). A seed gives the same command, target, workload, fault and moment
every time. BENCH_JOBS (8) of them run at once.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import faults_promises as promises
from faults_site import DISK_SIZE, Site, children, named, new_site, ours, send
from harness import ROOT, SHAREBENCH, call, run, scratch, tmpfs

TIMEOUT_S = 3
PAUSE_S = 2  # under the timeout, and over what any call takes by itself
HANG_S = 60  # a flush's deadline, the agent's, and cleaning up, with room for a busy machine
MIB = 2 ** 20
LOAD = ROOT / "tests/data/loadfiles/clean.txt"
READ, WRITTEN = {"bytes_read": 4 * MIB}, {"bytes_written": 4 * MIB}


@dataclass
class Workload:
    options: list[object]
    for_run: list[object]  # a diagnosis chooses these itself
    expected: promises.Expected  # of a valid run with two clients, by arithmetic
    seconds: float = 0  # of a timed one


WORKLOADS = {
    "load": Workload([LOAD], ["--passes", 60, "--verify"],
                     {"replay": {"ops": 1200, "bytes_read": 360_000, "bytes_written": 600_000}}),
    "paced": Workload([LOAD], ["--rate", 100, "--time", 1, "--warmup", 0],
                      {"replay": {"client_ops": range(35, 66)}}, 1),
    "office": Workload(["office"], ["--time", 0.4, "--warmup", 0], {"replay": {}}, 0.5),
    "stream": Workload(["stream", "--size", "2M"], ["--passes", 8, "--verify"],
                       {"write": {"bytes_written": 32 * MIB}, "read": {"bytes_read": 32 * MIB}}),
    "smallfiles": Workload(["smallfiles", "--files", 60], ["--verify"],
                           {name: {"items": 120} for name in ("create", "stat", "list", "read", "rename", "delete")}),
    "bonnie": Workload(["bonnie", "--size", "2M", "--seeks", 100], ["--verify"],
                       {"putc": WRITTEN, "rewrite": READ | WRITTEN, "write": WRITTEN, "getc": READ, "read": READ,
                        "seek": {"items": 200}}),
    "capture": Workload(["capture", "--packets", 2000], [],
                        {name: {"items": 4000} for name in ("write", "seek", "skim", "contents")}),
}
MOMENTS = ["set-up", "work", "work", "clean-up"]


@dataclass
class Victim:
    """A run, and the ways to harm it. Each gives whether it found something to strike."""

    site: Site
    process: "subprocess.Popen[bytes]"
    results: Path
    dice: random.Random
    mend: ExitStack  # runs when the run has ended
    signals: set[int] = field(default_factory=set)
    pause_s: float = float("inf")

    def send(self, pids: list[int], number: int) -> bool:
        self.signals.add(number)
        return send(pids, number)

    def freeze(self, pids: list[int]) -> bool:
        self.mend.callback(send, pids, signal.SIGCONT)
        return send(pids, signal.SIGSTOP)

    def hold(self, pids: list[int], seconds: float) -> bool:
        reached = send(pids, signal.SIGSTOP)
        time.sleep(seconds)
        send(pids, signal.SIGCONT)
        return reached

    def pause(self, pids: list[int]) -> bool:
        self.pause_s = PAUSE_S
        return self.hold(pids, PAUSE_S)

    def await_some(self, find: Callable[[], list[int]]) -> list[int]:
        deadline = time.monotonic() + HANG_S
        while not (found := find()) and self.process.poll() is None:
            promises.require(time.monotonic() < deadline, "it hangs before the fault")
            time.sleep(0.003)
        return found

    def own_workers(self) -> list[int]:
        return ours(children(self.process.pid))

    def agents(self) -> list[int]:
        """The agent, and then its workers."""
        return ours(self.site.sessions())

    def worker(self) -> list[int]:
        workers = self.await_some(lambda: self.own_workers() + self.agents()[1:])
        return workers and [self.dice.choice(workers)]

    def server(self) -> list[int]:
        """All of it, or its newest process."""
        pids = self.site.server_pids()
        return self.dice.choice([pids, pids, pids[-1:]])

    def interrupt(self) -> bool:
        """To the supervisor or, as from a terminal, to its whole group. Impatient users press twice."""
        number = self.dice.choice([signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
        whom = self.dice.choice([self.process.pid, -self.process.pid])
        reached = self.send([whom], number)
        if self.dice.random() < 0.25:
            time.sleep(self.dice.uniform(0, 0.1))
            self.send([whom], number)
        return reached

    def cut_link(self) -> bool:
        end = self.dice.choice([self.site.client, self.site.server])
        call("ip", "-n", end.name, "link", "set", end.device, "down")
        self.mend.callback(call, "ip", "-n", end.name, "link", "set", end.device, "up")
        return True

    def drop_ssh(self) -> bool:
        """At either end."""
        sessions = self.await_some(lambda: named("sshd", self.site.sessions()))
        return send(self.dice.choice([sessions, named("ssh", children(self.process.pid))]), signal.SIGKILL)

    def fill(self, disk: Path) -> bool:
        """Shrinks it first, which is quicker."""
        self.mend.callback(call, "mount", "-o", f"remount,size={DISK_SIZE}", disk)
        self.mend.callback((disk / "filler").unlink)
        with suppress(RuntimeError):  # more has been written meanwhile
            call("mount", "-o", f"remount,size={shutil.disk_usage(disk).used + 2 * MIB}", disk)
        with open(disk / "filler", "wb", buffering=0) as filler:
            for size in (16 * MIB, MIB, 4096):
                with suppress(OSError):
                    while True:
                        os.posix_fallocate(filler.fileno(), filler.seek(0, os.SEEK_END), size)
        return True


# What each fault needs, and how it is done.
FAULTS: dict[str, tuple[str, Callable[[Victim], bool]]] = {
    "worker killed": ("", lambda v: v.send(v.worker(), signal.SIGKILL)),
    "worker frozen": ("", lambda v: send(v.worker(), signal.SIGSTOP)),
    "worker or whole run paused": ("", lambda v: v.pause(v.dice.choice([v.worker(), [-v.process.pid]]))),
    "supervisor killed": ("", lambda v: v.send([v.process.pid], signal.SIGKILL)),
    "supervisor frozen": ("", lambda v: v.hold([v.process.pid], v.dice.uniform(0.5, TIMEOUT_S + 1))),
    "signal": ("", Victim.interrupt),
    "server killed": ("server", lambda v: send(v.server(), signal.SIGKILL)),
    "server frozen": ("server", lambda v: v.freeze(v.server())),
    "link cut": ("server", Victim.cut_link),
    "target's disk full": ("disk", lambda v: v.fill(v.site.data)),
    "result's disk full": ("", lambda v: v.fill(v.results)),
    "ssh dropped": ("ssh", Victim.drop_ssh),
    "agent killed": ("ssh", lambda v: send(v.await_some(v.agents)[:1], signal.SIGKILL)),
    "agent frozen": ("ssh", lambda v: v.freeze(v.await_some(v.agents)[:1])),
}
SHARES = ["smb", "smb", "nfs3", "nfs4.2"]
KINDS = {"": ["directory", "directory", "tcp", *SHARES], "server": ["tcp", *SHARES], "ssh": SHARES,
         "disk": ["directory", "directory", *SHARES]}


class Plan:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.dice = dice = random.Random(seed)
        self.fault = list(FAULTS)[seed % len(FAULTS)]
        needs, self.strike = FAULTS[self.fault]
        self.kind, self.workload = dice.choice(KINDS[needs]), dice.choice(list(WORKLOADS))
        self.moment = dice.choice(MOMENTS)
        self.with_ssh = needs == "ssh" or (self.kind in SHARES and dice.random() < 0.3)
        self.command = "diagnose" if self.with_ssh and dice.random() < 0.5 else "run"
        workload = WORKLOADS[self.workload]
        self.options: list[object] = ["-w", *workload.options]
        self.expected = workload.expected if self.command == "run" else {}
        if self.command == "run":
            self.options += [*workload.for_run, "--clients", 2, "--repeat", 2]
        else:
            self.options += ["--budget", 3, "--time", 0.1, "--max-clients", 2]
        if self.kind == "directory" and self.workload in ("stream", "bonnie", "capture"):
            self.options += ["--io", dice.choice(["native", "stdio", "mmap"])]
        self.options += ["--timeout", TIMEOUT_S, *["--min-free", 0] * dice.randrange(2)]

    def __str__(self) -> str:
        return (f"seed {self.seed}, {self.fault} in {self.moment} of {self.command} {self.kind} {self.workload}"
                + " with ssh" * self.with_ssh)


def await_moment(plan: Plan, victim: Victim, neighbours: promises.Neighbours) -> None:
    """Goes by what the run is doing, since its pace depends on the machine. Chores take one worker, and trials more."""
    def until(condition: Callable[[], object]) -> None:
        victim.await_some(lambda: [1] if condition() else [])

    dice, pid, usual_s = plan.dice, victim.process.pid, 0.002 if plan.kind in ("directory", "tcp") else 0.03
    if plan.moment == "set-up":
        until(lambda: children(pid))
        time.sleep(dice.expovariate(1 / (0.3 if plan.with_ssh else 3 * usual_s)))
    elif plan.command == "diagnose":
        until(lambda: len(neighbours.strangers()) > 1)  # the share's area, and the agent's
        if plan.moment == "clean-up":
            until(lambda: len(neighbours.strangers()) < 2)
        time.sleep(dice.uniform(0, 2.5) if plan.moment == "work" else dice.uniform(0, usual_s))
    else:
        for _ in range(dice.choice([1, 2])):
            until(lambda: len(children(pid)) - plan.with_ssh < 2)
            until(lambda: len(children(pid)) - plan.with_ssh >= 2)
        if plan.moment == "clean-up":
            until(lambda: len(children(pid)) - plan.with_ssh < 2)
        length_s = WORKLOADS[plan.workload].seconds or 10 * usual_s
        time.sleep(dice.uniform(0, length_s if plan.moment == "work" else usual_s))


def clean(plan: Plan, site: Site, neighbours: promises.Neighbours) -> None:
    """Through the share, if that still works. A server takes a moment to close a dead client's files."""
    for _ in range(5):
        target = site.data if plan.kind == "tcp" or plan.fault == "server killed" else site.url
        if run(SHAREBENCH, "clean", target, lab=site.client, env=site.env, check=False).returncode == 0:
            break
        time.sleep(1)
    neighbours.check_cleaned()


def break_and_check(plan: Plan, victim: Victim, neighbours: promises.Neighbours, log: Path) -> str:
    process, path = victim.process, victim.results / "result.json"
    await_moment(plan, victim, neighbours)
    earlier = promises.read_result(path)
    struck = process.poll() is None and plan.strike(victim)
    in_time = len((promises.read_result(path) or {"trials": []})["trials"]) < 2
    try:
        status = process.wait(HANG_S)
    except subprocess.TimeoutExpired as expired:
        raise promises.Broken("it hangs") from expired
    victim.mend.close()
    # The agent learns of a cut link only when TCP next tries it.
    promises.check_none_left(victim.site.leftovers, 30 if plan.with_ssh else 2)

    output, result = log.read_text(), promises.read_result(path)
    promises.check_ending(status, output, victim.signals)
    promises.check_result(result, earlier, status, 2 if plan.command == "run" else None)
    promises.check_figures(result, plan.expected, victim.pause_s)
    promises.require(not result or run(SHAREBENCH, "report", path, check=False).returncode == 0, "report refuses it")
    promises.require(struck or status == 0, "it failed with no fault")
    promises.require(plan.fault != "signal" or not in_time or status != 0, "the signal was ignored")
    neighbours.check_whole()
    if status >= 0:
        neighbours.check_named(output)
    clean(plan, victim.site, neighbours)
    return "missed" if not struck else "finished" if status == 0 else "ended"


def attempt(plan: Plan, site: Site, neighbours: promises.Neighbours) -> str:
    with scratch() as home, tmpfs(DISK_SIZE) as results, ExitStack() as mend, open(home / "log", "w") as log:
        command = [*site.client.prefix, SHAREBENCH, plan.command, site.url, *site.server_options, *plan.options,
                   "--json", results / "result.json"]
        process = subprocess.Popen([str(word) for word in command], env={**os.environ, **site.env}, stdout=log,
                                   stderr=log, stdin=subprocess.DEVNULL, start_new_session=True)
        try:
            ending = break_and_check(plan, Victim(site, process, results, plan.dice, mend), neighbours, home / "log")
        except promises.Broken as broken:
            print(f"{plan}: {broken}\n{(home / 'log').read_text()[-1000:]}", file=sys.stderr, flush=True)
            ending = "broken"
        finally:
            send(site.leftovers(), signal.SIGKILL)
            process.wait()
    return ending


def one_fault(seed: int) -> str:
    """A fault that comes after the run has ended is tried again."""
    plan = Plan(seed)
    with new_site(plan.kind, plan.with_ssh) as site:
        neighbours = promises.Neighbours(site.data)
        endings = (attempt(plan, site, neighbours) for _ in range(4))
        return next((ending for ending in endings if ending != "missed"), "missed")


def main() -> int:
    count, first = (int(word) for word in [*sys.argv[1:], *["560", "0"][len(sys.argv) - 1:]])
    # Under nohup or in the background these are ignored, and the runs would inherit that.
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    seeds = range(first, first + count)
    with ProcessPoolExecutor(int(os.environ.get("BENCH_JOBS", 8))) as pool:
        outcomes = list(zip(map(Plan, seeds), pool.map(one_fault, seeds)))
    endings = {"finished": "Finished, with right figures", "ended": "Ended early", "broken": "Broke a promise",
               "missed": "Came too late"}
    for heading in ("fault", "moment", "command", "kind", "workload"):
        counts = Counter((getattr(plan, heading), ending) for plan, ending in outcomes)
        print(f"| {heading.title()} | {' | '.join(endings.values())} |\n|---|{'--:|' * len(endings)}")
        for row in sorted({row for row, _ in counts}):
            print(f"| {row} | {' | '.join(str(counts[row, ending]) for ending in endings)} |")
        print()
    total = Counter(ending for _, ending in outcomes)
    return int(total["broken"] > 0 or total["missed"] > count / 10)


if __name__ == "__main__":
    sys.exit(main())
