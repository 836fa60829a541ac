# SPDX-License-Identifier: MIT
"""The command lines of Bonnie and bonnie++."""

import os
import re

import pytest

from helpers import need, need_root, sharebench, succeed, tool, wait_until
from testbed import SHAREBENCH

FILES_ONLY = ["-s", 0, "-n", 1]


def system_calls(*arguments, tmp_path):
    need("strace")
    succeed("bonnie++", "-d", tmp_path, *arguments, prefix=["strace", "-fz", "-o", tmp_path / "trace"],
            env={"ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":detect_leaks=0"})
    return (tmp_path / "trace").read_text()


def autotest(output):
    """The fields of the lines that it takes for a result."""
    return [[re.sub(r"^\++$", "0", field) for field in line.split(",")]
            for line in output.splitlines() if line.count(",") == 26]


def test_the_original_prints_its_progress_and_its_table(tmp_path):
    (tmp_path / "Bonnie").symlink_to(SHAREBENCH)
    outcome = succeed("-s", 2, "-m", "a-long-label", program=tmp_path / "Bonnie", cwd=tmp_path)
    assert outcome.stdout.splitlines()[:3] == [
        "              -------Sequential Output-------- ---Sequential Input-- --Random--",
        "              -Per Char- --Block--- -Rewrite-- -Per Char- --Block--- --Seeks---",
        "Machine    MB K/sec %CPU K/sec %CPU K/sec %CPU K/sec %CPU K/sec %CPU  /sec %CPU"]
    assert re.fullmatch(r"a-long-l    2( +[1-9]\d* +\d+\.\d){5} +\d+\.\d +\d+\.\d", outcome.stdout.splitlines()[3])
    first, *rest = outcome.stderr.splitlines()
    assert re.fullmatch(r"File '\./.*', size: 2097152", first)
    assert rest == ["Writing with putc()...done", "Rewriting...done", "Writing intelligently...done",
                    "Reading with getc()...done", "Reading intelligently...done",
                    "Seeker 1...Seeker 2...Seeker 3...start 'em...done...done...done..."]
    assert os.listdir(tmp_path) == ["Bonnie"]


def test_html_is_one_row_in_which_the_label_stays_text(tmp_path):
    output = succeed("bonnie", "-d", tmp_path, "-html", "-s", 1, "-m", "<b>").stdout
    assert re.fullmatch(r"<TR><TD>&#60;b&#62;</TD><TD>1</TD>(<TD> *[\d.]+</TD>){12}</TR>\n", output)


def test_an_error_names_the_step_and_leaves_no_file_and_no_table(tmp_path):
    outcome = sharebench("bonnie", "-d", tmp_path, "-s", 2, prefix=["prlimit", "--fsize=1000000"])
    assert (outcome.returncode, outcome.stdout) == (1, "")
    assert "Bonnie: drastic I/O error (putc): " in outcome.stderr and not os.listdir(tmp_path)


@pytest.mark.parametrize("arguments, is_plus", [
    (["bonnie", "-d", "-n", "-s", 1, "-m", "-q"], False), (["bonnie", "-s1g"], True), (["bonnie", "-s", "8:512"], True),
    (["bonnie", "-s", 1, "-r", 0], True), (["bonnie", "-u", "root"], True), (["bonnie++", "-s", 1], True),
    (["Bonnie", "-s1g"], False), (["bonnie", "--old-csv"], True), (["bonnie", "--timeout=1m"], False),
])
def test_the_options_tell_the_two_apart(arguments, is_plus):
    assert succeed(*arguments, "--help").stdout.startswith("Usage: bonnie++ ") == is_plus


@pytest.mark.parametrize("arguments, cause", [
    (["bonnie", "-s", 0], "too small"), (["bonnie", "word"], "usage"), (["bonnie", "-d", "absent"], "absent"),
    (["bonnie++", "-s", 100, "-r", 51], "-r 0"), (["bonnie++", "-html"], '"-h"'),
    (["bonnie++", "-s", 0, "-n", 0], "nothing"), (["bonnie++", "-s", "1:100", "-r", 0], "chunk"),
    (["bonnie++", "-s", 0, "-n", "1:5:6"], "largest"), (["bonnie++", *FILES_ONLY, "-u", "no-such"], "no-such"),
    (["bonnie++", *FILES_ONLY, "-Z", "absent"], "absent"), (["bonnie++", *FILES_ONLY, "-yp"], "input has ended"),
])
def test_a_bad_command_line_gives_1_and_no_result(tmp_path, arguments, cause):
    outcome = sharebench(*arguments, cwd=tmp_path)
    assert (outcome.returncode, outcome.stdout) == (1, "") and cause in outcome.stderr, outcome
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("tests", [["-s", 4, "-n", "1:100:10:2"], ["-s", 0, "-n", "1:-1"], ["-s", 0, "-n", 1],
                                   ["-s", "4:8192:100:2", "-n", 0]])
def test_the_tables_and_the_csv_line_are_those_of_the_real_one(tmp_path, tests):
    arguments = ["-d", tmp_path, "-u", f"{os.getuid()}:{os.getgid()}", "-r", 0, "-f", "-m", "box", "-z", 7, *tests]
    *ours, our_csv = succeed("bonnie", *arguments).stdout.splitlines()
    *theirs, their_csv = tool("bonnie++", *arguments).stdout.splitlines()

    def ends(line):
        return [word.end() for word in re.finditer(r"\S+", line)]

    def is_heading(line):
        return "--" in line or "%CP" in line

    def fixed(csv):
        fields = csv.split(",")
        return fields[:9], fields[21:26], [bool(field) for field in fields]

    assert [ends(line) for line in ours] == [ends(line) for line in theirs]
    assert list(filter(is_heading, ours)) == list(filter(is_heading, theirs))
    # The real one puts the number of directories in the next column, where its own tools take it for a chunk size.
    assert fixed(our_csv) == fixed(their_csv.replace(",100,10,,2,", ",100,10,2,,"))
    assert "box" in tool("bon_csv2html", input=our_csv + "\n").stdout
    assert not os.listdir(tmp_path)


def test_the_header_names_every_value(tmp_path):
    outcome = succeed("bonnie", "-d", tmp_path, "-s", 1, "-r", 0, "-n", 1, "-f1", "-q", "-x", 1, "-m", "a,b")
    names, values = (line.split(",") for line in outcome.stdout.splitlines())
    row = dict(zip(names, values, strict=True))
    assert len(row) == 50 and outcome.stderr == ""
    assert (row["name"], row["file_size"], row["seek_count"], row["num_files"]) == ("a_b", "1M", "8192", "1")
    assert all(re.fullmatch(r"\d+[um]s", value) for name, value in row.items() if name.endswith("_latency"))
    # A MiB in at least half a second is at most 2,048 KiB a second.
    assert row["putc"] == "+++++" or 0 < int(row["putc"]) <= 2048


def test_quiet_leaves_only_csv_on_standard_output(tmp_path):
    outcome = succeed("bonnie", "-d", tmp_path, *FILES_ONLY, "-q")
    assert outcome.stdout.count("\n") == 1 and outcome.stderr.startswith("Version 2.00a")


def test_autotest_finds_its_line_with_old_csv(tmp_path):
    arguments = ["bonnie", "-d", tmp_path, "-u", os.getuid(), *FILES_ONLY, "-m", "box", "-x", 2]
    assert not autotest(succeed(*arguments).stdout)  # as with the real 2.00a
    header, *rows = autotest(succeed(*arguments, "--old-csv").stdout)
    assert len(rows) == 2 and header[14] == "num_files"
    assert all(row[0] == "box" and row[14] == "1" and all(field.isdigit() for field in row[15:]) for row in rows)


def test_the_file_phases_take_every_file_in_order_and_then_at_random(tmp_path):
    trace = system_calls("-s", 0, "-n", "1:600:300:4:256", tmp_path=tmp_path)
    created = re.findall(r'client0/(\d{5})/(\d{10})".*O_CREAT', trace)
    in_order = [(f"{number // 256:05}", f"{number:010}") for number in range(1024)]
    assert created[:1024] == in_order == sorted(created[1024:]) != created[1024:]
    assert len(re.findall(r'unlinkat\(\d+, "\d{10}"', trace)) == 2048
    written = [int(size) for size in re.findall(r'pwrite64\(\d+, "\\0.* = (\d+)', trace)]
    assert max(written) == 256 and sum(written) / 2048 == pytest.approx(450, abs=15)
    assert sum(int(size) for size in re.findall(r'pread64\(\d+, "\\0.* = (\d+)', trace)) == sum(written)


def test_symlinks_can_stand_in_for_files(tmp_path):
    assert system_calls("-s", 0, "-n", "1:-2", tmp_path=tmp_path).count("symlinkat(") == 2048


def test_blocks_can_be_flushed_one_by_one_and_go_around_the_cache(tmp_path):
    trace = system_calls("-s", "1:256k:10:1", "-r", 0, "-n", 0, "-f", "-b", "-D", tmp_path=tmp_path)
    assert "O_DIRECT|" in trace or "O_DIRECT," in trace
    calls = " ".join(re.findall(r"(pwrite64(?=\(.*, 262144, )|fsync(?=\())", trace))
    assert calls.count("pwrite64") == calls.count("pwrite64 fsync") == 4 + 4 + 1  # write, rewrite and seek


def test_it_runs_as_the_user_that_is_named(ordinary_user, tmp_path):
    need_root()
    tmp_path.chmod(0o700)
    arguments = ["bonnie", *FILES_ONLY, "-u", ordinary_user.uid, "-g", ordinary_user.gid]
    options = dict(env={"ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":detect_leaks=0"})
    assert "Using uid:65534, gid:65534.\n" in succeed(*arguments, "-d", ordinary_user.home, **options).stderr
    assert "Permission denied" in sharebench(*arguments, "-d", tmp_path, **options).stderr


def test_runs_wait_for_each_other(tmp_path, start_sharebench):
    need_root()
    holder = start_sharebench("--ipc", "sleep", 120, program="unshare")
    wait_until(lambda: os.readlink(f"/proc/{holder.pid}/ns/ipc") != os.readlink("/proc/self/ns/ipc"))
    inside = dict(prefix=["nsenter", f"--ipc=/proc/{holder.pid}/ns/ipc"], cwd=tmp_path)
    succeed("bonnie", "-p", 2, **inside)
    first = start_sharebench("bonnie", *FILES_ONLY, "-y", "s", **inside)
    waiting, = wait_until(lambda: list(tmp_path.glob("*/client0/00000")))
    succeed("bonnie", *FILES_ONLY, **inside)
    assert first.poll() is None and not os.listdir(waiting)
    succeed("bonnie", *FILES_ONLY, "-ys", **inside)
    assert first.finish().returncode == 0
    succeed("bonnie", "-p", -1, **inside)
    assert "-p N" in sharebench("bonnie", *FILES_ONLY, "-y", **inside).stderr
