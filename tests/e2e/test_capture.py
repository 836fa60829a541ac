# SPDX-License-Identifier: MIT
"""The workload `capture`."""

import csv
import gzip
import re

import pytest

from helpers import measure, need, sharebench, tool
from workloads import EVERY, METHODS, STORING, moved, on, phases, trial
from workloads import place_fixture  # noqa: F401

WALKS = ["seek", "skim", "contents"]


def file_size(packets, packet_size):
    return 60 + packets * (32 + (packet_size + 3) // 4 * 4)


def capinfos(path):
    """Packets, their bytes, and whether they are in order of time."""
    outcome = tool("capinfos", "-T", "-r", "-M", "-c", "-d", "-o", path)
    assert outcome.returncode == 0 and not outcome.stderr, outcome
    packets, size, ordered = outcome.stdout.split()[1:]
    return int(packets), int(size), ordered == "True"


def make_trace(directory, packets=100):
    phases(directory, "capture", "--packets", packets, "--packet-size", 64, "--phases", "write", "--keep")
    return next(directory.rglob("*.pcapng")).rename(directory / "own.pcapng")


@on(EVERY)
def test_the_walks_find_every_packet_that_was_written(place):
    got = place.phases("capture", "--packets", 3000, "--packet-size", 64, "--buffer-size", 10000, "--clients", 2,
                       "--verify")
    assert [(name, phase["unit"], phase["items"]) for name, phase in got.items()] == [
        (name, "packets", 6000) for name in ["write", *WALKS]]
    assert got["write"]["bytes_written"] == got["skim"]["bytes_read"] == 2 * file_size(3000, 64)
    # A 64-byte frame takes 672 bit times on Ethernet.
    assert got["write"]["line_rate_mbit"] == pytest.approx(got["write"]["items_per_second"] * 672 / 1e6, rel=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("packets, packet_size", [(9001, 61), (40, 20001)])
def test_capinfos_agrees_with_every_method(tmp_path, method, packets, packet_size):
    got = phases(tmp_path, "capture", "--packets", packets, "--packet-size", packet_size, "--io", method,
                 "--buffer-size", "8K", "--verify", "--keep")
    assert [phase["items"] for phase in got.values()] == [packets] * 4
    path, = tmp_path.rglob("*.pcapng")
    assert path.stat().st_size == file_size(packets, packet_size) == got["contents"]["bytes_read"]
    assert capinfos(path) == (packets, packets * packet_size, True)


def test_tshark_finds_nothing_wrong(tmp_path):
    outcome = tool("tshark", "-r", make_trace(tmp_path), "-T", "fields", "-e", "frame.len", "-e", "_ws.expert")
    assert outcome.returncode == 0 and outcome.stdout.split() == ["64"] * 100, outcome


@pytest.mark.parametrize("method", ["native", "mmap", "direct"])
def test_a_capture_that_runs_out_of_time_ends_with_a_whole_packet(tmp_path, method):
    got = phases(tmp_path, "capture", "--size", "200M", "--io", method, "--rate", 10, "--time", "1s", "--keep",
                 "--phases", "write,skim", "--verify")
    packets = got["write"]["items"]
    path, = tmp_path.rglob("*.pcapng")
    assert 0 < packets < 100_000 and capinfos(path) == (packets, packets * 1518, True)


@on(["directory", "tcp"])
def test_seeking_with_a_small_buffer_leaves_the_packets_unread(place):
    seek = place.phases("capture", "--packets", 100, "--buffer-size", 128, "--phases", "seek")["seek"]
    assert seek["items"] == 100 and moved(seek) == (100 * 128 + 4, 0)


def test_stdio_pays_a_system_call_for_each_short_seek(tmp_path):
    need("strace")
    log = tmp_path / "calls"
    trial(tmp_path, "capture", "--packets", 500, "--packet-size", 64, "--io", "stdio", "--phases", "seek",
          prefix=["strace", "-f", "-e", "trace=lseek", "-o", log], env={"LSAN_OPTIONS": "detect_leaks=0"})
    assert len(re.findall(r"lseek\(", log.read_text())) >= 500


def test_a_method_that_a_target_lacks_is_refused_before_any_trial(tmp_path):
    outcome = sharebench("run", tmp_path, "null:", "--workload", "capture", "--io", "native,mmap", "--keep")
    assert outcome.returncode == 2 and "--io mmap needs a directory" in outcome.stderr, outcome
    assert not list(tmp_path.iterdir())


@on(STORING)
def test_a_users_trace_is_walked_and_nothing_is_changed(place, tmp_path):
    data = make_trace(place.data).read_bytes()
    before = place.data.stat().st_mtime_ns
    got = place.phases("capture", "--trace", "./own.pcapng")
    assert {name: phase["items"] for name, phase in got.items()} == dict.fromkeys(WALKS, 100)
    assert (place.data / "own.pcapng").read_bytes() == data and place.data.stat().st_mtime_ns == before


def test_the_public_test_files_give_their_counts_in_both_byte_orders(corpus, tmp_path):
    with open(corpus / "pcapng/expected.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    (tmp_path / "all.pcapng").write_bytes(b"".join((corpus / "pcapng" / row["file"]).read_bytes() for row in rows))
    result = measure(tmp_path, "--workload", "capture", "--trace", "all.pcapng", "--io", ",".join(METHODS),
                     "--buffer-size", "4K", "--repeat", 1)
    counts = [phase["items"] for each in result["trials"] for phase in each["phases"]]
    assert counts == [sum(int(row["packets"]) for row in rows)] * 12


@pytest.mark.parametrize("method", METHODS)
def test_a_trace_that_is_cut_short_gives_its_good_packets_and_the_offset(tmp_path, method):
    path = make_trace(tmp_path)
    path.write_bytes(path.read_bytes()[:file_size(50, 64) + 40])
    result = trial(tmp_path, "capture", "--trace", path.name, "--io", method)
    assert [phase["items"] for phase in result["phases"]] == [50] * 3
    assert any("offset 4,860" in warning for warning in result["warnings"])


@pytest.mark.parametrize("damage, words", [
    (lambda data: data[:160] + bytes(4) + data[164:], "at offset 156"),
    (gzip.compress, "not a plain pcapng file"),
    (lambda data: b"", "missing or empty"),
])
def test_a_file_that_cannot_be_walked_is_named_with_the_reason(tmp_path, damage, words):
    path = make_trace(tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    outcome = sharebench("run", tmp_path, "--workload", "capture", "--trace", path.name)
    assert outcome.returncode == 1 and words in outcome.stderr and path.name in outcome.stderr, outcome


@pytest.mark.parametrize("path", ["../own.pcapng", "/own.pcapng", "a//b", ""])
def test_a_trace_must_lie_inside_the_target(tmp_path, path):
    outcome = sharebench("run", tmp_path, "--workload", "capture", "--trace", path)
    assert outcome.returncode == 2 and "--trace" in outcome.stderr, outcome
