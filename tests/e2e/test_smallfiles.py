# SPDX-License-Identifier: MIT
"""The workload `smallfiles`."""

import pytest

from helpers import sharebench
from workloads import EVERY, MIB, calls, moved, on, phases
from workloads import place_fixture  # noqa: F401


@on(EVERY)
def test_every_phase_handles_every_file(place):
    got = place.phases("smallfiles", "--files", 11, "--file-size", 5000, "--files-per-dir", 4, "--clients", 2,
                       "--verify", "--random")
    assert {name: (phase["unit"], phase["items"]) for name, phase in got.items()} == {
        name: ("files", 22) for name in ("create", "stat", "list", "read", "rename", "delete")}
    assert moved(got["create"]) == (0, 110_000) and moved(got["read"]) == (110_000, 0)
    assert calls(got["create"])["Mkdir"] == calls(got["list"])["FIND_FIRST"] == 6
    assert calls(got["create"])["Flush"] == calls(got["rename"])["Rename"] == calls(got["delete"])["Unlink"] == 22


@pytest.mark.parametrize("size", [0, 100, MIB + 1])
def test_the_files_have_the_chosen_size_and_places(tmp_path, size):
    phases(tmp_path, "smallfiles", "--files", 5, "--file-size", size, "--files-per-dir", 2, "--phases", "create,read",
           "--verify", "--keep")
    directories = sorted(tmp_path.glob("*/client0/*"))
    assert [[path.stat().st_size for path in directory.iterdir()] for directory in directories] == [
        [size] * 2, [size] * 2, [size]]


def test_delete_alone_gets_its_files_made_and_leaves_none(tmp_path):
    got = phases(tmp_path, "smallfiles", "--files", 7, "--phases", "delete", "--keep")
    assert list(got) == ["delete"] and calls(got["delete"]) == {"Unlink": 7}
    assert [list(directory.iterdir()) for directory in tmp_path.glob("*/client0/*")] == [[]]


def test_phases_that_run_out_of_time_leave_the_next_ones_something_sound(memory):
    got = phases(memory, "smallfiles", "--files", 1000, "--rate", 100, "--time", "500ms", "--random", "--verify")
    assert 0 < got["create"]["items"] == got["list"]["items"] < 1000


def test_a_rename_that_runs_out_of_time_leaves_both_kinds_of_name_to_be_found(memory):
    got = phases(memory, "smallfiles", "--files", 40, "--phases", "rename,list,delete", "--rate", 40,
                 "--time", "500ms", "--random")
    assert 0 < got["rename"]["items"] < 40 == got["list"]["items"] and got["delete"]["items"]


def test_creation_is_reported_by_how_full_the_directory_was(tmp_path):
    create = phases(tmp_path, "smallfiles", "--files", 600, "--files-per-dir", 200, "--file-size", 0,
                    "--phases", "create")["create"]
    growth = create["growth"]
    assert [(point["entries"], point["count"]) for point in growth] == [(n, 60) for n in range(20, 201, 20)]
    means = [point["mean_us"] for point in growth]
    assert sum(means) / 10 == pytest.approx(create["operations"]["NTCreateX"]["mean_us"], rel=0.01)
    assert create["slowdown"] == pytest.approx(min(means[-2:]) / max(means[:2]), rel=0.01)


def test_an_order_that_cannot_work_is_refused(tmp_path):
    outcome = sharebench("run", tmp_path, "--workload", "smallfiles", "--phases", "delete,stat")
    assert outcome.returncode == 2 and "delete last" in outcome.stderr, outcome
