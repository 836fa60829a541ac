# SPDX-License-Identifier: MIT
"""The workload `bonnie`."""

import pytest

from workloads import EVERY, KIB, METHODS, by_name, calls, moved, on, phases
from workloads import place_fixture  # noqa: F401


@on(EVERY)
def test_the_six_phases_move_what_bonnie_moves(place):
    size, chunk = 2 * 160 * KIB, 16 * KIB
    result = place.trial("bonnie", "--size", "160K", "--clients", 2, "--seeks", 100, "--verify")
    got = by_name(result)
    assert [(name, moved(phase)) for name, phase in got.items()] == [
        ("putc", (0, size)), ("rewrite", (size, size)), ("write", (0, size)), ("getc", (size, 0)), ("read", (size, 0)),
        ("seek", (200 * chunk, 20 * chunk))]
    assert (got["seek"]["unit"], got["seek"]["items"]) == ("seeks", 200)
    assert calls(got["seek"])["NTCreateX"] == 2 * 3
    assert any("CPU-bound" in warning for warning in result["warnings"])


@pytest.mark.parametrize("method", METHODS)
def test_every_method_reads_back_what_rewrite_wrote(tmp_path, method):
    got = phases(tmp_path, "bonnie", "--size", "100K", "--buffer-size", "12K", "--io", method, "--seeks", 50,
                 "--phases", "write,rewrite,getc,read,seek", "--verify")
    assert moved(got["getc"]) == moved(got["read"]) == (100 * KIB, 0)
    assert calls(got["getc"])["ReadX"] == 9 and calls(got["read"])["ReadX"] == 7


def test_phases_cope_with_a_file_that_time_cut_short(memory):
    got = phases(memory, "bonnie", "--size", "16M", "--rate", 100, "--time", "500ms", "--buffer-size", 5000,
                 "--verify", "--phases", "write,rewrite,getc,seek")
    assert 0 < got["rewrite"]["bytes_written"] < got["write"]["bytes_written"] < 16 * KIB * KIB
    assert got["getc"]["bytes_read"] and got["seek"]["items"]


def test_seek_alone_gets_its_file_made(tmp_path):
    got = phases(tmp_path, "bonnie", "--size", "64K", "--phases", "seek", "--seekers", 5, "--verify")
    assert list(got) == ["seek"] and got["seek"]["items"] == 4000 and calls(got["seek"])["WriteX"] == 400


def test_a_small_wsize_shows_as_round_trips(ganesha):
    def round_trips(*arguments):
        return phases(ganesha.url, "bonnie", "--size", "256K", "--phases", "write", *arguments,
                      lab=ganesha)["write"]["round_trips"]

    assert round_trips("--wsize", "1K") - round_trips() == 256 - 16


def test_seekers_that_wait_for_their_turn_take_no_share_of_the_rate():
    write = phases("null:", "bonnie", "--phases", "write,seek", "--seekers", 20, "--seeks", 1, "--size", "160K",
                   "--rate", 100)["write"]
    assert write["ops"] == 13 and 0.11 < write["seconds"] < 2
