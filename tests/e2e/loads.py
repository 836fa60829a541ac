# SPDX-License-Identifier: MIT
"""Small load files for the tests of the engine."""

from pathlib import Path

CASES = Path(__file__).parent.parent / "data/loadfiles"
CLEAN = CASES / "clean.txt"
# ONCE suits a test that needs just any valid trial: unlike a window, it cannot be missed by a client that is held up.
ONCE = ("--workload", CLEAN, "--passes", 1)
BRIEF = ("--time", "0.5", "--warmup", "0")


def write_load(directory, *lines, name="load.txt"):
    """A line without a status expects success."""
    path = directory / name
    path.write_text("".join(line + ("\n" if "NT_STATUS" in line or line[0] == "#" else " NT_STATUS_OK\n")
                            for line in lines))
    return path


def slow_load(directory):
    """Makes a file, then opens and reads it every 20 ms."""
    rounds = [r'NTCreateX "\data" 0x40 0x1 2', "ReadX 2 0 100 100", "Close 2", "Sleep 20000"] * 5000
    return write_load(directory, r'NTCreateX "\data" 0x40 0x5 1', "WriteX 1 0 100 100", "Close 1", *rounds)


def first_phase(result, trial=0):
    return result["trials"][trial]["phases"][0]


def children(pid):
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
