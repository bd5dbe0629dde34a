"""Calls the nodes' services from the web server's event loop."""

import asyncio

from rclpy.node import Node

from litter_perception.errors import LitterError
from litter_perception.messages.factory import Message
from litter_ros.factory import interface_class

TIMEOUT_S = 45.0


class Service:
    def __init__(self, node: Node, name: str, typename: str, server: str) -> None:
        """`server` names the node in errors. `node` must spin on another thread."""
        self._kind, self._server = interface_class(typename), server
        self._client = node.create_client(self._kind, name)

    async def call(self, **fields: object) -> Message:
        if not self._client.service_is_ready():
            raise LitterError(f"{self._server} is not running")
        loop, answered = asyncio.get_running_loop(), asyncio.Event()
        reply = self._client.call_async(self._kind.Request(**fields))
        reply.add_done_callback(
            lambda _: loop.is_closed() or loop.call_soon_threadsafe(answered.set)
        )
        try:
            await asyncio.wait_for(answered.wait(), TIMEOUT_S)
        except asyncio.TimeoutError:
            self._client.remove_pending_request(reply)
            raise LitterError(f"{self._server} did not answer in {TIMEOUT_S:.0f} s") from None
        return reply.result()

    async def ask(self, **fields: object) -> str:
        """For a service that answers with `success` and `message`."""
        reply = await self.call(**fields)
        if not reply.success:
            raise LitterError(reply.message)
        return str(reply.message)
