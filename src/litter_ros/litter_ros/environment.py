"""What every ROS process of litter needs of its surroundings."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

from ament_index_python import get_package_share_directory

from litter_perception.errors import SettingsError


def ros_home() -> Path:
    return Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()


def require_log_folder() -> None:
    """rclpy cannot start without one, and would say so in a page of errors for each process."""
    chosen = os.environ.get("ROS_LOG_DIR")
    folder = Path(chosen).expanduser() if chosen else ros_home() / "log"
    require_writable(folder, f"set {'ROS_LOG_DIR' if chosen else 'ROS_HOME'} to a folder that can")


def require_writable(folder: Path, cure: str) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SettingsError(f"{folder} cannot be written ({error.strerror}); {cure}") from None


def config_file(name: str) -> Path:
    """A file of the repository's `config/`, as installed."""
    return Path(get_package_share_directory("litter_bringup")) / "config" / name


def dds_environment(environment: Mapping[str, str]) -> dict[str, str]:
    """Gives Fast DDS room for camera frames, unless the user chose a profile or another DDS."""
    chosen = {
        "FASTRTPS_DEFAULT_PROFILES_FILE",
        "FASTDDS_DEFAULT_PROFILES_FILE",
        "FASTDDS_BUILTIN_TRANSPORTS",
        "ROS_DISCOVERY_SERVER",
    }
    if (
        any(map(environment.get, chosen))
        or "fastrtps" not in (environment.get("RMW_IMPLEMENTATION") or "fastrtps")
        or environment.get("ROS_LOCALHOST_ONLY") == "1"
        or Path("DEFAULT_FASTRTPS_PROFILES.xml").exists()
    ):
        return {}
    return {"FASTRTPS_DEFAULT_PROFILES_FILE": str(config_file("fastdds.xml"))}
