"""Each sensor's state in plain words, from fusion's view of it and its node's diagnostics."""

import time
from collections.abc import Mapping

from litter_console.board import Health
from litter_perception.configuration import Configuration
from litter_perception.fusion.target import SensorStatus
from litter_perception.messages.factory import Message

DIAGNOSTICS_TYPE = "diagnostic_msgs/msg/DiagnosticArray"
DIAGNOSIS_LIFE_S = 3.0


class Diagnoses:
    def __init__(self, configuration: Configuration) -> None:
        self._resolve = configuration.resolve
        self._newest: dict[str, tuple[str, float]] = {}

    def take(self, report: Message) -> None:
        self._newest |= {one.name: (one.message, time.monotonic()) for one in report.status}

    def health(self, sensors: Mapping[str, SensorStatus]) -> tuple[Health, ...]:
        health = [self._of_sensor(sensor, status) for sensor, status in sensors.items()]
        blind = {f"the {sensor} is blind: {status.reason}" for sensor, status in sensors.items()}
        complaint = self._complaint("fusion")
        for said_already in blind:
            complaint = complaint.replace(said_already, "").strip("; ")
        if complaint:
            health.append(Health("Fusion", "warn", f"has trouble: {complaint}"))
        return tuple(health)

    def _of_sensor(self, sensor: str, status: SensorStatus) -> Health:
        name, complaint = sensor.capitalize(), self._complaint(f"{sensor}_segmenter")
        match status.state:
            case "off":
                return Health(name, "off", "is off")
            case "silent":
                return Health(name, "bad", f"is silent: {complaint or status.reason}")
            case "blind":
                return Health(name, "warn", f"gives no targets: {status.reason}")
        if complaint:
            return Health(name, "warn", f"has trouble: {complaint}")
        return Health(name, "good", "is working")

    def _complaint(self, node: str) -> str:
        message, heard_s = self._newest.get(self._resolve(node), ("ok", 0.0))
        return message if message != "ok" and time.monotonic() - heard_s < DIAGNOSIS_LIFE_S else ""
