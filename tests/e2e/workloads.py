# SPDX-License-Identifier: MIT
"""What the tests of the file workloads share."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from helpers import measure, sharebench

KIB = 1024
MIB = 1024 * KIB
METHODS = ["native", "stdio", "mmap", "direct"]
STORING = ["directory", "smb", "nfs"]
EVERY = [*STORING, "tcp", "null"]


@dataclass
class Place:
    """A target, and the directory in which its files can be seen."""

    url: str
    data: Path | None = None
    lab: object = None

    def trial(self, workload, *arguments):
        return trial(self.url, workload, *arguments, lab=self.lab)

    def phases(self, workload, *arguments):
        return by_name(self.trial(workload, *arguments))

    def replay(self, load, *arguments):
        """The only phase."""
        return self.trial(load, *arguments)["phases"][0]

    def fail(self, workload, *arguments):
        """What a run that must fail says."""
        outcome = sharebench("run", self.url, "--workload", workload, *arguments, lab=self.lab)
        assert outcome.returncode == 1, outcome
        return outcome.stderr


@pytest.fixture(name="place")
def place_fixture(request, tmp_path):
    """On a shared server, it is a directory of the test's own."""
    kind = request.param
    if kind == "directory":
        return Place(str(tmp_path), tmp_path)
    if kind in ("null", "tcp"):
        return Place("null:" if kind == "null" else request.getfixturevalue("serve"))
    lab = request.getfixturevalue("samba" if kind == "smb" else "ganesha")
    data = lab.data / tmp_path.name
    data.mkdir()
    data.chmod(0o777)
    return Place(f"{lab.url}/{data.name}", data, lab)


def on(kinds):
    """Runs a test with a `place` of each kind."""
    return pytest.mark.parametrize("place", kinds, indirect=True)


def trial(target, workload, *arguments, **options):
    return measure(target, "--workload", workload, "--repeat", 1, *arguments, **options)["trials"][0]


def by_name(trial):
    return {phase["name"]: phase for phase in trial["phases"]}


def phases(target, workload, *arguments, **options):
    return by_name(trial(target, workload, *arguments, **options))


def calls(phase):
    return {name: record["count"] for name, record in phase["operations"].items()}


def moved(phase):
    return phase["bytes_read"], phase["bytes_written"]
