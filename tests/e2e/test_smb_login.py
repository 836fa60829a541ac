# SPDX-License-Identifier: MIT
"""Getting into an SMB share, and being told why not."""

import getpass
import os
import pty
import signal
import termios
from urllib.parse import quote

import pytest

import smb_kdc
import testbed
from helpers import need, sharebench
from smb_loads import agreed, assert_refused, once_fixture, trials  # noqa: F401
from smb_relay import SESSION_SETUP, framed, relay


@pytest.fixture(scope="module", name="lab")
def lab_fixture():
    """It takes guests, and has a read-only share, a DFS root and enough others to need several RPC fragments."""
    need("smbd")
    with testbed.scratch() as data:
        (data / "link").symlink_to("msdfs:elsewhere\\projects")
        shares = ["[archive]", f"path = {data}", "read only = yes", "[hidden$]", f"path = {data}", "browseable = no",
                  "[dfs]", f"path = {data}", "msdfs root = yes"]
        for number in range(20):
            shares += [f"[s{number}]", f"path = {data}", "comment = " + "long " * 50]
        with testbed.samba(*shares, data=data, guest=True) as lab:
            yield lab


def address(lab, user="", path="share"):
    return f"smb://{user}{'@' if user else ''}127.0.0.1:{lab.port}/{path}"


def test_a_password_from_a_url_or_a_file_works_and_reaches_no_output(lab, once, tmp_path):
    windows_file = tmp_path / "login.txt"
    windows_file.write_text(f"username = WORKGROUP\\{lab.user}\r\npassword = {lab.password}\r\n", encoding="utf-16")
    for how in ([address(lab, f"{lab.user}:{quote(lab.password)}")], [address(lab), "--credentials", windows_file]):
        outcome = sharebench("run", *how, *once, "--json", "-")
        assert outcome.returncode == 0, outcome
        assert not outcome.json()["trials"][0]["negotiated"]["guest"]
        assert lab.password not in outcome.stdout + outcome.stderr


def test_a_missing_or_doubtful_password_is_a_usage_error(lab):
    assert_refused(["SHAREBENCH_PASSWORD", "--credentials"], lab.url, status=2)
    assert_refused(["is for another"], address(lab, "ann"), "--credentials", lab.credentials, status=2)
    assert_refused(["absent"], lab.url, "--credentials", lab.data / "absent", status=2)


@pytest.mark.parametrize("interrupted", [False, True])
def test_the_prompt_hides_the_password_and_restores_the_terminal(lab, once, start_sharebench, cleanup, interrupted):
    keyboard, terminal = pty.openpty()
    cleanup.callback(os.close, keyboard)
    cleanup.callback(os.close, terminal)
    run = start_sharebench("run", lab.url, *once, stdin=terminal, prefix=["env", "--ignore-signal=INT"])
    prompt = f"Password for {lab.user}"
    seen = ""
    while prompt not in seen:
        seen += (more := os.read(run.stderr.fileno(), 1000).decode())
        assert more, seen
    assert not termios.tcgetattr(terminal)[3] & termios.ECHO
    os.write(keyboard, b"\x03" if interrupted else lab.password.encode() + b"\n")
    outcome = run.finish()
    assert outcome.returncode in ((-signal.SIGINT, 128 + signal.SIGINT) if interrupted else (0,)), outcome
    assert termios.tcgetattr(terminal)[3] & termios.ECHO


def test_a_wrong_password_is_tried_once(lab, once):
    with relay(lab) as between:
        outcome = assert_refused(["wrong password"], between.url, *once, "--clients", "2,3",
                                 env={"SHAREBENCH_PASSWORD": "hunter2"})
    assert len(between.requests(SESSION_SETUP)) == 2
    assert "hunter2" not in outcome.stdout + outcome.stderr


def test_a_password_that_the_server_hangs_up_on_is_tried_once(lab, once):
    def hang_up(message):
        if message[8:12] == (0xC000006D).to_bytes(4, "little"):  # STATUS_LOGON_FAILURE
            raise ConnectionError
        return framed(message)

    with relay(lab, hang_up) as between:
        assert_refused(["may have been refused"], between.url, *once, "--dialect", "2.1,3.0,3.1.1",
                       env={"SHAREBENCH_PASSWORD": "hunter2"})
    assert len(between.requests(SESSION_SETUP)) == 2


@pytest.mark.parametrize("user, authentication", [("", "anonymous"), ("guest", "ntlmv2")])
def test_a_guest_needs_no_password(lab, once, user, authentication):
    trial, = trials(address(lab, user, "guest"), *once)
    assert (trial["negotiated"]["guest"], trial["negotiated"]["authentication"]) == (True, authentication)


def test_a_guest_is_never_measured_in_place_of_what_was_asked_for(lab, once):
    assert_refused(["mapped nobody-here to guest"], address(lab, "nobody-here", "guest"), *once, lab=lab)
    assert_refused(["no key to sign"], lab.guest_url, *once, "--sign", "on")
    assert_refused(["takes no guests", "USER@HOST"], address(lab), *once)


@pytest.mark.parametrize("path, words", [
    ("shaer", ['no share "shaer"', "it offers: archive, dfs, s0,", "s19, share"]),
    ("share/absent", ["share/absent", "make it first"]),
    ("archive", ["read-only"]),
    ("dfs/link/2026", ["DFS referral", "smb://elsewhere/projects/2026"]),
    ("dfs/absent", ["make it first"]),
    ("IPC$", ["a printer or a pipe"]),
])
def test_a_wrong_path_is_explained(lab, once, path, words):
    assert_refused(words, address(lab, lab.user, path), *once, lab=lab)


def test_no_server_or_no_share(closed_port):
    assert_refused([str(closed_port), "that an SMB server runs there"], f"smb://127.0.0.1:{closed_port}/share")
    assert_refused(["the share is missing"], f"smb://127.0.0.1:{closed_port}", status=2)


def test_a_server_with_only_smb1(start_samba, once):
    old = start_samba(min_protocol="NT1", max_protocol="NT1")
    assert_refused(["only SMB1"], old.url, *once, lab=old)


def test_kerberos(cleanup, start_samba, monkeypatch, once, tmp_path):
    realm = cleanup.enter_context(smb_kdc.realm(getpass.getuser()))
    for name, value in realm.env.items():
        monkeypatch.setenv(name, value)
    server = start_samba(f"realm = {smb_kdc.REALM}", "kerberos method = dedicated keytab",
                         f"dedicated keytab file = {realm.keytab}", "ntlm auth = disabled")
    url = address(server) + "?kerberos"

    assert agreed("authentication", url, *once, "--dialect", "2.1,3.0", "--sign", "on") == ["kerberos"] * 2
    assert agreed("cipher", url, *once, "--encrypt", "aes-128-gcm,aes-256-gcm") == ["aes-128-gcm", "aes-256-gcm"]
    assert_refused(["--kerberos"], server.url, *once, lab=server)
    assert_refused(["kinit"], url, *once, env={"KRB5CCNAME": f"FILE:{tmp_path}/none"})
    assert_refused(["kinit", "somebody-else"], address(server, "somebody-else") + "?kerberos", *once)
