# SPDX-License-Identifier: MIT
"""The findings of `sharebench report`, on diagnoses that were simulated exactly and on recorded ones."""

import gzip
import json
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from helpers import sharebench

RECORDED = Path(__file__).parent.parent / "data/diagnoses"
LADDER = (1, 2, 4, 8, 16, 32)


@dataclass(frozen=True)
class System:
    """Milliseconds for each operation. All but the delays are queues with one server."""

    disk: float = 0.005
    disk_delay: float = 0
    link: float = 0.005
    link_delay: float = 0.02
    server_thread: float = 0.02
    lock: float = 0
    client: float = 0.004
    bystander: float = 0  # cores that another program burns on the server
    neighbour: float = 0  # and that a thread of the file server burns for another client
    ladder: tuple = LADDER


def throughput(clients, queues, delay):
    """Exact mean-value analysis of a closed network, in operations a millisecond."""
    lengths = [0] * len(queues)
    for n in range(1, clients + 1):
        times = [demand * (1 + length) for demand, length in zip(queues, lengths)]
        rate = n / (sum(times) + delay)
        lengths = [rate * time for time in times]
    return rate


def sample(system, rate):
    thread = min(1, rate * system.server_thread)
    tasks = sorted([("smbd", thread), ("smbd", system.neighbour), ("backup", system.bystander)],
                   key=lambda task: -task[1])
    return {"cores": [{}] * 8, "allowed_cores": 8, "mean": {"busy": sum(busy for _, busy in tasks) / 8},
            "threads": [{"name": name, "process": name, "busy": busy} for name, busy in tasks],
            "processes": [{"name": name, "busy": busy, "allowed_cores": 8} for name, busy in tasks],
            "programs": [{"name": name, "busy": busy} for name, busy in tasks]}


def simulate(system, noise=lambda: 1, with_server=True):
    layers = {
        "share": ([system.disk, system.link, system.server_thread, system.lock, system.client],
                  system.disk_delay + system.link_delay),
        "storage": ([system.disk], system.disk_delay),
        "network": ([system.link, system.client], system.link_delay),
    }
    names = list(layers) if with_server else ["share"]
    trials = []
    for target, layer in enumerate(names):
        for clients in system.ladder:
            for turn in (1, 2, 3):
                rate = throughput(clients, *layers[layer]) * noise()
                worker = 0.1 if layer == "storage" else min(1, rate * system.client)
                cpu = {"busiest_worker": worker, "generator_seconds": worker,
                       "host": {"allowed_cores": 8, "mean": {"busy": worker / 8}}}
                if with_server:
                    cpu["server"] = sample(system, rate if layer == "share" else 0)
                latency = {"count": round(rate * 1000), "mean_us": 1000 * clients / rate,
                           "p50_us": 1000 * clients / rate}
                phase = {"name": "replay", "seconds": 1, "ops": round(rate * 1000), "cpu": cpu,
                         "round_trips": round(rate * 1000), "operations": {"ReadX": latency}}
                trials.append({"target": target, "layer": layer, "workload": "office", "round": turn,
                               "params": {"clients": clients}, "valid": True, "phases": [phase]})
    return {"format": 1, "version": "", "kind": "diagnose", "status": "ok", "trials": trials,
            "hosts": [{"role": "client"}, *[{"role": "server"}] * with_server],
            "targets": [{"id": id, "url": name, "layer": name} for id, name in enumerate(names)]}


def report(result):
    outcome = sharebench("report", "-", input=json.dumps(result))
    assert outcome.returncode == 0, outcome
    headings = re.findall(r"^(?:office|stream \w+): (.+)$", outcome.stdout, re.MULTILINE)
    return [heading.split(", ") for heading in headings], " ".join(outcome.stdout.split())


WORKED = System(disk=0.10, link=0.02, link_delay=0.40, server_thread=0.05, client=0)
PLANTS = {
    "storage": lambda ms: System(disk=ms),
    "network": lambda ms: System(link=ms),
    "server-cpu": lambda ms: System(server_thread=ms),
    "client": lambda ms: System(client=ms),
    "serialization": lambda ms: System(lock=ms),
    "latency": lambda ms: System(link_delay=10 * ms),
}


def test_the_layer_that_takes_the_time_need_not_set_the_ceiling():
    limits, text = report(simulate(WORKED))
    assert limits == [["storage", "latency"]]
    # 0.10, 0.42 and 0.05 ms of 0.57; and the link's 50,000 a second over the disk's 10,000.
    assert "storage 18%, network 74%, protocol and server 9%" in text
    assert "The storage alone gives 10,000 (100% used)" in text


