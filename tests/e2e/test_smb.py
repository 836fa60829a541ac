# SPDX-License-Identifier: MIT
"""The SMB client against Samba: what is negotiated, what goes over the wire, and what ends up on disk."""

import struct

import pytest

from helpers import measure, sharebench, tool, wait_until
from smb_loads import OPERATIONS, agreed, assert_refused, once_fixture, pass_of, trials  # noqa: F401
from smb_relay import CREATE, NEGOTIATE, OPLOCK_BREAK, READ, SESSION_SETUP, WRITE, command, framed, relay

DIALECTS = ["2.0.2", "2.1", "3.0", "3.0.2", "3.1.1"]
CIPHERS = ["aes-128-ccm", "aes-128-gcm", "aes-256-ccm", "aes-256-gcm"]
HOLD_A_FILE = r"""NTCreateX "\held" 0x40 0x2 1 NT_STATUS_OK
                  Mkdir "\is open" NT_STATUS_OK
                  Sleep 600000000 NT_STATUS_OK
                  Close 1 NT_STATUS_OK"""


def smbclient(lab, commands):
    outcome = tool("smbclient", "-s", "/dev/null", "-p", lab.port, "//127.0.0.1/share", "-A", lab.credentials,
                   "-c", commands)
    assert outcome.returncode == 0, outcome


def held_file(directory):
    """The server makes the file before it grants the lease, so wait for the next line."""
    return wait_until(lambda: list(directory.rglob("is open")))[0].with_name("held")


def test_by_default_each_operation_is_one_plain_round_trip(samba, once):
    trial, = trials(samba.url, *once, lab=samba)
    assert trial["phases"][0]["round_trips"] == OPERATIONS
    expected = dict(dialect="3.1.1", signing="off", cipher="off", authentication="ntlmv2", guest=False,
                    max_read_bytes=8 * 2**20, multichannel_offered=True)
    assert expected.items() <= trial["negotiated"].items()


def test_multichannel_is_mentioned_where_it_is_offered_and_is_no_warning(samba, once):
    for dialect, mentions in (("3.1.1", 1), ("2.1", 0)):
        page = sharebench("run", samba.url, *once, "--dialect", dialect, lab=samba).stdout
        assert page.count("multichannel") == page.split("\n\n")[0].count("multichannel") == mentions, page


def test_every_dialect_works_plain_and_signed(samba, once):
    found = trials(samba.url, *once, "--dialect", ",".join(DIALECTS), "--sign", "off,on", lab=samba)
    assert {(trial["negotiated"]["dialect"], trial["negotiated"]["signing"]) for trial in found} == {
        *zip(DIALECTS, ["hmac", "hmac", "cmac", "cmac", "gmac"]), *((dialect, "off") for dialect in DIALECTS)}


def test_every_algorithm_works(samba, once):
    assert agreed("signing", samba.url, *once, "--sign", "cmac,hmac", lab=samba) == ["cmac", "hmac"]
    assert agreed("cipher", samba.url, *once, "--encrypt", ",".join(CIPHERS), lab=samba) == CIPHERS
    assert agreed("cipher", samba.url, *once, "--encrypt", "on", "--dialect", "3.0", lab=samba) == ["aes-128-ccm"]


def test_an_old_server_that_requires_signing(start_samba, once):
    lab = start_samba(sign="required", max_protocol="SMB2_10")
    trial, = trials(lab.url, *once, lab=lab)
    assert (trial["negotiated"]["dialect"], trial["negotiated"]["signing"]) == ("2.1", "hmac")
    assert_refused(["requires signing"], lab.url, *once, "--sign", "off", lab=lab)
    assert_refused(["does not sign with gmac"], lab.url, *once, "--sign", "gmac", lab=lab)
    assert_refused(["offers no encryption"], lab.url, *once, "--encrypt", "on", lab=lab)
    assert_refused(["does not accept SMB 3.1.1"], lab.url, *once, "--dialect", "3.1.1", lab=lab)


@pytest.mark.parametrize("demand", [dict(encrypt="required"), dict(share_option="server smb encrypt = required")],
                         ids=["server", "share"])
