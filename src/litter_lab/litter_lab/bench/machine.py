"""The hardware that figures were measured on."""

import os
import platform
import re
from pathlib import Path

import psutil
import torch


def describe_machine() -> str:
    cpu = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", cpu)
    parts = [
        f"{name[1] if name else platform.machine()}, {len(os.sched_getaffinity(0))} cores",
        *(flag for flag in ("avx512_vnni", "avx512_bf16", "amx_int8") if flag in cpu),
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB",
    ]
    if torch.cuda.is_available():
        parts.append(torch.cuda.get_device_name())
    return ", ".join(parts)
