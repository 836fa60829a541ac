# SPDX-License-Identifier: MIT
"""Conditions and host samples in a result, checked against other tools on devices that the tests make."""

import os
import re
import secrets
from pathlib import Path

import pytest

from helpers import measure, missing, need, need_root
from loads import CLEAN, first_phase
from testbed import ROOT, call, scratch


@pytest.fixture
def load(ordinary_user):
    path = ordinary_user.home / "load.txt"
    path.write_text('NTCreateX "\\a" 0x40 0x5 1 NT_STATUS_OK\n'
                    'WriteX 1 0 65536 65536 NT_STATUS_OK\n'
                    'Flush 1 NT_STATUS_OK\n'
                    'Close 1 NT_STATUS_OK\n'
                    'Sleep 30000 NT_STATUS_OK\n')
    return path


def briefly(target, load, **options):
    """It lasts 0.3 s or more, which is enough for the counters of CPU time."""
    result = measure(target, "--workload", load, "--passes", 10, **options)
    return result, result["trials"][0]["phases"][0]


def by_name(devices, name):
    return next(device for device in devices if device["name"] == name)


def test_the_host_is_described_without_root_and_every_key_is_documented(load, ordinary_user):
    result, phase = briefly(ordinary_user.home, load, as_user=ordinary_user)
    host, target, sample = result["hosts"][0], result["targets"][0], phase["cpu"]["host"]
    assert host["conditions"]["kernel.release"] == os.uname().release
    assert host["conditions"]["cpu.count"] == len(sample["cores"]) == os.cpu_count()
    assert host["conditions"]["memory.total_bytes"] == os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    assert target["conditions"]["fs.type"] == call("findmnt", "-no", "FSTYPE", "-T", ordinary_user.home).split()[-1]
    manual = (ROOT / "docs/conditions.md").read_text()
    assert [key for key in [*host["conditions"], *target["conditions"], *sample] if f"`{key}`" not in manual] == []


def test_a_disk_is_found_under_its_file_system_and_its_traffic_is_counted(load, cleanup, tmp_path):
    need_root()
    need("mkfs.ext4")
    mount = cleanup.enter_context(scratch())
    call("mkfs.ext4", "-q", "-b", "2048", tmp_path / "image", "32m")
    call("mount", "-o", "loop,noatime", tmp_path / "image", mount)
    cleanup.callback(call, "umount", "--lazy", mount)
    name = Path(call("findmnt", "-no", "SOURCE", mount).strip()).name
    result, phase = briefly(mount, load)
    conditions = result["targets"][0]["conditions"]
    assert [conditions[key] for key in ("fs.type", "fs.block_size", "disk.name", "disk.model")] == \
        ["ext4", 2048, name, "loop"]
    assert "noatime" in conditions["fs.options"].split(",")
    disk = by_name(phase["cpu"]["host"]["disks"], name)
    assert disk["bytes_written"] >= phase["bytes_written"] == 10 * 65536 and disk["flushes"] > 0


def test_the_card_on_the_route_is_described_and_its_traffic_is_counted(load, namespace_pair, start_serve):
    need("ethtool")
    server, client = namespace_pair("100mbit")
    call(*client.prefix, "ip", "link", "set", client.device, "mtu", "1400")
    call(*client.prefix, "ethtool", "-K", client.device, "tso", "off", "gro", "on")
    speed = re.search(r"Speed: (\d+)", call(*client.prefix, "ethtool", client.device))[1]
    result, phase = briefly(start_serve(namespace=server).url, load, lab=client)
    conditions = result["targets"][0]["conditions"]
    assert [conditions[f"nic.{key}"] for key in ("name", "loopback", "mtu", "speed_mbit", "driver", "coalescing")] == \
        [client.device, False, 1400, int(speed), "veth", None]
    assert {"tso", "gro"} & set(conditions["nic.offloads"].split()) == {"gro"}
    sample = phase["cpu"]["host"]
    assert 10 * 65536 == phase["bytes_written"] < by_name(sample["network"], client.device)["bytes_sent"]
    assert sample["tcp"]["segments_sent"] > 0


def test_the_hosts_own_address_counts_as_loopback(load, namespace_pair, start_serve):
    server, _ = namespace_pair()
    result, _ = briefly(start_serve(namespace=server).url, load, lab=server)
    assert result["targets"][0]["conditions"]["nic.loopback"] is True


def test_a_cpu_quota_and_its_throttling_are_recorded(cleanup):
    need_root()
    top = Path("/sys/fs/cgroup")
    if (top / "cpu/cpu.cfs_quota_us").exists():
        top, setting = top / "cpu", "cpu.cfs_quota_us"
    elif (control := top / "cgroup.subtree_control").exists() and "cpu" in control.read_text().split():
        setting = "cpu.max"
    else:
        missing("the cpu controller of cgroups")
    group = top / f"sharebench-{secrets.token_hex(4)}"
    group.mkdir()
    cleanup.callback(group.rmdir)
    (group / setting).write_text("10000")
    result = measure("null:", "-w", CLEAN, "--time", 1, "--warmup", 0,
                     prefix=["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', group])
    assert result["hosts"][0]["conditions"]["cpu.quota_cores"] == 0.1
    quota = first_phase(result)["cpu"]["host"]["quota"]
    assert (quota["cgroup"], quota["cores"]) == (f"/{group.name}", 0.1) and quota["throttled_periods"] > 0
