"""Camera models fitted on labels: the shipped ones, and those of `litter train` and `adapt`."""

from litter_perception.camera.model import CameraModel
from litter_perception.camera.settings import CameraSettings
from litter_perception.camera.trained.config import MASK_RCNN_KIND, open_camera_model
from litter_perception.camera.trained.patch_model import PatchModel
from litter_perception.inference.runtime import Runtime


def load_trained(name_or_path: str, settings: CameraSettings, runtime: Runtime) -> CameraModel:
    folder = open_camera_model(name_or_path)
    if folder.kind == MASK_RCNN_KIND:
        # Its control flow depends on the picture, so it cannot be compiled and needs PyTorch.
        from litter_perception.camera.trained.mask_rcnn import MaskRcnnModel

        return MaskRcnnModel.load(folder, runtime.device, settings)
    return PatchModel.load(folder, runtime)
