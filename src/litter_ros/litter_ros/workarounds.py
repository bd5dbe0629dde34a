"""What rclpy lacks in Humble and Jazzy. No other module reaches past its documented calls."""

import threading
from collections.abc import Iterator
from typing import Any

from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters, SetParametersAtomically
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.lifecycle import LifecycleNode
from rclpy.service import Service
from rclpy.subscription import Subscription
from rclpy.task import Future

from litter_perception.messages.factory import Message


class SturdyLifecycleNode(LifecycleNode):
    """Outlives an invalid transition, and works on while it takes new parameters.

    Parameter callbacks run on a thread of their own, one at a time and never during a transition.
    """

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        changes = MutuallyExclusiveCallbackGroup()
        for service in self.services:
            if service.srv_type is ChangeState:
                self._refuse_instead_of_raising(service)
            elif service.srv_type in (SetParameters, SetParametersAtomically):
                self.answer_from_a_thread(service)
            else:
                continue
            changes.add_entity(service)
            service.callback_group = changes

    def destroy_node(self) -> None:
        super().destroy_node()
        # While this lives, DDS neither takes leave of its peers nor frees its shared memory.
        self._state_machine.destroy_when_not_in_use()

    def _refuse_instead_of_raising(self, service: Service) -> None:
        change_state = service.callback

        def change_or_refuse(request: Message, response: Message) -> Message:
            try:
                return change_state(request, response)
            except Exception:  # rclpy does not export its class
                self.get_logger().warning("Refused a transition that is invalid in this state.")
                return ChangeState.Response(success=False)

        service.callback = change_or_refuse

    def answer_from_a_thread(self, service: Service) -> None:
        """A MultiThreadedExecutor would do this too, at a cost to every message."""
        respond = service.callback

        async def answer(request: Message, response: Message) -> Message:
            reply = Future(executor=self.executor)

            def work() -> None:
                try:
                    reply.set_result(respond(request, response))
                except Exception as error:
                    reply.set_exception(error)

            threading.Thread(target=work, name=service.srv_name, daemon=True).start()
            return await reply

        service.callback = answer


def waiting_messages(subscription: Subscription) -> Iterator[Message]:
    """Takes what the subscription's queue holds; the executor takes only one in each round."""
    for _ in range(subscription.qos_profile.depth):
        with subscription.handle:
            taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
        if taken is None:
            return
        yield taken[0]
