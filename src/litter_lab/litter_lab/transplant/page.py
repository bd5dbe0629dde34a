"""Transplanting by hand: a page on loopback that shows exactly what will be saved."""

import json
import secrets
import threading
from collections.abc import Sequence
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any

import numpy as np
from pydantic import Field

from litter_lab.datasets.coco_writer import CocoWriter
from litter_lab.datasets.dataset import Sample
from litter_lab.transplant.batch import Transplant
from litter_lab.transplant.paste import Cutout, Placement
from litter_perception.errors import InputError, LitterError
from litter_perception.image_codec import encode_image
from litter_perception.limits import MAX_INSTANCES
from litter_perception.settings import Settings

MAX_REQUEST_BYTES = 2**20
MAX_LENGTH_PX = 8192
FILES = {"": ("page.html", "text/html"), "page.js": ("page.js", "text/javascript")}
POLICY = "default-src 'self'; img-src 'self' blob: data:; style-src 'unsafe-inline'"


class PlacedObject(Settings):
    cutout: int = Field(ge=0)
    x: float = Field(ge=-MAX_LENGTH_PX, le=8 * MAX_LENGTH_PX)
    y: float = Field(ge=-MAX_LENGTH_PX, le=8 * MAX_LENGTH_PX)
    angle_deg: float
    length_px: float = Field(ge=2, le=MAX_LENGTH_PX)


class Scene(Settings):
    background: int = Field(ge=0)
    objects: tuple[PlacedObject, ...] = Field(max_length=MAX_INSTANCES)
    match_water: bool


class Studio:
    """What the page can ask for."""

    def __init__(
        self, cutouts: Sequence[Cutout], backgrounds: Sequence[Sample], writer: CocoWriter
    ) -> None:
        self._cutouts = cutouts
        self._backgrounds = backgrounds
        self._writer = writer
        self._saving = threading.Lock()

    def catalogue(self) -> dict[str, Any]:
        classes = self._backgrounds[0].classes
        frames = [(one.name, one.truth()) for one in self._backgrounds]
        return {
            "backgrounds": [
                {"name": name, "width": frame.width, "height": frame.height}
                for name, frame in frames
            ],
            "cutouts": [
                {"label": classes[one.class_index], "shape": one.mask.shape}
                for one in self._cutouts
            ],
        }

    def thumbnail(self, index: int) -> bytes:
        cutout = self._cutouts[index]
        return encode_image(np.dstack([cutout.image_bgr, cutout.mask * np.uint8(255)]), ".png")

    def preview(self, scene: Scene) -> bytes:
        return encode_image(self._compose(scene).image(), ".jpg")

    def save(self, scene: Scene) -> dict[str, Any]:
        with self._saving:
            transplant = self._compose(scene)
            self._writer.add(transplant.name, transplant.image(), transplant.truth())
            self._writer.save()
            return {"name": transplant.name, "saved": len(self._writer)}

    def _compose(self, scene: Scene) -> Transplant:
        placements = []
        for one in scene.objects:
            cutout = self._cutouts[one.cutout]
            scale = one.length_px / cutout.length_px
            placements.append(Placement(cutout, one.x, one.y, one.angle_deg, scale))
        background = self._backgrounds[scene.background]
        number = len(self._writer)
        return Transplant.onto(background, placements, number, match_water=scene.match_water)


class PageServer(ThreadingHTTPServer):
    """Answers only under a random path, which other sites open in the browser cannot know."""

    def __init__(self, studio: Studio, port: int = 0) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(f"cannot listen on port {port}: {error.strerror}") from None
        self.studio = studio
        self.root = f"/{secrets.token_urlsafe(16)}/"
        self.url = f"http://127.0.0.1:{self.server_port}{self.root}"


class _Handler(BaseHTTPRequestHandler):
    server: PageServer

    def do_GET(self) -> None:
        try:
            status, (body, media_type) = HTTPStatus.OK, self._answer()
        except LookupError:
            status, body, media_type = (
                HTTPStatus.NOT_FOUND,
                b"There is no such thing.",
                "text/plain",
            )
        except (LitterError, ValueError, OSError) as error:
            status, body, media_type = HTTPStatus.BAD_REQUEST, str(error).encode(), "text/plain"
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", POLICY)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        """A drag makes dozens of requests a second."""

    def _answer(self) -> tuple[bytes, str]:
        if not self.path.startswith(self.server.root):
            raise LookupError
        studio, route = self.server.studio, self.path.removeprefix(self.server.root)
        match self.command, route.split("/"):
            case "GET", ["catalogue"]:
                return json.dumps(studio.catalogue()).encode(), "application/json"
            case "GET", ["cutouts", index]:
                return studio.thumbnail(int(index)), "image/png"
            case "POST", ["preview"]:
                return studio.preview(self._scene()), "image/jpeg"
            case "POST", ["save"]:
                return json.dumps(studio.save(self._scene())).encode(), "application/json"
        name, media_type = FILES[route]
        return (files(__package__) / "templates" / name).read_bytes(), media_type

    def _scene(self) -> Scene:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 <= length <= MAX_REQUEST_BYTES:
            raise InputError(
                f"the request has {length:,} bytes; the limit is {MAX_REQUEST_BYTES:,}"
            )
        return Scene.parse(json.loads(self.rfile.read(length)), "the scene")
