"""Targets as messages: `TargetArray` both ways, `Detection3DArray` and markers."""

import numpy as np
from scipy.spatial.transform import Rotation

from litter_perception.arrays import Array, Floats
from litter_perception.drawing import HANDLING_RGB
from litter_perception.fusion.target import (
    Decision,
    ExclusionBox,
    Grasp,
    SensorStatus,
    Sighting,
    Status,
    Target,
    TargetEvent,
    TargetList,
)
from litter_perception.messages.factory import (
    Message,
    MessageFactory,
    read_time,
    write_header,
    write_time,
)
from litter_perception.messages.transforms import (
    read_quaternion,
    read_xyz,
    write_point,
    write_pose,
    write_vector,
)
from litter_perception.segmentation import Box

EVENT_TYPE, DECISION_TYPE = "litter_msgs/msg/TargetEvent", "litter_msgs/msg/Decision"
NEVER_SEEN = Sighting(0, 0, Box(0, 0, 0, 0))
ARROW, CUBE, TEXT = 0, 1, 9
DELETE_ALL = 3
UNKNOWN_ANGLE_RAD2 = np.pi**2 / 3


def write_targets(make: MessageFactory, targets: TargetList) -> Message:
    return make(
        "litter_msgs/msg/TargetArray",
        header=write_header(make, targets.stamp_ns, targets.frame_id),
        camera=_write_sensor(make, targets.camera),
        sonar=_write_sensor(make, targets.sonar),
        targets=[_write_target(make, target) for target in targets.targets],
        rejected=[_write_target(make, target) for target in targets.rejected],
    )


def read_targets(message: Message) -> TargetList:
    return TargetList(
        read_time(message.header.stamp),
        message.header.frame_id,
        tuple(_read_target(target) for target in message.targets),
        _read_sensor(message.camera),
        _read_sensor(message.sonar),
        tuple(_read_target(target, "rejected") for target in message.rejected),
    )


def write_event(make: MessageFactory, event: TargetEvent) -> Message:
    return make(
        EVENT_TYPE,
        header=write_header(make, event.stamp_ns, event.frame_id),
        fate=event.fate,
        cause=event.cause,
        merged_into=event.merged_into,
        target=_write_target(make, event.target),
    )


def read_event(message: Message) -> TargetEvent:
    return TargetEvent(
        read_time(message.header.stamp),
        message.header.frame_id,
        message.fate,
        message.cause,
        _read_target(message.target),
        message.merged_into,
    )


def write_decision(make: MessageFactory, decision: Decision) -> Message:
    return make(
        DECISION_TYPE,
        header=write_header(make, decision.stamp_ns, decision.frame_id),
        action=decision.action,
        label=decision.label,
        target=_write_target(make, decision.target),
    )


def read_decision(message: Message) -> Decision:
    return Decision(
        read_time(message.header.stamp),
        message.header.frame_id,
        message.action,
        _read_target(message.target),
        message.label,
    )


def write_detections_3d(make: MessageFactory, targets: TargetList) -> Message:
    """The targets whose range is known."""
    header = write_header(make, targets.stamp_ns, targets.frame_id)
    detections = [_write_detection(make, one, header) for one in targets.targets if one.range_known]
    return make("vision_msgs/msg/Detection3DArray", header=header, detections=detections)


def write_markers(make: MessageFactory, targets: TargetList) -> Message:
    """A box, a name and a grasp for each target, coloured by handling; an arrow for a bearing.

    Exclusion boxes are grey, and ride on their own frames.
    """
    header = write_header(make, targets.stamp_ns, targets.frame_id)
    markers = [make("visualization_msgs/msg/Marker", header=header, action=DELETE_ALL)]
    for target in targets.targets:
        markers += _write_target_markers(make, target, header)
    markers += [_write_exclusion(make, *numbered) for numbered in enumerate(targets.exclusions)]
    return make("visualization_msgs/msg/MarkerArray", markers=markers)


def _write_exclusion(make: MessageFactory, index: int, box: ExclusionBox) -> Message:
    return make(
        "visualization_msgs/msg/Marker",
        header=write_header(make, 0, box.frame_id),
        ns="exclusions",
        id=index,
        type=CUBE,
        pose=write_pose(make, box.centre_m),
        scale=write_vector(make, box.size_m),
        color=make("std_msgs/msg/ColorRGBA", r=0.6, g=0.6, b=0.6, a=0.3),
        frame_locked=True,
    )


def _write_sensor(make: MessageFactory, status: SensorStatus) -> Message:
    return make(
        "litter_msgs/msg/TargetSensor",
        state=status.state,
        reason=status.reason,
        last_look=write_time(make, status.last_look_ns),
        blocked_share=status.blocked_share,
    )


def _read_sensor(message: Message) -> SensorStatus:
    return SensorStatus(
        message.state, message.reason, read_time(message.last_look), message.blocked_share
    )


