"""The hardware that figures were measured on."""

import os
import platform
import re

import psutil
import torch

from litter_perception.inference.cpu import CPU_INFO, cpu_flags, isa_cap

NOTABLE_FLAGS = {"avx_vnni", "avx512_vnni", "avx512_bf16", "amx_int8"}


def describe_machine() -> str:
    name = re.search(r"model name\s*: (.*)", CPU_INFO.read_text())
    parts = [
        f"{name[1] if name else platform.machine()}, {len(os.sched_getaffinity(0))} cores",
        *sorted(NOTABLE_FLAGS & cpu_flags()),
        *([f"capped at {isa_cap()}"] if isa_cap() else []),
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB",
    ]
    if torch.cuda.is_available():
        parts.append(torch.cuda.get_device_name())
    return ", ".join(parts)
