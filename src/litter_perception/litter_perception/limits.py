"""The largest inputs that are accepted. Each is well above real use, and checked before work."""

from litter_perception.errors import InputError

MAX_IMAGE_PIXELS = 8192 * 8192
MAX_PING_SAMPLES = 2048 * 8192
MAX_PROMPTS = 1000
MAX_INSTANCES = 255
MAX_MASK_PIXELS = 8 * MAX_IMAGE_PIXELS
"""In the boxes of one message's instances together."""


def check_image_size(width: int, height: int) -> None:
    if width <= 0 or height <= 0:
        raise InputError(f"the image is {width}x{height}; it needs at least one pixel")
    if width * height > MAX_IMAGE_PIXELS:
        raise InputError(
            f"the image is {width}x{height}, past the limit of {MAX_IMAGE_PIXELS:,} pixels"
        )