def test_the_slowest_layer_at_equal_clients_is_not_blamed_for_the_ceiling():
    limits, text = report(simulate(replace(WORKED, ladder=(1, 2, 4))))
    assert limits == [["latency"]]
    assert "at most 3.80 times" in text  # 0.57 ms over the 0.15 that are not the network's


@pytest.mark.parametrize("limit", PLANTS)
def test_noise_may_hide_a_limit_but_never_gives_another(limit):
    dice = random.Random(limit)
    found = [report(simulate(PLANTS[limit](dice.uniform(0.3, 5)), lambda: dice.lognormvariate(0, 0.05)))[0][0]
             for _ in range(20)]
    assert all(limits in ([limit], ["unknown"]) for limits in found), found
    assert found.count([limit]) >= 18


def test_two_layers_that_add_up_saturate_nothing():
    limits, text = report(simulate(System(disk=10, link=10, ladder=(1,))))
    assert limits == [["latency"]]
    assert "storage 50% (most in ReadX), network 50%" in text and "more requests in flight" in text


def test_a_layer_that_is_nearly_as_low_is_not_named_with_the_ceiling():
    limits, text = report(simulate(System(disk=0.82, link=1)))
    assert limits == [["network", "latency"]] and "faster disks" not in text


def test_writers_in_step_still_show_the_lower_ceiling():
    result = as_stream(simulate(System(disk=0.7, link=1)), "write")
    for trial in result["trials"]:
        if trial["layer"] == "share":  # more clients gain only a little over one's 58.8 MB/s
            trial["phases"][0]["bytes_written"] = min(trial["phases"][0]["bytes_written"], 70_000_000)
    limits, text = report(result)
    assert limits == [["network", "latency"]] and "a long copy that does not may reach 100 MB/s" in text


def test_two_full_layers_are_both_named():
    assert report(simulate(System(disk=1, link=1)))[0] == [["storage", "network", "latency"]]


def test_storage_that_only_delays_is_still_storage():
    assert report(simulate(System(disk_delay=10)))[0] == [["storage"]]


def test_one_full_thread_shows_through_a_low_average():
    limits, text = report(simulate(System(server_thread=1)))
    assert limits == [["server-cpu"]]
    assert re.search(r"thread smbd used 100% of a core, while its CPUs were 1[23]% busy", text)


def test_a_busy_bystander_is_not_the_server():
    assert report(simulate(System(lock=1, bystander=1)))[0] == [["serialization"]]


def test_a_program_that_fills_the_server_is_named():
    limits, text = report(simulate(System(server_thread=0.5, lock=1, bystander=7.5)))
    assert limits == [["server-cpu"]] and "backup used 7.50 of the server's 8 cores" in text


@pytest.mark.parametrize("server_ms, limits", [(0.02, ["latency"]), (0.6, ["latency", "server-cpu"])])
def test_full_cpus_are_no_ceiling_for_clients_that_keep_pace(server_ms, limits):
    """32 clients that wait 10 ms ask for 3.2 operations a millisecond, and 0.6 ms for each allows 1.7."""
    assert report(simulate(System(link_delay=10, server_thread=server_ms, bystander=7.5)))[0] == [limits]


@pytest.mark.parametrize("busy_up_to, limit", [(1, "network"), (32, "unknown")])
def test_a_layer_is_short_of_cpu_only_if_more_clients_were_too(busy_up_to, limit):
    result = simulate(System(link=1, link_delay=0))
    for trial in result["trials"]:
        phase, clients = trial["phases"][0], trial["params"]["clients"]
        if trial["layer"] == "network":
            phase["ops"] = 1010 if clients == 1 else 1000
            phase["cpu"].update(busiest_worker=0.95 if clients <= busy_up_to else 0.1, generator_seconds=0.95)
    assert report(result)[0] == [[limit]]


@pytest.mark.parametrize("system, limit", [(System(link=1), "network"), (System(disk=1), "storage"),
                                           (System(link_delay=10), "latency"), (System(lock=1), "unknown")])
def test_a_thread_that_is_full_for_another_client_is_not_blamed(system, limit):
    assert "Others were" not in report(simulate(system))[1]
    limits, text = report(simulate(replace(system, neighbour=1)))
    assert limits == [[limit]]
    assert "Others were using the server" in text and "the file server used 1.00 cores" in text


