# SPDX-License-Identifier: MIT
"""A load file may have a name that sharebench uses for a load of its own."""

from helpers import sharebench
from loads import write_load


def test_a_diagnosis_replays_a_load_file_called_echo(start_samba, tmp_path):
    lab = start_samba()
    write_load(tmp_path, r'Mkdir "\d"', r'Rmdir "\d"', name="echo")
    result = sharebench("diagnose", lab.url, "-w", "echo", "--budget", "2s", "--max-clients", 1, "--json", "-", lab=lab,
                        cwd=tmp_path).json()
    phases = [phase for trial in result["trials"] if trial["layer"] == "share" for phase in trial["phases"]]
    assert {phase["name"] for phase in phases} == {"replay"}
