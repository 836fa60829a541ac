# SPDX-License-Identifier: MIT
"""Imported loads replay on a directory, Samba and nfs-ganesha: from public captures, from real clients, from our
own replays, and from traffic that contradicts itself."""

import csv
import os
import random
import shutil
import socket
import struct
from collections import Counter
from contextlib import contextmanager

import pytest

import testbed
from helpers import measure, need, need_root, sharebench, tool
from import_traffic import Nfs, Smb, pcap_header, pcap_record, write_pcap

SO_RCVBUFFORCE, SOL_PACKET, PACKET_STATISTICS, PACKET_IGNORE_OUTGOING, ETH_P_ALL = 33, 263, 6, 23, 3


@contextmanager
def recording(namespace, path):
    """Captures a namespace's loopback. The kernel holds the packets until the end, so there is no race."""
    with namespace.entered(), socket.socket(socket.AF_PACKET, socket.SOCK_RAW) as tap:
        tap.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 256 << 20)
        tap.setsockopt(SOL_PACKET, PACKET_IGNORE_OUTGOING, 1)
        tap.bind(("lo", ETH_P_ALL))
        yield
        count, dropped = struct.unpack("II", tap.getsockopt(SOL_PACKET, PACKET_STATISTICS, 8))
        assert not dropped
        path.write_bytes(pcap_header() + b"".join(pcap_record(i, tap.recv(1 << 17)) for i in range(count)))


def convert(capture, *arguments):
    load = capture.with_suffix(".txt")
    outcome = sharebench("import", capture, "-o", load, "--json", "-", *arguments)
    assert outcome.returncode == 0, outcome
    return load, outcome.json()


def found(summary):
    parts = [summary, *summary["left_out"].values()]
    return sum(part["bytes_read"] for part in parts), sum(part["bytes_written"] for part in parts)


def verbs(counted):
    return {verb: entry["count"] for verb, entry in counted["operations"].items()}


@pytest.fixture(scope="module")
def targets():
    """Each with its lab. They keep their files in memory, because an NFS server flushes all the time."""
    need_root()
    need("smbd", "ganesha.nfsd", "rpcbind")
    with testbed.tmpfs("4g") as data, testbed.namespace() as network, testbed.samba(data=data) as samba, \
            testbed.ganesha(namespace=network, data=data) as ganesha:
        yield {data: None, samba.url: samba, **{f"{ganesha.url}?nfs-version={v}": ganesha for v in ("3", "4.1")}}


@pytest.fixture
def replays_everywhere(targets):
    """Imports a capture, replays it twice over on each kind of target, and gives the summary."""
    def check(capture, *arguments):
        load, summary = convert(capture, *arguments)
        parts = [summary, summary["added"], summary["setup"]]
        for target, lab in targets.items():
            phase = measure(target, "--workload", load, "--passes", 2, "--speed", 0, lab=lab)["trials"][0]["phases"][0]
            assert phase["unexpected"] == 0
            for key in ("ops", "bytes_read", "bytes_written"):
                assert phase[key] == 2 * sum(part[key] for part in parts), (target, key)
        return summary
    return check


@pytest.mark.parametrize("row", range(6))
def test_public_captures_agree_with_tshark_and_replay(corpus, tmp_path, replays_everywhere, row):
    expected = list(csv.DictReader((corpus / "captures/expected.tsv").read_text().splitlines(), delimiter="\t"))[row]
    (tmp_path / "capture").symlink_to(corpus / "captures" / expected["file"])
    summary = replays_everywhere(tmp_path / "capture")
    assert found(summary) == (int(expected["bytes_read"]), int(expected["bytes_written"]))
    assert summary["requests"] == {kind: int(expected[kind]) for kind in ("opens", "reads", "writes", "closes")}
    assert summary["capture"]["packets"] == int(expected["packets"])


@pytest.fixture
def private_samba(start_samba, namespace):
    return start_samba(namespace=namespace, min_protocol="NT1")


