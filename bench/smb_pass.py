#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""One whole pass of client.txt over SMB, plain and encrypted, against Samba on tmpfs. Needs root.

It ends with an error unless the counts are exact.
"""

import sys

from harness import Table, samba, tmpfs, whole_pass


def main() -> int:
    table = Table("A pass of client.txt over SMB")
    with tmpfs("256m") as data, samba(data=data) as lab:
        for query in sys.argv[1:] or ["encrypt=off", "encrypt=on"]:
            replayed = whole_pass(f"{lab.url}?{query}", lab=lab)
            table.figure(query, "round trips per operation", [replayed["round_trips"] / replayed["ops"]], at_most=1.05)
    return table.finish()


if __name__ == "__main__":
    sys.exit(main())
