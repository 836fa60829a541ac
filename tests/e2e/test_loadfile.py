# SPDX-License-Identifier: MIT
"""Load files, as `inspect` and `run` check them before any I/O."""

import gzip
import hashlib
import json
import os
import struct
from pathlib import Path

import pytest

from helpers import inspect, sharebench

SAMPLES = Path(__file__).parent.parent / "data" / "loadfiles"
CLEAN = (SAMPLES / "clean.txt").read_bytes()


def counts(summary):
    return summary["ops"], summary["bytes_read"], summary["bytes_written"]


def test_client_txt_has_its_known_counts(client_txt):
    summary = inspect(client_txt)
    assert counts(summary) == (458_344, 1_472_088_767, 1_015_974_170)
    assert (summary["handles"], summary["paths"], summary["first_line_after_setup"]) == (23, 261, 610)
    assert summary["sha256"] == hashlib.sha256(client_txt.read_bytes()).hexdigest()


@pytest.mark.parametrize("content", [
    CLEAN,
    (SAMPLES / "windows.txt").read_bytes(),
    (SAMPLES / "typed.txt").read_bytes(),
    gzip.compress(CLEAN),
    CLEAN.decode().replace("\n", "\r\n").encode("utf-16"),
    CLEAN.replace(b"\n", b"\r"),
], ids=["clean", "windows", "typed", "gzip", "utf-16", "cr"])
def test_a_load_is_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "load").write_bytes(content)
    assert counts(inspect(tmp_path / "load")) == (10, 3000, 5000)


def test_a_load_can_come_through_a_pipe():
    assert counts(inspect("-", input=CLEAN.decode())) == (10, 3000, 5000)


def test_a_run_says_why_it_needs_a_file(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    for name, advice in (("ofice", "or one of office, "), ("-", "save it in a file"), ("fifo", "save it in a file")):
        outcome = sharebench("run", "null:", "--workload", name, cwd=tmp_path)
        assert outcome.returncode == 2 and advice in outcome.stderr, outcome


@pytest.mark.parametrize("name, line", [("truncated.txt", 4), ("unknown-handle.txt", 6), ("climbs-out.txt", 10)])
def test_a_bad_load_is_refused_before_any_io(tmp_path, name, line):
    before = tmp_path.stat().st_mtime_ns
    for outcome in (sharebench("inspect", SAMPLES / name),
                    sharebench("run", tmp_path, "--workload", SAMPLES / name, "--passes", 1)):
        assert outcome.returncode == 2, outcome
        assert f"{name}: line {line}: " in outcome.stderr
    assert tmp_path.stat().st_mtime_ns == before


@pytest.mark.parametrize("content, cause", [
    (b"", "holds no operations"),
    (gzip.compress(CLEAN)[:-20], "cut short"),
    (b"\x7fELF\x02\x01\x01\x00\n", "not text"),
    (b"x" * 100_000, "longer than 16384 bytes"),
], ids=["empty", "cut-gzip", "binary", "endless-line"])
def test_what_is_not_a_load_gets_a_cause(tmp_path, content, cause):
    (tmp_path / "load").write_bytes(content)
    outcome = sharebench("inspect", tmp_path / "load")
    assert outcome.returncode == 2 and cause in outcome.stderr, outcome


def test_a_capture_is_known_by_its_content(tmp_path):
    header = struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 65535, 1)
    packet = struct.pack("<IIII", 1, 0, 60, 100) + bytes(60)
    (tmp_path / "load.txt").write_bytes(gzip.compress(header + 3 * packet))
    summary = inspect(tmp_path / "load.txt")
    assert (summary["kind"], summary["packets"], summary["captured_bytes"]) == ("capture", 3, 180)
    assert "a pcap capture" in sharebench("inspect", tmp_path / "load.txt").stdout


def test_a_summary_replaces_only_another_summary(tmp_path):
    load, other, summary = tmp_path / "load", tmp_path / "result.json", tmp_path / "summary.json"
    load.write_bytes(CLEAN)
    other.write_text('{"format": 1}')
    for output in (load, other):
        assert sharebench("inspect", load, "--json", output).returncode == 2
    assert (load.read_bytes(), other.read_text()) == (CLEAN, '{"format": 1}')
    for _ in range(2):
        outcome = sharebench("inspect", load, "--json", summary)
        assert outcome.returncode == 0 and "5,000 bytes" in outcome.stdout, outcome
    assert json.loads(summary.read_text())["ops"] == 10