def samba_client(program, lab, *arguments):
    settings = lab.directory / "client.conf"
    settings.write_text("[global]\nclient min protocol = NT1\n")
    return tool(program, "-s", settings, "-p", lab.port, "-A", lab.credentials,
                f"//127.0.0.1/{lab.url.rpartition('/')[2]}", *arguments, lab=lab, cwd=lab.directory)


def test_smbclient(private_samba, tmp_path, replays_everywhere):
    lab, capture = private_samba, tmp_path / "a.pcap"
    (lab.data / "old").write_bytes(os.urandom(300_000))
    with recording(lab.namespace, capture):
        samba_client("smbclient", lab, "-c", "get old; mkdir d; mkdir d; put old d/Büro; rmdir d; ls d/*; get none; "
                     "rename d/BÜRO d/b; allinfo d/b; get d/b b; del d/*; rmdir d")
    summary = replays_everywhere(capture)
    assert found(summary) == (600_000, 300_000) and summary["added"]["ops"] == 0
    failures = {line.split()[-1] for line in capture.with_suffix(".txt").read_text().splitlines()}
    assert {"NT_STATUS_OBJECT_NAME_COLLISION", "NT_STATUS_DIRECTORY_NOT_EMPTY",
            "NT_STATUS_OBJECT_NAME_NOT_FOUND"} <= failures


@pytest.mark.parametrize("option, cause", [("--client-protection=encrypt", "encrypted"), ("-mNT1", "SMB1")])
def test_smbclient_that_cannot_be_read(private_samba, tmp_path, option, cause):
    with recording(private_samba.namespace, tmp_path / "a.pcap"):
        assert samba_client("smbclient", private_samba, option, "-c", "mkdir d; ls").returncode == 0
    outcome = sharebench("import", tmp_path / "a.pcap", "-o", tmp_path / "a.txt")
    assert outcome.returncode == 2 and cause in outcome.stderr and not (tmp_path / "a.txt").exists()


@pytest.mark.skipif(not shutil.which("smbtorture"), reason="needs smbtorture, from samba-testsuite")
def test_smbtorture(private_samba, tmp_path, replays_everywhere):
    with recording(private_samba.namespace, tmp_path / "a.pcap"):
        samba_client("smbtorture", private_samba, "smb2.compound.related1", "smb2.compound.create-write-close",
                     "smb2.read.eof", "smb2.rw.rw1", "smb2.lock.stacking", "smb2.lock.rw-exclusive", "smb2.dir.find",
                     "smb2.rename.simple", "smb2.rename.msword", "smb2.create.mkdir-dup", "smb2.streams.io",
                     "smb2.delete-on-close-perms.CREATE", "--num-ops=10", "--seed=1")
    summary = replays_everywhere(tmp_path / "a.pcap")
    assert {"LockX", "Rename", "FIND_FIRST", "ReadX", "Unlink"} <= set(verbs(summary))
    assert not any(summary["losses"].values())


@pytest.mark.parametrize("version, size", [(3, 1_500_000), (4, 3000)])
def test_nfs_cp(start_ganesha, tmp_path, replays_everywhere, version, size):
    lab = start_ganesha()
    (lab.data / "old").write_bytes(os.urandom(size))
    url = f"nfs://127.0.0.1/export/%s?version={version}&nfsport={lab.port}&mountport={lab.mount_port}"
    with recording(lab.namespace, tmp_path / "a.pcap"):
        for ends in ((url % "old", tmp_path / "copy"), (tmp_path / "copy", url % "new")):
            assert (outcome := tool("nfs-cp", *ends, lab=lab)).returncode == 0, outcome
    assert found(replays_everywhere(tmp_path / "a.pcap")) == (size, size)
    assert "\\export\\old" in (tmp_path / "a.txt").read_text()


