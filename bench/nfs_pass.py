#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""One whole pass of client.txt over each NFS version, against nfs-ganesha on tmpfs. Needs root.

It ends with an error unless the counts are exact. Name versions as arguments to play only those.
"""

import sys

from harness import Table, ganesha, tmpfs, whole_pass


def main() -> int:
    table = Table("A pass of client.txt over NFS")
    with tmpfs("256m") as data, ganesha(data=data) as lab:
        for version in sys.argv[1:] or ["3", "4.1", "4.2"]:
            replay = whole_pass(lab.url, "--nfs-version", version, lab=lab)
            table.figure(f"NFS {version}, with exact counts", "round trips/op", [replay["round_trips"] / replay["ops"]],
                         at_most=1.05)
    return table.finish()


if __name__ == "__main__":
    sys.exit(main())
