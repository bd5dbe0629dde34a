"""Points the ROS wheels' CMake files at this Python's headers; they name their builder's."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy as np

headers = f'"{sysconfig.get_path("include")};{np.get_include()}"'
for export in Path(sys.prefix).glob("share/*/cmake/*__rosidl_generator_pyExport.cmake"):
    export.write_text(re.sub(r'"/opt/python/[^"]*"', headers, export.read_text()))