@pytest.fixture
def office_work(client_txt, tmp_path):
    """A stretch of client.txt with every verb, made small: no read or write passes 4 KiB."""
    lines, unclosed = [], 0
    for line in client_txt.read_text().splitlines()[1:]:
        words = line.split()
        if words[0] in ("ReadX", "WriteX"):
            line = f"{words[0]} {words[1]} 0 {min(int(words[3]), 4096)} * NT_STATUS_OK"
        lines.append(line)
        unclosed += {"NTCreateX": words[-1] == "NT_STATUS_OK", "Close": -1}.get(words[0], 0)
        if len(lines) > 4000 and not unclosed:
            break
    (tmp_path / "office.txt").write_text("\n".join(lines) + "\n")
    return tmp_path / "office.txt"


def work_of_the_client(load):
    """The verbs and bytes of an imported replay, without what the run did to its own work directory."""
    counts, handles = Counter(), {}
    for line in load.read_text().partition("# setup-end\n")[2].splitlines():
        _, verb, first, *rest = line.split()
        ours = first.count("\\clients") == 2 if first.startswith('"') else handles.get(first)
        if verb == "NTCreateX":
            handles[rest[-2]] = ours
        if ours:
            counts[verb] += 1
            if verb in ("ReadX", "WriteX"):
                counts["read" if verb == "ReadX" else "written"] += int(rest[-2])
    return counts


@pytest.mark.parametrize("protocol", ["smb", "4.1", "4.2", "3"])
def test_our_own_replay_comes_back(request, start_ganesha, office_work, tmp_path, protocol):
    lab = request.getfixturevalue("private_samba") if protocol == "smb" else start_ganesha()
    url = lab.url + ("" if protocol == "smb" else f"?nfs-version={protocol}")
    with recording(lab.namespace, tmp_path / "a.pcap"):
        phase = measure(url, "--workload", office_work, "--passes", 1, "--keep", lab=lab)["trials"][0]["phases"][0]
    load, summary = convert(tmp_path / "a.pcap")
    ran, came_back = verbs(phase), work_of_the_client(load)
    assert summary["bytes_read"] == came_back.pop("read") == phase["bytes_read"]
    assert came_back.pop("written") == phase["bytes_written"]
    assert verbs(summary)["QUERY_FS_INFORMATION"] >= ran.pop("QUERY_FS_INFORMATION")  # the run watches the space too
    # NFS makes a directory without opening it, and looks up those on a path. Version 3 has no opens at all.
    blurred = {"smb": set(), "3": {"NTCreateX", "Close", "Mkdir", "QUERY_PATH_INFORMATION", "Flush"}}.get(
        protocol, {"NTCreateX", "Close", "Mkdir", "QUERY_PATH_INFORMATION"})
    assert {verb: came_back[verb] for verb in ran if verb not in blurred} == \
           {verb: ran[verb] for verb in ran if verb not in blurred}
    if protocol.startswith("4"):
        directories = came_back["Mkdir"] - ran["Mkdir"]
        assert came_back["NTCreateX"] + directories == ran["NTCreateX"]
        assert came_back["Close"] + directories == ran["Close"]
        assert 0 <= came_back["QUERY_PATH_INFORMATION"] - ran["QUERY_PATH_INFORMATION"] <= 2 * directories


NAMES = ["a", "A", "b.txt", "B.TXT", "é", "É", "ǆ", "Ǆ", "dir", "Dir", "x.", "con", "a*b", "q\"", "client1", "client0",
         "n" * 250, "n" * 251, " ", "~$x.tmp", "\U0001f600", "b.txtx"]
PATTERNS = ["*", "*.txt", "<.TXT", "*.*", "?", "b*", "a", "É", "none*", ">>>", "*\"*", "*.", ".*", "x.", "b.t?t", ".."]


