"""What a planner may do with a track, and why not more."""

from litter_perception.fusion import tuning
from litter_perception.fusion.geometry.viewpoint import length
from litter_perception.fusion.tracking.track import Track
from litter_perception.labels import LabelTable, StatedHandlings, leader
from litter_perception.segmentation import Handling


def judge(
    track: Track, table: LabelTable, stated: StatedHandlings, needs_approval: bool
) -> tuple[Handling, str]:
    verdict, opinion = track.verdict, track.opinion
    if verdict.label:
        meaning = table.overall_meaning({verdict.label: 1.0}, stated)
    else:
        meaning = table.overall_meaning(track.label_scores, stated, leader(opinion.kinds))
    vouched = track.camera.sure or verdict.approved or bool(verdict.label)
    if meaning == "hazard" and (vouched or track.handling == "hazard"):
        return "hazard", "it entangles, or belongs to something"
    if meaning == "living":
        return "inspect", "its label names something that lives"
    if verdict.approved and not opinion.vetoes:
        return "collect", ""
    objections = (
        (not track.camera.hits, "only the sonar has seen it, which takes some rocks for litter"),
        (
            opinion.vetoes or opinion.clear_looks < tuning.CLEAR_LOOKS,
            "the camera has just taken it for not litter",
        ),
        (meaning != "litter", "its label is not known to mean litter; see label_table"),
        (_is_strand(track), "it is shaped like a rope, whatever its label"),
        (not track.estimate.at_rest, "it has not been seen to rest"),
        (not opinion.steady, "the camera has not seen it steadily"),
        (needs_approval, "it waits for a pilot's approval"),
    )
    reason = next((reason for holds, reason in objections if holds), "")
    return "inspect" if reason else "collect", reason


def _is_strand(track: Track) -> bool:
    if track.shape is None or not track.estimate.measured:
        return False
    length_m, *others_m = track.shape.extent_m.tolist()
    thickness_m = max(others_m)
    if strand := track.strand:
        thickness_m = strand.width_rad * float(length(track.position_m - strand.origin_m))
    return length_m > max(tuning.STRAND_M, tuning.STRAND_ASPECT * thickness_m)
