"""Runs a command in a new network namespace, and writes what it tried to reach to `attempts.json`.

An outside address has no route there. A proxy or a name server may be on loopback itself.
"""

import json
import select
import socket
import subprocess
import sys
from pathlib import Path


def counter(protocol, name):
    lines = Path("/proc/net/snmp").read_text().splitlines()
    names, values = (line.split() for line in lines if line.startswith(f"{protocol}:"))
    return int(values[names.index(name)])


subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
with socket.socket(type=socket.SOCK_DGRAM) as name_server:
    name_server.bind(("", 53))
    subprocess.run(sys.argv[1:], check=True)
    asked, _, _ = select.select([name_server], [], [], 0)
attempts = {
    "unroutable": counter("Ip", "OutNoRoutes"),
    "tcp": counter("Tcp", "ActiveOpens"),
    "names": len(asked),
}
Path("attempts.json").write_text(json.dumps(attempts))