def random_smb(chance, smb):
    path = "\\".join(chance.choices(NAMES, k=chance.choice([1, 1, 2, 3])))
    handle, offset, size = chance.randrange(12), chance.randrange(9000), chance.randrange(1, 3000)
    status = chance.choice([0xC0000034, 0xC000003A, 0xC0000035, 0xC00000BA, 0xC0000103, 0xC0000043])
    manner = dict(disposition=chance.randrange(6), access=chance.choice([3, 0x80]),
                  options=chance.choice([0, 0, 1, 0x40, 0x1000]))
    chance.choice([
        *[lambda: smb.create(path, handle, created=chance.random() < 0.3, size=size, directory=chance.random() < 0.3,
                             **manner)] * 3,
        lambda: smb.create(path, handle, status=status, **manner),
        lambda: smb.close(handle),
        lambda: smb.read(handle, offset, size, chance.choice([0, size // 2, size])),
        lambda: smb.write(handle, offset, bytes(size)),
        lambda: smb.lock(handle, offset // 3000 * 3000, chance.choice([3000, 2**64 - 1]), chance.choice([1, 2, 4])),
        lambda: smb.find(handle, chance.choice(PATTERNS), chance.choices(NAMES, k=chance.randrange(4))),
        lambda: smb.query(handle),
        lambda: smb.rename(handle, path),
        lambda: smb.set_info(handle, 4, bytes(40)),
        lambda: smb.set_info(handle, 13, b"\1", chance.choice([0, 0xC0000101])),
        lambda: smb.set_info(handle, 20, struct.pack("<Q", chance.choice([0, size]))),
    ])()


def random_nfs(chance, nfs):
    parent, other, file = (b"%d" % chance.randrange(limit) for limit in (6, 6, 20))
    name, new_name = (chance.choice([name.encode() for name in NAMES] + [b"\xff", b"..", b"a/b"]) for _ in "12")
    offset, size, directory = chance.randrange(9000), chance.randrange(1, 3000), int(file) < 6
    chance.choice([
        lambda: nfs.lookup(parent, name, file, size, directory, status=chance.choice([0, 0, 2])),
        lambda: nfs.create(parent, name, file, directory, chance.random() < 0.5, status=chance.choice([0, 0, 17, 13])),
        lambda: nfs.remove(parent, name, directory, status=chance.choice([0, 0, 2, 66])),
        lambda: nfs.rename(parent, name, other, new_name, status=chance.choice([0, 0, 2])),
        lambda: nfs.getattr(file, size, directory),
        lambda: nfs.resize(file, chance.choice([0, size])),
        lambda: nfs.read(file, offset, size, chance.choice([0, size // 2, size])),
        lambda: nfs.write(file, offset, bytes(size)),
        lambda: nfs.readdir(parent, [name, new_name]),
    ])()


@pytest.mark.parametrize("seed", range(int(os.environ.get("IMPORT_SEEDS", 3))))
def test_traffic_that_contradicts_itself_still_replays(tmp_path, replays_everywhere, seed):
    chance, packets = random.Random(seed), []
    smb, nfs = Smb(packets).connect(), Nfs(packets, port=700)
    for _ in range(400):
        random_smb(chance, smb)
        random_nfs(chance, nfs)
    summary = replays_everywhere(write_pcap(tmp_path / "a.pcap", packets), *["--anonymize"] * (seed % 3 == 2))
    client, = summary["clients"]
    assert found(summary) == (client["bytes_read"], client["bytes_written"]) and summary["ops"] > 400


def test_more_open_files_than_a_load_may_have(tmp_path, replays_everywhere):
    smb = Smb([]).connect()
    for handle in range(250):
        smb.create(f"f{handle}", handle, disposition=2, created=True)
        smb.lock(handle, 0, 10, 2)
    for handle in range(250):
        smb.write(handle, 0, b"x")
    assert found(replays_everywhere(write_pcap(tmp_path / "a.pcap", smb.packets))) == (0, 250)
    assert sharebench("inspect", tmp_path / "a.txt", "--json", "-").json()["handles"] <= 200
