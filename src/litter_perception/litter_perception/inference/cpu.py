"""Which number formats this CPU runs well."""

import os
import re
from pathlib import Path

CPU_INFO = Path("/proc/cpuinfo")
FAST_INT8_FLAGS = {"avx512bw", "avx_vnni"}
CAPS_WITHOUT_FAST_INT8 = {"SSE41", "AVX", "AVX2"}
CAPS_WITHOUT_BFLOAT16 = {*CAPS_WITHOUT_FAST_INT8, "AVX2_VNNI", "AVX512_CORE", "AVX512_CORE_VNNI"}


def cpu_flags() -> set[str]:
    """An x86's extensions, as Linux names them; empty on other machines."""
    line = CPU_INFO.exists() and re.search(r"^flags\s*:(.*)", CPU_INFO.read_text(), re.MULTILINE)
    return set(line[1].split()) if line else set()


def int8_slows_transformers() -> bool:
    """With AVX2 alone, OpenVINO multiplies matrices faster in float32. Convolutions still gain."""
    flags = cpu_flags()
    return isa_cap() in CAPS_WITHOUT_FAST_INT8 or bool(flags and not flags & FAST_INT8_FLAGS)


def bfloat16_is_capped() -> bool:
    """OpenVINO's choice of bfloat16 ignores the cap, and it then fails or computes nonsense."""
    return isa_cap() in CAPS_WITHOUT_BFLOAT16


def isa_cap() -> str:
    """The newest instruction set that oneDNN may use; empty if it may use any."""
    return os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper()
