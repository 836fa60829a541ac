# SPDX-License-Identifier: MIT
"""The help: each screen fits a terminal and leads on. test_docs.py runs the examples."""

import re

import pytest

from helpers import sharebench
from manual import COMMANDS, OLD_TOOLS, help_screens
from testbed import LAB, SHAREBENCH


def options_in(text):
    return set(re.findall(r"--[a-z0-9-]+", text))


def test_every_first_screen_fits_a_terminal_and_has_an_example():
    for name, screen in help_screens().items():
        lines = screen.splitlines()
        assert max(map(len, lines)) <= 80, name
        assert len(lines) < (40 if name == "sharebench run" else 24), name  # the prompt takes a line
        assert re.search(rf"^  .*{re.escape(name.split()[-1])} ", screen, re.MULTILINE), name


def test_the_overview_names_every_command():
    assert re.findall(r"^  (\w+)  +[A-Z]", help_screens()["sharebench"], re.MULTILINE) == COMMANDS


@pytest.mark.parametrize("program", [SHAREBENCH, LAB])
def test_a_program_alone_shows_its_help_as_bad_usage(program):
    outcome = sharebench(program=program)
    assert (outcome.returncode, outcome.stderr) == (2, sharebench("--help", program=program).stdout)


def test_a_screen_that_leaves_options_out_says_where_they_are():
    for name in [*COMMANDS, *OLD_TOOLS]:
        screen = help_screens()[f"sharebench {name}"]
        full = screen if name == "bonnie" else sharebench("help", name).stdout  # that topic is the workload
        assert screen == full or f"sharebench help {name}\n" in screen
        assert name not in OLD_TOOLS or options_in(screen) == options_in(full)


def test_every_topic_that_is_offered_exists():
    offered = "|".join(re.findall(r"sharebench help (\S+)", help_screens()["sharebench run"])).split("|")

    assert {"run", "office", "stream", "smb", "nfs"} <= set(offered)
    for topic in [*offered, "options"]:
        outcome = sharebench("help", topic)
        assert outcome.returncode == 0 and max(map(len, outcome.stdout.splitlines())) <= 80, outcome