def test_a_server_that_requires_encryption(start_samba, once, demand):
    lab = start_samba("server smb3 encryption algorithms = AES-128-CCM", **demand)
    assert agreed("cipher", lab.url, *once, lab=lab) == ["aes-128-ccm"]
    outcome = assert_refused(["encryption", "--encrypt off"], lab.url, *once, "--encrypt", "off,on", "--repeat", 2,
                             "--json", "-", lab=lab)
    assert sum(trial["valid"] for trial in outcome.json()["trials"]) == 2
    assert_refused(["does not encrypt with aes-256-gcm"], lab.url, *once, "--encrypt", "aes-256-gcm", lab=lab)


@pytest.mark.parametrize("options", ["dialect=2.1&encrypt=on", "dialect=3.0&sign=gmac", "dialect=2.0.2&leases",
                                     "dialect=3.0.2&encrypt=aes-128-gcm"])
def test_what_a_dialect_cannot_do_is_a_usage_error(closed_port, options):
    assert_refused(["use --dialect"], f"smb://127.0.0.1:{closed_port}/share?{options}", status=2)


@pytest.mark.parametrize("limit", ["smb2 max credits = 2", "smb2 max write = 65536"])
def test_a_stingy_server_gets_smaller_requests(start_samba, once, limit):
    lab = start_samba(limit)
    assert trials(lab.url, *once, lab=lab)[0]["phases"][0]["round_trips"] > OPERATIONS
    measure(lab.url, "--workload", "stream", "--size", "4M", "--depth", 4, "--verify", lab=lab)


@pytest.mark.parametrize("options", ["sign=off", "sign=on", "encrypt=on"])
def test_what_we_write_reads_back_equal_through_smbclient(samba, tmp_path, options):
    home = samba.data / f"equal-{options}"
    home.mkdir()
    stream = ["--workload", "stream", "--size", "10M", "--block-size", "10M", "--verify", "--keep"]
    measure(f"{samba.url}/{home.name}?{options}", *stream, lab=samba)
    measure(tmp_path, *stream)
    (remote,), (local,) = home.rglob("stream.dat"), tmp_path.rglob("stream.dat")
    smbclient(samba, f'get "{remote.relative_to(samba.data)}" {tmp_path}/copy')
    assert (tmp_path / "copy").read_bytes() == local.read_bytes()


def test_depth_keeps_several_large_requests_in_flight(samba):
    with relay(samba) as between:
        measure(between.url, "--workload", "stream", "--size", "16M", "--depth", 4, lab=samba)
    for wanted in (READ, WRITE):
        assert [struct.unpack_from("<H", request, 6)[0] for request in between.requests(wanted)
                if struct.unpack_from("<I", request, 68)[0] > 65536] == [16] * 16
    in_flight, most = 0, 0
    for is_request, message in max(between.connections, key=len):
        if command(message) == READ and message[8:12] != struct.pack("<I", 0x103):
            in_flight += 1 if is_request else -1
            most = max(most, in_flight)
    assert 1 < most <= 4


def test_a_large_directory_is_listed_to_its_end(samba, tmp_path):
    names = [f"\\d\\{number:0100}" for number in range(500)]
    load = ['Mkdir "\\d" NT_STATUS_OK',
            *(f'NTCreateX "{name}" 0x40 0x2 1 NT_STATUS_OK\nClose 1 NT_STATUS_OK' for name in names),
            'FIND_FIRST "\\d\\*" 260 1366 502 NT_STATUS_OK', 'FIND_FIRST "\\d\\*" 260 7 7 NT_STATUS_OK',
            'Deltree "\\d" NT_STATUS_OK', 'QUERY_PATH_INFORMATION "\\d" 1004 NT_STATUS_OBJECT_NAME_NOT_FOUND']
    result = measure(samba.url, *pass_of(tmp_path, "\n".join(load)), lab=samba)
    assert result["trials"][0]["phases"][0]["ops"] == 1005


def test_sync_opens_files_write_through(samba, once):
    with relay(samba) as between:
        trials(between.url, *once, "--sync", lab=samba)
    opens = [request for request in between.requests(CREATE)
             if "😀".encode("utf-16le") in request and request[100] == 2]
    assert [struct.unpack_from("<I", request, 104)[0] & 2 for request in opens] == [2]


