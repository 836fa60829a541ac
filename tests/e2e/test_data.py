# SPDX-License-Identifier: MIT
"""What the file workloads write, whether they check it, and what they say about caches."""

import lzma
import os
import time
import zlib

import pytest

import testbed
from helpers import need, need_root, wait_until
from workloads import KIB, STORING, on, phases, trial
from workloads import place_fixture  # noqa: F401


@pytest.fixture
def disk(cleanup):
    """A small ext4 file system on a loop device, since tmp_path may be of any kind."""
    need_root()
    need("mkfs.ext4")
    directory = cleanup.enter_context(testbed.scratch())
    image, mount = directory / "image", directory / "mount"
    mount.mkdir()
    testbed.call("mkfs.ext4", "-q", "-b", 4096, image, "400M")
    testbed.call("mount", "-o", "loop", image, mount)
    cleanup.callback(testbed.call, "umount", "--lazy", mount)
    mount.chmod(0o777)
    return mount


def written(directory, workload, *arguments):
    phases(directory, workload, "--clients", 2, "--keep", *arguments)
    return b"".join(path.read_bytes() for path in sorted(directory.glob("*/client*/**/*")) if path.is_file())


def duplication(data):
    return len(data) / (4 * KIB) / len({data[at:at + 4 * KIB] for at in range(0, len(data), 4 * KIB)})


WRITERS = [
    ["stream", "--size", "1M"],
    ["bonnie", "--size", "1M", "--phases", "putc,rewrite"],
    ["smallfiles", "--files", 128, "--file-size", "8K", "--phases", "create", "--flush", "off"],
]


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer[0])
def test_the_data_neither_compresses_nor_repeats_even_across_clients(tmp_path, writer):
    data = written(tmp_path, *writer)
    assert len(data) == 2048 * KIB and duplication(data) == 1
    assert len(data) / len(lzma.compress(data, preset=3)) < 1.01


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer[0])
def test_compress_and_dedup_make_data_that_shrinks_by_their_factors(tmp_path, writer):
    data = written(tmp_path, *writer, "--compress", 2, "--dedup", 2, "--verify")
    assert len(data) / len(zlib.compress(data)) == pytest.approx(2, rel=0.05) and duplication(data) == 2


def spoil(run, directory, pattern, offset):
    """Keeps one byte of a file wrong until the run ends."""
    path = wait_until(lambda: next((path for path in directory.glob(pattern) if path.stat().st_size > offset), None))
    with open(path, "r+b", buffering=0) as file:
        wrong = bytes([os.pread(file.fileno(), 1, offset)[0] ^ 0x40])
        deadline = time.monotonic() + 60
        while run.poll() is None and time.monotonic() < deadline:
            os.pwrite(file.fileno(), wrong, offset)
            time.sleep(0.01)
    outcome = run.finish()
    assert outcome.returncode == 1 and path.name in outcome.stderr, outcome
    assert f"wrong data at offset {offset:,}:" in outcome.stderr, outcome


@on(STORING)
def test_a_byte_changed_behind_verifys_back_is_caught(place, start_sharebench):
    run = start_sharebench("run", place.url, "--workload", "stream", "--size", "256K", "--block-size", "16K",
                           "--verify", "--phases", "read", "--loop", "--time", "50s", "--rate", 1000, lab=place.lab)
    spoil(run, place.data, "*/client0/stream.dat", 123_456)


@pytest.mark.parametrize("pattern, arguments", [
    ("bonnie.dat", ["bonnie", "--size", "64K", "--phases", "seek", "--seeks", "1M", "--rate", 1000]),
    ("*/f*1", ["smallfiles", "--files", 2, "--file-size", "64K", "--phases", "read", "--rate", 3]),
    ("*.pcapng", ["capture", "--size", "64K", "--phases", "skim,contents", "--io", "mmap", "--rate", 3]),
], ids=["bonnie", "smallfiles", "capture"])
def test_every_workload_verifies(memory, start_sharebench, pattern, arguments):
    run = start_sharebench("run", memory, "--verify", "--workload", *arguments)
    spoil(run, memory, f"*/client0/{pattern}", 40_001)


@pytest.mark.parametrize("arguments", [
    ["stream", "--size", "4M"],
    ["stream", "--size", "4M", "--flush", "off", "--depth", 2],
    ["stream", "--size", "4M", "--io", "mmap"],
    ["stream", "--size", "4M", "--passes", 3],
    ["smallfiles", "--files", 20, "--flush", "off"],
    ["bonnie", "--size", "1M", "--seeks", 10],
], ids=lambda arguments: " ".join(map(str, arguments)))
def test_an_ordinary_user_gets_a_cold_read_with_proof(disk, ordinary_user, arguments):
    read = phases(disk, *arguments, as_user=ordinary_user)["read"]
    assert (read["cache"], read["cache_resident_share"]) == ("cold", 0) and read["device_read_share"] >= 1


def test_warm_is_read_from_memory(disk):
    read = phases(disk, "stream", "--size", "4M", "--cache", "warm")["read"]
    assert (read["cache"], read["cache_resident_share"]) == ("warm", 1) and read["device_read_share"] < 0.1


@pytest.mark.parametrize("method", ["native", "direct"])
def test_tmpfs_is_never_called_cold(tmpfs, method):
    assert phases(tmpfs("512m"), "stream", "--size", "1M", "--io", method)["read"]["cache"] == "warm"


def test_a_read_that_no_device_served_is_not_called_cold(disk):
    """A hole is in no cache and on no disk: here, the body of one long block."""
    length = (32 * KIB * KIB).to_bytes(4, "little")
    with open(disk / "hole.pcapng", "wb") as file:
        file.write(bytes.fromhex("0a0d0d0a 1c000000 4d3c2b1a 01000000 ffffffffffffffff 1c000000 ad0b0000") + length)
        file.seek(32 * KIB * KIB - 12, os.SEEK_CUR)
        file.write(length)
    result = trial(disk, "capture", "--trace", "hole.pcapng", "--phases", "skim")
    assert result["phases"][0]["cache"] == "unverified" and any("not called cold" in w for w in result["warnings"])


@on(["smb", "nfs"])
def test_a_server_whose_cache_is_out_of_reach_is_not_called_cold(place):
    assert place.phases("stream", "--size", "1M", "--flush", "off")["read"]["cache"] == "unverified"
    assert place.phases("stream", "--size", "1M", "--cache", "warm")["read"]["cache"] == "warm"
