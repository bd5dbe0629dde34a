"""The routes that only the live console has: adding a missed object, and the prompts."""

from aiohttp import web
from pydantic import Field
from rclpy.node import Node
from rclpy.parameter import Parameter

from litter_console.console import console_app
from litter_console.live.board import LiveBoard
from litter_console.live.services import Service
from litter_console.server import read_request
from litter_perception.camera.vocabulary import Words
from litter_perception.configuration import Configuration
from litter_perception.errors import LitterError
from litter_perception.limits import MAX_PROMPTS
from litter_perception.messages.factory import write_time
from litter_perception.settings import Settings
from litter_perception.stamps import NS_PER_S
from litter_ros.factory import make


class Click(Settings):
    stamp_ns: int = Field(ge=0, lt=2**31 * NS_PER_S)
    x: int = Field(ge=0, lt=2**32)
    y: int = Field(ge=0, lt=2**32)


class Prompts(Settings):
    prompts: tuple[Words, ...] = Field(max_length=MAX_PROMPTS)


def live_app(node: Node, configuration: Configuration) -> web.Application:
    adder, getter, setter = (
        Service(node, configuration.resolve(name), typename, "the camera's segmenter")
        for name, typename in (
            ("add_target", "litter_msgs/srv/AddTarget"),
            ("camera_segmenter/get_parameters", "rcl_interfaces/srv/GetParameters"),
            ("camera_segmenter/set_parameters", "rcl_interfaces/srv/SetParameters"),
        )
    )

    async def add(request: web.Request) -> web.Response:
        click = await read_request(request, Click)
        stamp = write_time(make, click.stamp_ns)
        return web.Response(text=await adder.ask(stamp=stamp, x=click.x, y=click.y))

    async def get_prompts(request: web.Request) -> web.Response:
        values = (await getter.call(names=["prompts"])).values
        return web.json_response(
            [one for value in values for one in value.string_array_value if one]
        )

    async def set_prompts(request: web.Request) -> web.Response:
        # ROS cannot type an empty list, so [""] stands for one.
        prompts = list((await read_request(request, Prompts)).prompts) or [""]
        parameter = Parameter("prompts", value=prompts).to_parameter_msg()
        (result,) = (await setter.call(parameters=[parameter])).results
        if not result.successful:
            raise LitterError(result.reason)
        return web.Response()

    app = console_app(LiveBoard(node, configuration))
    app.router.add_post("/add", add)
    app.router.add_get("/prompts", get_prompts)
    app.router.add_post("/prompts", set_prompts)
    return app
