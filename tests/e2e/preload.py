# SPDX-License-Identifier: MIT
"""Libraries that a test slips under sharebench. The gate holds a load at one line while the test does something."""

import os

from helpers import tool, wait_until

# A line of a load. In a run with the `gated` fixture as its `env`, the client waits here until the directory is gone.
GATE = r'Mkdir "\gate"'

GATE_SOURCE = """
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
int mkdirat(int parent, const char *name, mode_t mode)
{
    int result = syscall(SYS_mkdirat, parent, name, mode);
    while (result == 0 && strcmp(name, "gate") == 0 && faccessat(parent, name, F_OK, 0) == 0)
        usleep(5000);
    return result;
}
"""


def preloading(source, directory):
    """Compiles C source, and gives the variables that put its functions in place of the C library's."""
    made = tool("cc", "-shared", "-fPIC", "-x", "c", "-", "-o", directory / "preload.so", input=source)
    assert made.returncode == 0, made
    return {"LD_PRELOAD": directory / "preload.so",
            "ASAN_OPTIONS": f"{os.environ['ASAN_OPTIONS']}:verify_asan_link_order=0"}


def reached_gate(target):
    """Waits until a client stands at the gate, and gives its directory. rmdir() lets the client go on."""
    return wait_until(lambda: list(target.glob("*/*/gate")))[0]