@pytest.mark.parametrize("dialect", ["2.1", "3.1.1"])
def test_a_lease_is_given_up_when_another_client_wants_the_file(samba, start_sharebench, tmp_path, dialect):
    home = samba.data / f"lease-{dialect}"
    home.mkdir()
    with relay(samba) as between:
        start_sharebench("run", f"{between.url}/{home.name}?leases&sign=on&dialect={dialect}",
                         *pass_of(tmp_path, HOLD_A_FILE), lab=samba)
        held = held_file(home)
        smbclient(samba, f'get "{held.relative_to(samba.data)}" {tmp_path}/copy')
        answer, = between.requests(OPLOCK_BREAK)
    assert struct.unpack_from("<I", answer, 88)[0] == 3  # it keeps read and handle caching


def test_a_leased_file_can_be_renamed_and_its_name_used_again(samba, tmp_path):
    load = r"""NTCreateX "\a" 0x40 0x2 1 NT_STATUS_OK
               NTCreateX "\a" 0x40 0x1 2 NT_STATUS_OK
               Rename "\a" "\b" NT_STATUS_OK
               NTCreateX "\a" 0x40 0x2 3 NT_STATUS_OK"""
    assert measure(samba.url, *pass_of(tmp_path, load), "--leases", lab=samba)["trials"][0]["negotiated"]["leases"]


@pytest.mark.parametrize("leads_to", ["theirs", "."])
def test_cleaning_up_does_not_follow_a_symlink(start_samba, start_sharebench, tmp_path, leads_to):
    lab = start_samba()
    (lab.data / "theirs").mkdir()
    (lab.data / "theirs/thesis").write_text("years of work")
    run = start_sharebench("run", lab.url, *pass_of(tmp_path, HOLD_A_FILE), lab=lab)
    held = held_file(lab.data)
    (held.parent / "link").symlink_to(lab.data / leads_to)
    run.terminate()
    outcome = run.finish()
    assert (lab.data / "theirs/thesis").exists() and not held.exists()
    assert "symlink" in outcome.stdout + outcome.stderr, outcome


def test_tshark_finds_nothing_malformed(samba, once, tmp_path):
    with relay(samba) as between:
        trials(between.url, *once, "--dialect", "2.1,3.0,3.1.1", "--leases", "--sign", "on", lab=samba)
        trials(between.url, *once, "--dialect", "2.0.2", lab=samba)
        trials(between.url, *once, "--encrypt", "on", lab=samba)
        assert_refused(["it offers"], between.url + "x", *once, lab=samba)
    between.save(tmp_path / "smb.pcap")
    # tshark has no key, yet finds a second header in about one encrypted message of 10,000, and reads on in the noise.
    requests = "tcp.dstport == 445 && !(smb2.header.transform.nonce && count(smb2.protocol_id) > 1)"
    outcome = tool("tshark", "-r", tmp_path / "smb.pcap", "-Y", requests, "-T", "fields",
                   "-e", "smb2.cmd", "-e", "srvsvc.opnum", "-e", "_ws.malformed", "-e", "_ws.expert.message")
    rows = [line.split("\t") for line in outcome.stdout.splitlines()]
    assert {int(code) for row in rows for code in row[0].split(",") if code} >= {*range(12), 14, 16, 17}
    assert "15" in {row[1] for row in rows}
    assert [row for row in rows if row[2] or "alformed" in row[3]] == []


def flip(wanted, at, bit=1):
    """Spoils one bit in replies to a command; None stands for encrypted ones."""
    def change(message):
        if command(message) == wanted and (wanted is None or message[8:12] == bytes(4)):
            message[at] ^= bit
        return framed(message)
    return change


@pytest.mark.parametrize("options, change, words", [
    *((f"sign={name}", flip(READ, -1), "wrong signature") for name in ("hmac", "cmac", "gmac")),
    ("sign=on", flip(READ, 16, 8), "is not signed"),
    ("encrypt=on", flip(None, -1), "cannot be decrypted"),
    ("dialect=3.1.1", flip(NEGOTIATE, 72), "the server's signature on the login"),
    ("dialect=3.0", flip(NEGOTIATE, 72), "does not confirm what was negotiated"),
    ("dialect=2.1", flip(SESSION_SETUP, -5), "the server's signature on the login"),
    ("sign=off", flip(READ, 71, 0x40), "malformed"),
    ("sign=off", flip(WRITE, 30), "a request that was not made"),
    ("sign=off", lambda message: b"HTTP/1.1 400 Bad Request\r\n\r\n", "no SMB2 server"),
])
def test_a_spoiled_reply_ends_the_run(samba, once, options, change, words):
    with relay(samba, change) as between:
        assert_refused([words], f"{between.url}?{options}", *once, lab=samba)
