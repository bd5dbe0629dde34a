"""The console on a result folder."""

import asyncio
from collections.abc import AsyncIterator

from aiohttp import web

from litter_console.board import Board, Card, Health, PilotAction, View
from litter_console.console import console_app
from litter_lab.survey.folder import SurveyFolder
from litter_lab.survey.layout import REVIEW_FILE
from litter_lab.survey.model import Item
from litter_perception.errors import LitterError

PAUSE_S = 1.0


class Exporter:
    """Rewrites the tables, maps and report after decisions, without holding up the next."""

    def __init__(self, result: SurveyFolder) -> None:
        self.health = Health("Exports", "good", "up to date")
        self._result = result
        self._due = False
        self._task: asyncio.Task[None] | None = None

    def request(self) -> None:
        self._due, self.health = True, Health("Exports", "warn", "being updated")
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._catch_up())

    async def finish(self) -> None:
        if self._task:
            await self._task
        if self._due:
            self._result.write_outputs()

    async def _catch_up(self) -> None:
        try:
            while self._due:
                await asyncio.sleep(PAUSE_S)
                self._due = False
                await asyncio.to_thread(self._result.write_outputs)
        except (OSError, LitterError) as error:
            self._due, self.health = True, Health("Exports", "bad", f"out of date: {error}")
        else:
            self.health = Health("Exports", "good", "up to date")


class ReviewBoard(Board):
    def __init__(self, result: SurveyFolder, exporter: Exporter) -> None:
        self._result, self._exporter = result, exporter
        self._cards = {one.id: _card(one) for one in result.items() if one.status != "merged"}
        self._track_m = tuple((round(x, 2), round(y, 2)) for x, y in result.survey.track_m)
        self._has_video = result.video is not None

    def view(self) -> View:
        survey = self._result.survey
        return View(
            "review",
            survey.name,
            self._cards,
            tuple(survey.classes),
            (self._exporter.health,),
            track_m=self._track_m,
            z_down=survey.z_down,
            has_video=self._has_video,
        )

    def crop(self, target_id: int, sensor: str) -> bytes | None:
        return self._result.picture(target_id, sensor)

    async def decide(self, target_id: int, action: PilotAction, label: str) -> str:
        self._cards[target_id] = _card(self._result.decide(target_id, action, label))
        self._exporter.request()
        return ""


def review_app(result: SurveyFolder) -> web.Application:
    exporter = Exporter(result)

    async def video(request: web.Request) -> web.FileResponse:
        if result.video is None:
            raise web.HTTPNotFound
        return web.FileResponse(result.video)

    async def keep_exports(app: web.Application) -> AsyncIterator[None]:
        # An earlier review may have been killed between a decision and its exports.
        if (result.path / REVIEW_FILE).exists():
            exporter.request()
        yield
        await exporter.finish()

    app = console_app(ReviewBoard(result, exporter))
    app.router.add_get("/video", video)
    app.cleanup_ctx.append(keep_exports)
    return app


def _card(item: Item) -> Card:
    rejected = item.status == "rejected"
    notes = (
        [] if item.time_s is None else ["seen at {}:{:02d}".format(*divmod(round(item.time_s), 60))]
    )
    if item.status not in ("confirmed", "rejected"):
        notes.append(item.status)
    return Card(
        id=item.id,
        label=item.label,
        model_label=item.model_label,
        kind=item.kind,
        handling=item.handling,
        score=item.score,
        verdict="rejected" if rejected else "confirmed" if item.approved else "",
        note=", ".join(notes),
        position_m=(item.position_m[0], item.position_m[1]) if item.position_m else None,
        pictures=dict.fromkeys(item.pictures, 0),
        video_s=item.video_s,
        counted=item.counted or rejected,
    )
