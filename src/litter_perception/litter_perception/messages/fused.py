"""What fusion publishes for each camera frame. The live node and replay both write through here."""

from litter_perception.messages.factory import MessageFactory, write_header
from litter_perception.messages.outputs import Messages, Wanted, picture_messages
from litter_perception.messages.segmentation import write_labels
from litter_perception.segmentation import Segmentation

FUSED_MASK_TOPIC, FUSED_LABELS_TOPIC = "fused/mask", "fused/labels"


class FusedMasks:
    def __init__(self) -> None:
        self._classes: tuple[str, ...] = ()

    def messages(self, make: MessageFactory, fused: Segmentation, wanted: Wanted) -> Messages:
        """The mask of `Fusion.relabel`, after its labels if they have changed."""
        header = write_header(make, fused.stamp_ns, fused.frame_id)
        if fused.classes != self._classes:
            self._classes = fused.classes
            yield FUSED_LABELS_TOPIC, write_labels(make, fused.classes, header)
        yield from picture_messages(
            make, FUSED_MASK_TOPIC, fused.class_mask, "mono8", header, wanted
        )