@pytest.mark.parametrize("resting, devices, device, sentence", [
    ("network", "disks", {"name": "sda", "bytes_read": 30e6, "bytes_written": 10e6}, "its disk moved 40.0 MB/s"),
    ("storage", "network", {"name": "eth0", "bytes_sent": 30e6, "bytes_received": 1e6}, "a card carried 30.0 MB/s"),
])
def test_traffic_that_goes_on_without_us_is_somebody_elses(resting, devices, device, sentence):
    result = simulate(System(lock=1))
    result["targets"][1]["conditions"] = {"device.name": "sda"}
    samples = [(trial["layer"], trial["phases"][0]["cpu"]["server"]) for trial in result["trials"]]
    for _, server in samples:
        server[devices] = [device]
    limits, text = report(result)
    assert limits == [["unknown"]] and sentence in text
    del next(server for layer, server in samples if layer == resting)[devices]  # it pauses, as our own writes do
    limits, text = report(result)
    assert limits == [["serialization"]] and "Others were" not in text


@pytest.mark.parametrize("worker, limit", [(0.01, "network"), (0.3, "server-cpu")])
def test_a_crowded_machine_hides_only_a_layer_that_needs_cpu(worker, limit):
    result = simulate(System(link=1, bystander=7, neighbour=0.9))
    for trial in result["trials"]:
        phase = trial["phases"][0]
        phase["cpu"].update(busiest_worker=worker, generator_seconds=worker)
        if trial["layer"] == "share":
            phase["ops"] = round(phase["ops"] * (1.1, 0.8, 1)[trial["round"] - 1])
    assert report(result)[0][0][0] == limit


@pytest.mark.parametrize("late, limit", [(10, "network"), (8, "network"), (7, "unknown"), (0, "unknown")])
def test_late_handshakes_show_a_full_link_without_the_server(late, limit):
    result = simulate(System(link=1), with_server=False)
    echo = simulate(System(ladder=(1,)), with_server=False)["trials"][0]
    for trial in result["trials"]:
        trial["phases"][0]["handshakes_us"] = [5000] * late + [100] * (10 - late)
    result["trials"].append({**echo, "layer": "echo", "workload": "echo"})
    limits, text = report(result)
    assert limits == [[limit]] and (f"{3 * late} of 30 TCP handshakes were late" in text) == (limit == "network")
    echo["phases"][0]["operations"]["ReadX"]["p50_us"] = 4000  # the path is simply that long
    assert "network" not in report(result)[0][0]


def test_a_rising_rate_is_no_proof_of_room_on_a_crowded_client():
    result = simulate(System(server_thread=0.001, disk_delay=1), with_server=False)
    assert report(result)[0] == [["latency"]]
    for trial in result["trials"]:
        trial["phases"][0]["cpu"]["host"]["mean"]["busy"] = 1
    limits, text = report(result)
    assert limits == [["unknown"]] and "This machine's CPUs were 100% busy" in text


def test_a_rate_that_falls_or_beats_a_layer_is_said_to():
    result = simulate(System(disk=1))
    for trial in result["trials"]:
        if trial["layer"] == "share":
            trial["phases"][0]["ops"] = 1200 if trial["params"]["clients"] == 1 else 700
    assert re.search(r"1,200 ops/s with 1 client, and only 700 with \d+\. The storage alone gives 1,000, less than the",
                     report(result)[1])


def test_a_plateau_without_the_server_is_unknown():
    limits, text = report(simulate(System(lock=1), with_server=False))
    assert limits == [["unknown"]]
    assert "cannot be told apart" in text and "add --server" in text


def as_stream(result, name):
    """Each operation becomes a block of 100 kB, which crosses the client's card of 1,000 Mbit/s."""
    for trial in result["trials"]:
        trial["workload"] = "stream"
        phase = trial["phases"][0]
        size = phase["ops"] * 100_000
        read, written = (size, 0) if name == "read" else (0, size)
        phase.update(name=name, bytes_read=read, bytes_written=written, mb_per_second=size / 1e6)
        phase["cpu"]["host"]["network"] = [{"name": "eth0", "bytes_received": read, "bytes_sent": written}]
    result["targets"][0]["conditions"] = {"nic.name": "eth0", "nic.speed_mbit": 1000}
    return result


def streams_without_server(write_mb, read_mb):
    result, reads = (as_stream(simulate(System(lock=100 / mb), with_server=False), name)
                     for name, mb in (("write", write_mb), ("read", read_mb)))
    result["trials"] += reads["trials"]
    return result


def test_a_full_card_shows_without_the_server():
    limits, text = report(streams_without_server(40, 120))
    assert limits == [["unknown"], ["network"]]
    assert "eth0 carried 96% of its 1000 Mbit/s" in text
    assert text.count("its disks may set a lower limit") == 1


