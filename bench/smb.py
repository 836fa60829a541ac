#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""What the SMB client costs: CPU beside smbtorture's, the price of signing and encryption, and memory."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import Any

from harness import CLIENT_TXT, ROUNDS, SHAREBENCH, Lab, Table, alternate, measure, phase, run, samba, scratch, tmpfs

FEW_ROUNDS = min(ROUNDS, 3)
PROTECTIONS = ["sign=gmac", "sign=cmac", "sign=hmac", "encrypt=aes-128-gcm", "encrypt=aes-128-ccm",
               "encrypt=aes-256-gcm", "encrypt=aes-256-ccm"]
IDLE_CLIENTS = 30
IDLE_LOAD = """NTCreateX "\\f" 0x40 0x2 1 NT_STATUS_OK
WriteX 1 0 65536 65536 NT_STATUS_OK
ReadX 1 0 65536 65536 NT_STATUS_OK
Sleep 3000000 NT_STATUS_OK
"""


def start_of_client_txt(directory: Path, operations: int) -> list[object]:
    load = directory / f"first-{operations}.txt"
    load.write_text("".join(CLIENT_TXT.read_text().splitlines(keepends=True)[:operations]))
    return ["--workload", load, "--passes", 1]


def replay(lab: Lab, query: str) -> Any:
    return phase(measure(f"{lab.url}?{query}", "--workload", CLIENT_TXT, "--time", 2, "--warmup", 0, lab=lab))


def cost_us(replayed: Any) -> float:
    return float(replayed["cpu"]["generator_seconds"] / replayed["ops"] * 1e6)


def whole_cost_us(lab: Lab, load: list[object], clients: int) -> float:
    """Of the whole process tree, start-up included, which is all that can be had of smbtorture."""
    usage = run(SHAREBENCH, "run", lab.url, *load, "--clients", clients, "--json", "-", lab=lab)
    return float(usage.cpu_seconds / phase(usage.json())["ops"] * 1e6)


def smbtorture_cost_us(lab: Lab, seconds: int, clients: int) -> float:
    usage = run("smbtorture", "-s", "/dev/null", "-p", lab.port, "//127.0.0.1/share", "-A", lab.credentials,
                "bench.nbench", f"--loadfile={CLIENT_TXT}", f"--num-progs={clients}", f"--timelimit={seconds}",
                timeout=60)
    # Each second it prints how many lines of the load a client has done on average, warm-up included.
    counts = re.findall(rf"^\s*{clients}\s+(\d+)\s+[\d.]+ MB/sec", usage.stdout, re.MULTILINE)
    lines = clients * max(map(int, counts))
    return usage.cpu_seconds / lines * 1e6


def against_smbtorture(table: Table, lab: Lab, directory: Path) -> None:
    for clients in (1, 8):
        load = start_of_client_txt(directory, 100000 // clients)
        ours, peer = alternate(partial(whole_cost_us, lab, load, clients), partial(smbtorture_cost_us, lab, 6, clients),
                               rounds=FEW_ROUNDS)
        table.ratio(f"client.txt, --clients {clients}, against smbtorture bench.nbench", "CPU us per operation", ours,
                    peer, at_most=0.25)


def protected_against_plain(table: Table, lab: Lab) -> None:
    plain, *protected = alternate(*(partial(replay, lab, query) for query in ["sign=off", *PROTECTIONS]),
                                  rounds=FEW_ROUNDS)
    table.figure("client.txt", "round trips per operation", [one["round_trips"] / one["ops"] for one in plain],
                 at_most=1.05)
    for query, replays in zip(PROTECTIONS, protected):
        table.ratio(f"{query}, against plain", "CPU us per operation", [cost_us(one) for one in replays],
                    [cost_us(one) for one in plain], at_most=1.8)


def idle_memory(table: Table, lab: Lab, directory: Path) -> None:
    load = directory / "idle.txt"
    load.write_text(IDLE_LOAD)
    for query in ("encrypt=off", "encrypt=on"):
        few, many = (run(SHAREBENCH, "run", f"{lab.url}?{query}", "--workload", load, "--passes", 1, "--workers", 1,
                         "--clients", clients, lab=lab).peak_bytes for clients in (IDLE_CLIENTS, 2 * IDLE_CLIENTS))
        table.figure(f"one more idle client, {query}", "KiB", [(many - few) / IDLE_CLIENTS / 1024], at_most=256)


def main() -> int:
    table = Table("The SMB client")
    with tmpfs("512m") as data, samba(data=data, min_protocol="NT1") as lab, scratch() as directory:
        against_smbtorture(table, lab, directory)
        protected_against_plain(table, lab)
        idle_memory(table, lab, directory)
    return table.finish()


if __name__ == "__main__":
    sys.exit(main())