def _write_target(make: MessageFactory, target: Target) -> Message:
    grasp = target.grasp or Grasp(np.zeros(3), np.eye(3), 0.0)
    sighting, echo = target.camera_sighting or NEVER_SEEN, target.sonar_sighting or NEVER_SEEN
    return make(
        "litter_msgs/msg/Target",
        id=target.id,
        handling=target.handling,
        label=target.label,
        score=target.score,
        labels=list(target.label_scores),
        label_scores=np.array(list(target.label_scores.values()), np.float32),
        range_known=target.range_known,
        position=write_point(make, target.position_m),
        covariance=target.covariance_m2.ravel(),
        extent=write_vector(make, target.extent_m),
        axis=write_vector(make, target.axis),
        bearing_origin=write_point(make, target.bearing_origin_m),
        bearing=write_vector(make, target.bearing),
        position_in_vehicle=write_point(make, target.position_in_vehicle_m),
        seen_by_camera=target.seen_by_camera,
        seen_by_sonar=target.seen_by_sonar,
        first_seen=write_time(make, target.first_seen_ns),
        last_seen=write_time(make, target.last_seen_ns),
        grasp=write_pose(make, grasp.position_m, Rotation.from_matrix(grasp.rotation).as_quat()),
        grasp_width=grasp.width_m,
        grasp_valid=target.grasp is not None,
        grasp_depth=grasp.depth_m,
        reason=target.reason,
        kind=target.kind,
        height_known=target.height_known,
        approved=target.approved,
        model_label=target.model_label,
        camera_stamp=write_time(make, sighting.stamp_ns),
        camera_instance=sighting.instance_id,
        camera_box=np.array(sighting.box, np.uint32),
        sonar_stamp=write_time(make, echo.stamp_ns),
        sonar_box=np.array(echo.box, np.uint32),
    )


def _read_target(message: Message, status: Status = "confirmed") -> Target:
    grasp = None
    if message.grasp_valid:
        rotation = Rotation.from_quat(read_quaternion(message.grasp.orientation)).as_matrix()
        grasp = Grasp(
            read_xyz(message.grasp.position), rotation, message.grasp_width, message.grasp_depth
        )
    return Target(
        id=message.id,
        label=message.label,
        label_scores=dict(zip(message.labels, map(float, message.label_scores), strict=True)),
        score=message.score,
        handling=message.handling,
        position_m=read_xyz(message.position),
        covariance_m2=np.reshape(message.covariance, (3, 3)),
        extent_m=read_xyz(message.extent),
        axis=read_xyz(message.axis),
        bearing_origin_m=read_xyz(message.bearing_origin),
        bearing=read_xyz(message.bearing),
        position_in_vehicle_m=read_xyz(message.position_in_vehicle),
        seen_by_camera=message.seen_by_camera,
        seen_by_sonar=message.seen_by_sonar,
        first_seen_ns=read_time(message.first_seen),
        last_seen_ns=read_time(message.last_seen),
        grasp=grasp,
        reason=message.reason,
        kind=message.kind,
        height_known=message.height_known,
        approved=message.approved,
        model_label=message.model_label or message.label,
        camera_sighting=_read_sighting(
            message.camera_stamp, message.camera_instance, message.camera_box
        ),
        sonar_sighting=_read_sighting(message.sonar_stamp, 0, message.sonar_box),
        status=status,
    )


def _read_sighting(stamp: Message, instance_id: int, box: Array) -> Sighting | None:
    stamp_ns = read_time(stamp)
    return Sighting(stamp_ns, instance_id, Box(*map(int, box))) if stamp_ns else None


def _write_box_pose(make: MessageFactory, target: Target) -> Message:
    x, y, z = target.axis
    turn = Rotation.from_euler("ZY", [np.arctan2(y, x), -np.arctan2(z, np.hypot(x, y))])
    return write_pose(make, target.position_m, turn.as_quat())


def _write_detection(make: MessageFactory, target: Target, header: Message) -> Message:
    covariance = np.eye(6) * UNKNOWN_ANGLE_RAD2
    covariance[:3, :3] = target.covariance_m2
    pose = _write_box_pose(make, target)
    result = make(
        "vision_msgs/msg/ObjectHypothesisWithPose",
        hypothesis=make(
            "vision_msgs/msg/ObjectHypothesis", class_id=target.label, score=target.score
        ),
        pose=make("geometry_msgs/msg/PoseWithCovariance", pose=pose, covariance=covariance.ravel()),
    )
    box = make(
        "vision_msgs/msg/BoundingBox3D", center=pose, size=write_vector(make, target.extent_m)
    )
    return make(
        "vision_msgs/msg/Detection3D", header=header, results=[result], bbox=box, id=str(target.id)
    )


def _write_target_markers(make: MessageFactory, target: Target, header: Message) -> list[Message]:
    red, green, blue = HANDLING_RGB[target.handling]
    colour = make("std_msgs/msg/ColorRGBA", r=red, g=green, b=blue, a=0.7)

    def marker(group: str, kind: int, scale: Floats, **fields: Message) -> Message:
        return make(
            "visualization_msgs/msg/Marker",
            header=header,
            ns=group,
            id=target.id,
            type=kind,
            scale=write_vector(make, scale),
            color=colour,
            **fields,
        )

    def arrow(group: str, tail_m: Floats, tip_m: Floats) -> Message:
        points = [write_point(make, tail_m), write_point(make, tip_m)]
        scale = np.array([0.01, 0.03, 0.04])
        return marker(group, ARROW, scale, points=points, pose=write_pose(make, (0, 0, 0)))

    text = f"{target.id} {target.label}"
    if target.range_known:
        anchor_m = target.position_m
        markers = [marker("boxes", CUBE, target.extent_m, pose=_write_box_pose(make, target))]
    else:
        anchor_m, text = target.bearing_origin_m + target.bearing, f"{text} (range unknown)"
        markers = [arrow("bearings", target.bearing_origin_m, anchor_m)]
    if grasp := target.grasp:
        tail_m = grasp.position_m - 0.2 * grasp.rotation[:, 2]
        markers.append(arrow("grasps", tail_m, grasp.position_m))
    pose = write_pose(make, anchor_m + np.array([0, 0, 0.25]))
    return [*markers, marker("names", TEXT, np.full(3, 0.1), pose=pose, text=text)]