@pytest.mark.parametrize("write_mb, read_mb, suspects", [
    (30, 31, "the network and the file server"),
    (30, 90, "the storage and the file server"),
    (30, 50, "the network, the storage and the file server"),
])
def test_cached_reads_clear_a_layer_for_writes(write_mb, read_mb, suspects):
    limits, text = report(streams_without_server(write_mb, read_mb))
    writing, reading = text.split("stream read")
    assert limits == [["unknown"], ["unknown"]]
    assert f"from here {suspects} cannot" in writing and "from here the network and the file server cannot" in reading
    assert "just what a link" not in text


def test_the_rate_of_a_slower_link_is_a_hint_and_no_verdict():
    limits, text = report(streams_without_server(12, 12))
    assert limits == [["unknown"], ["unknown"]] and "just what a link of 100 Mbit/s carries" in text


def test_a_lucky_single_run_is_not_a_layers_peak():
    result = simulate(System(disk=1))
    result["trials"] = [trial for trial in result["trials"]
                        if trial["round"] == 1 or trial["params"]["clients"] in (1, 4)]
    luck = {(4, 1): 0.6, (4, 2): 1.4, (8, 1): 1.35}
    for trial in result["trials"]:
        if trial["layer"] == "storage":
            trial["phases"][0]["ops"] = round(1000 * luck.get((trial["params"]["clients"], trial["round"]), 1))
    limits, text = report(result)
    assert limits == [["storage"]] and "The storage alone gives 1,000 (100% used)" in text


def test_signing_on_a_full_core_is_the_advice():
    result = simulate(System(client=1))
    for trial in result["trials"]:
        trial["negotiated"] = {"dialect": "3.0", "signing": "AES-CMAC"}
    limits, text = report(result)
    assert limits == [["client"]] and "Every message is signed (AES-CMAC)" in text


def test_a_slow_card_lost_segments_and_small_requests_are_the_advice():
    result = as_stream(simulate(System(link=8.5)), "write")
    assert not re.search("The card runs|sent again|Each request", report(result)[1])
    result["targets"][0]["conditions"]["nic.speed_mbit"] = 100
    for trial in result["trials"]:
        trial["negotiated"] = {"wsize": 32768}
        trial["phases"][0]["cpu"]["host"]["tcp"] = {"segments_sent": 1000, "retransmits": 30}
    limits, text = report(result)
    assert limits == [["network"]] and "The card runs at 100 Mbit/s" in text
    assert "3% of TCP segments were sent again" in text and "at most 32 KiB (wsize)" in text


def test_a_link_that_small_messages_fill_is_not_taken_for_a_slower_one():
    """10,000 operations a second, each with 5 kB of data among 12 kB on the wire, are 960 Mbit/s."""
    result = simulate(System(link=0.1))
    result["targets"][0]["conditions"] = {"nic.name": "eth0", "nic.speed_mbit": 1000}
    for trial in result["trials"]:
        phase = trial["phases"][0]
        phase["bytes_read"] = 5000 * phase["ops"]
        phase["cpu"]["host"]["network"] = [{"name": "eth0", "bytes_received": 12000 * phase["ops"]}]
    assert "The path carries 960 Mbit/s; only a faster link" in report(result)[1]


def test_a_failed_layer_cannot_be_cleared():
    result = simulate(System(disk=1))
    for trial in result["trials"]:
        if trial["layer"] == "storage":
            trial.update(valid=False, error="no access", phases=[])
    limits, text = report(result)
    assert limits == [["unknown"]]
    assert "the storage was not measured" in text and "no access" in text and "The network alone gives" in text


def test_an_error_on_the_share_gives_no_verdict():
    result = simulate(System(disk=1))
    result["trials"][5].update(valid=False, error="short read")
    assert report(result)[0] == [["unknown"]]


def test_a_share_that_outruns_its_storage_did_other_work():
    result, faster = simulate(System(disk=1)), simulate(System(disk=0.005, lock=0.2))
    result["trials"] = [(theirs if ours["layer"] == "share" else ours)
                        for ours, theirs in zip(result["trials"], faster["trials"])]
    limits, text = report(result)
    assert limits == [["unknown"]]
    assert "different work" in text and "One client's time: " not in text


@pytest.mark.parametrize("path", sorted(RECORDED.glob("*.json.gz")), ids=lambda path: path.name)
def test_recorded_diagnoses_name_what_was_planted(path):
    """The label of each is the limit that was planted. Its saved findings have been taken out."""
    result = json.loads(gzip.decompress(path.read_bytes()))
    assert report(result)[0][-1][0] == result["label"]
