"""Height above the seabed, as altimeters, DVLs and autopilots publish it."""

import math

from litter_perception.errors import InputError
from litter_perception.geometry.altitude import Altitude
from litter_perception.messages.factory import Message, read_time

RANGE_TYPE = "sensor_msgs/msg/Range"
DVL_TYPES = (
    "marine_acoustic_msgs/msg/Dvl",
    # Water Linked's, in its ROS 2 and ROS 1 drivers.
    "dvl_msgs/msg/DVL",
    "waterlinked_a50_ros_driver/msg/DVL",
)
NUMBER_TYPES = ("std_msgs/msg/Float32", "std_msgs/msg/Float64")
ALTITUDE_TYPES = (RANGE_TYPE, *DVL_TYPES, *NUMBER_TYPES)


def read_altitude(
    message: Message, now_ns: int, vehicle_frame: str, frame_id: str = ""
) -> Altitude | None:
    """None without bottom lock. `frame_id` takes the place of the message's own.

    A bare number is the vehicle's altitude at `now_ns`.
    """
    range_m = _locked_range_m(message)
    if not 0 < range_m < math.inf:
        return None
    if not hasattr(message, "header"):
        return Altitude(range_m, now_ns, frame_id or vehicle_frame, vertical=True)
    frame_id = (frame_id or message.header.frame_id).lstrip("/")
    if not frame_id:
        raise InputError(
            "the altitude's frame_id is empty; set it in the driver, or give fusion.altitude_frame"
        )
    # Only a Range has a beam, and one that bears the vehicle's frame cannot mean its X.
    vertical = hasattr(message, "altitude") or frame_id == vehicle_frame
    return Altitude(range_m, read_time(message.header.stamp) or now_ns, frame_id, vertical)


def _locked_range_m(message: Message) -> float:
    if hasattr(message, "max_range"):
        # Out of bounds means no lock (REP 117). Some drivers leave the bounds at zero.
        range_m = message.range
        locked = message.min_range < range_m < (message.max_range or math.inf)
    elif hasattr(message, "velocity_valid"):
        # Water Linked's ROS 2 driver repeats its last altitude while it has no lock.
        range_m, locked = message.altitude, message.velocity_valid
    elif hasattr(message, "num_good_beams"):
        # A driver that states no mode counts no beams either.
        range_m = message.altitude
        locked = message.num_good_beams or message.beam_ranges_valid or not message.velocity_mode
    else:
        range_m, locked = message.data, True
    return float(range_m) if locked else math.nan
