"""Transplanting by hand: a page that shows exactly what will be saved."""

import hashlib
import itertools
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from aiohttp import web
from pydantic import Field

from litter_console.server import page_app, read_request
from litter_lab.datasets.coco import load_coco
from litter_lab.datasets.coco_writer import LABELS_FILE, CocoWriter
from litter_lab.datasets.dataset import Sample
from litter_lab.transplant.batch import Transplant
from litter_lab.transplant.paste import Cutout, Placement
from litter_perception.errors import InputError
from litter_perception.image_codec import encode_image
from litter_perception.limits import MAX_INSTANCES
from litter_perception.settings import Settings

MAX_LENGTH_PX = 8192


class PlacedObject(Settings):
    cutout: int = Field(ge=0)
    x: float = Field(ge=-MAX_LENGTH_PX, le=8 * MAX_LENGTH_PX)
    y: float = Field(ge=-MAX_LENGTH_PX, le=8 * MAX_LENGTH_PX)
    angle_deg: float
    length_px: float = Field(ge=2, le=MAX_LENGTH_PX)


class Scene(Settings):
    catalogue: str
    """Which cutouts and backgrounds its numbers mean."""
    background: int = Field(ge=0)
    objects: tuple[PlacedObject, ...] = Field(max_length=MAX_INSTANCES)
    match_water: bool


class TransplantPage:
    """Adds pictures to those that `folder` holds. Each is on disk once it is saved."""

    def __init__(
        self,
        cutouts: Sequence[Cutout],
        backgrounds: Sequence[Sample],
        folder: Path,
        description: str,
        *,
        match_water: bool,
    ) -> None:
        self._cutouts, self._backgrounds, self._folder = cutouts, backgrounds, folder
        classes = backgrounds[0].classes
        frames = [(one.name, one.truth()) for one in backgrounds]
        sources = {
            "backgrounds": [
                {"name": name, "width": frame.width, "height": frame.height}
                for name, frame in frames
            ],
            "cutouts": [
                {"label": classes[one.class_index], "shape": one.mask.shape} for one in cutouts
            ],
        }
        self._id = _digest(repr(sources).encode())
        self._catalogue = {**sources, "id": self._id, "match_water": match_water}
        self._writer = CocoWriter(folder, description)
        saved: Sequence[Sample] = ()
        if (folder / LABELS_FILE).exists():
            self._writer.resume(classes)
            saved = load_coco(folder / LABELS_FILE).samples
        self._listed = {one.name for one in saved}
        self._name_of = {
            _digest(one.path.read_bytes()): one.name for one in saved if one.path.is_file()
        }

    def __len__(self) -> int:
        return len(self._writer)

    def app(self) -> web.Application:
        app = page_app("transplant.html")
        app.router.add_get("/catalogue", self._list)
        app.router.add_get(r"/cutouts/{index:\d{1,9}}", self._thumbnail)
        app.router.add_post("/preview", self._preview)
        app.router.add_post("/save", self._save)
        return app

    async def _list(self, request: web.Request) -> web.Response:
        return web.json_response({**self._catalogue, "saved": len(self)})

    async def _thumbnail(self, request: web.Request) -> web.Response:
        if (index := int(request.match_info["index"])) >= len(self._cutouts):
            raise web.HTTPNotFound
        cutout = self._cutouts[index]
        png = encode_image(np.dstack([cutout.image_bgr, cutout.mask * np.uint8(255)]), ".png")
        return web.Response(body=png, content_type="image/png")

    async def _preview(self, request: web.Request) -> web.Response:
        image = self._compose(await read_request(request, Scene)).image()
        return web.Response(body=encode_image(image, ".jpg"), content_type="image/jpeg")

    async def _save(self, request: web.Request) -> web.Response:
        """Saving the same picture again, from whichever browser, adds nothing."""
        transplant = self._compose(await read_request(request, Scene))
        image, labels = transplant.image(), transplant.truth()
        if len(labels.instances) < len(transplant.placements):
            raise InputError("an object is hidden under another; move or remove it")
        digest = _digest(encode_image(image, ".jpg"))
        if digest not in self._name_of:
            self._writer.add(transplant.name, image, labels)
            self._listed.add(transplant.name)
            self._name_of[digest] = transplant.name
        self._writer.save()
        return web.json_response({"name": self._name_of[digest], "saved": len(self)})

    def _compose(self, scene: Scene) -> Transplant:
        if scene.catalogue != self._id:
            raise InputError("litter was started again with other pictures; reload the page")
        try:
            background = self._backgrounds[scene.background]
            cutouts = [self._cutouts[one.cutout] for one in scene.objects]
        except IndexError:
            raise InputError("the scene has a background or object that is not listed") from None
        placements = [
            Placement(cutout, one.x, one.y, one.angle_deg, one.length_px / cutout.length_px)
            for cutout, one in zip(cutouts, scene.objects, strict=True)
        ]
        numbered = (
            Transplant.onto(background, placements, number, match_water=scene.match_water)
            for number in itertools.count(len(self))
        )
        return next(one for one in numbered if self._is_free(one.name))

    def _is_free(self, name: str) -> bool:
        return name not in self._listed and not (self._folder / "images" / name).exists()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
