"""The base of all four nodes: lifecycle, parameters, diagnostics and rejecting bad messages."""

import os
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, ClassVar, Generic, TypeVar

from diagnostic_msgs.msg import DiagnosticStatus
from rcl_interfaces.msg import SetParametersResult
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.lifecycle import LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile

from litter_perception.errors import LitterError, SettingsError
from litter_perception.messages.factory import Message
from litter_perception.node_settings import NODE_SETTINGS, NodeSettings
from litter_perception.settings import OFF
from litter_ros.diagnostics import DIAGNOSTICS_PERIOD_S, Diagnostics
from litter_ros.factory import interface_class
from litter_ros.health import Health
from litter_ros.inputs import FOLLOW_PERIOD_S, FollowedTopic
from litter_ros.outputs import RELIABLE, Outputs
from litter_ros.parameters import declare_settings, from_parameters
from litter_ros.respawn import CANNOT_START
from litter_ros.twins import TwinWatch
from litter_ros.watchdog import Fault, Watchdog
from litter_ros.workarounds import SturdyLifecycleNode, waiting_messages

SettingsT = TypeVar("SettingsT", bound=NodeSettings)
Callback = Callable[[Message], None]


class StageNode(SturdyLifecycleNode, Generic[SettingsT]):
    """A subclass builds its stage and outputs in `load`, and connects its inputs in `start`.

    What `start` makes through `listen`, `subscribe`, `every`, `on_demand` and `serve` is gone
    again on deactivation. All of their callbacks run on one thread.
    """

    default_name: ClassVar[str]
    live_settings: ClassVar[frozenset[str]] = frozenset()
    """The settings that may change while the node is configured; see `reconfigure`."""
    settings: SettingsT

    def __init__(self, **options: Any) -> None:
        super().__init__(
            self.default_name, automatically_declare_parameters_from_overrides=True, **options
        )
        settings_class: Any = NODE_SETTINGS[self.default_name]
        self.settings = declare_settings(self, settings_class)
        self.add_on_set_parameters_callback(self._set_parameters)
        self.outputs = Outputs(self)
        self.health, self.watchdog, self._twins = Health(), Watchdog(), TwinWatch(self)
        self.while_configured, self.while_active = ExitStack(), ExitStack()
        self._phase = "unconfigured"
        self._failure = ""
        self._fault: Fault | None = None
        self._reported_s = 0.0
        self._inputs: list[FollowedTopic] = []
        # Wall time, so that a node without its /clock still says what it waits for.
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = Diagnostics(self)
        self.create_timer(DIAGNOSTICS_PERIOD_S, self._diagnose, clock=self._steady_clock)

    def load(self) -> None:
        """Builds the stage from `settings`, and advertises its outputs."""
        raise NotImplementedError

    def start(self) -> None:
        """Connects the inputs."""
        raise NotImplementedError

    def reconfigure(self, settings: SettingsT) -> None:
        """Applies a change of `live_settings`, or raises and changes nothing.

        It may take seconds: messages go on arriving meanwhile, on another thread.
        """

    def problems(self) -> list[str]:
        """Why an active stage is silent or degraded. Each is logged when it first appears."""
        return []

    def details(self) -> dict[str, object]:
        """A configured stage's own values for `/diagnostics`."""
        return {}

    def listen(
        self,
        topic: str,
        typenames: Sequence[str],
        callback: Callback,
        *,
        optional: bool = False,
        wanted: Callable[[], bool] = lambda: True,
    ) -> None:
        """Reads a user's topic with any QoS, warning of its silence unless it is `optional`."""
        if topic == OFF:
            return
        guarded = self.rejecting(f"a message of {topic}")(callback)
        source = FollowedTopic(self, topic, typenames, guarded, optional=optional, wanted=wanted)
        self._inputs.append(source)
        self.while_active.callback(self._inputs.remove, source)
        self.while_active.callback(source.close)

    def subscribe(
        self, topic: str, typename: str, callback: Callback, qos: QoSProfile = RELIABLE
    ) -> None:
        """Reads a topic whose type and QoS are fixed, such as `/tf`."""
        kind, guarded = interface_class(typename), self.rejecting(f"a message of {topic}")(callback)

        def take_all(message: Message) -> None:
            # rclpy takes one message of each topic in turn, so a fast topic would fall ever
            # further behind a slow one whose messages are costly.
            guarded(message)
            for waiting in waiting_messages(subscription):
                guarded(waiting)

        subscription = self.create_subscription(kind, topic, take_all, qos)
        self.while_active.callback(self.destroy_subscription, subscription)

    def every(self, period_s: float, callback: Callable[[], None]) -> None:
        guarded = self.rejecting(f"the timer of {period_s:.2g} s")(callback)
        timer = self.create_timer(period_s, guarded, clock=self._steady_clock)
        self.while_active.callback(self.destroy_timer, timer)

    def on_demand(self, job: str, callback: Callable[[], None]) -> Callable[[], None]:
        """Gives a trigger. However often it is pulled, the callback runs once, when it can."""
        condition = self.create_guard_condition(self.rejecting(job)(callback))
        self.while_active.callback(self.destroy_guard_condition, condition)
        return condition.trigger

    def serve(
        self,
        name: str,
        typename: str,
        callback: Callable[[Message, Message], Message],
        *,
        slow: bool = False,
    ) -> None:
        """A `slow` service answers from a thread of its own, so that messages go on arriving."""
        watched = self.watchdog.watching(f"a call of {name}")(callback)
        group = MutuallyExclusiveCallbackGroup() if slow else None
        service = self.create_service(
            interface_class(typename), name, watched, callback_group=group
        )
        if slow:
            self.answer_from_a_thread(service)
        self.while_active.callback(self.destroy_service, service)

    def counted(self, callback: Callback) -> Callback:
        """Makes a callback's messages those whose rate and latency the diagnostics give."""

        def count(message: Message) -> None:
            arrival_s = time.monotonic()
            self.health.count("received")
            callback(message)
            self.health.processed(arrival_s)

        return count

    @contextmanager
    def rejecting(self, job: str = "a callback") -> Iterator[None]:
        """No message ends a node: a failure is counted and named, and the next one is taken."""
        try:
            with self.watchdog.watching(job):
                yield
        except LitterError as error:
            self.health.rejected(str(error))
        except Exception as error:
            self.health.rejected(f"internal error: {error!r}")
            self.get_logger().error(traceback.format_exc(), throttle_duration_sec=10)

    def check(self) -> Fault | None:
        """For a thread of its own, which reports a fault even while the executor is stuck."""
        refusal, known = self._twins.refusal, self._fault
        self._fault = Fault(refusal, CANNOT_START) if refusal else self.watchdog.check()
        is_overdue = time.monotonic() - self._reported_s > 1.2 * DIAGNOSTICS_PERIOD_S
        if self._fault and (is_overdue or not known or self._fault.exit_status):
            self._report([], {})
        return self._fault

    def halt(self) -> None:
        """Stops work ahead of the process's exit, without waiting long."""

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        # On Linux this holds for this thread and those that it starts, and spares DDS's.
        os.nice(max(0, self.settings.niceness - os.nice(0)))
        self.while_configured.callback(self.outputs.close)
        return self._enter("inactive", self.load, self.while_configured)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.every(FOLLOW_PERIOD_S, self._follow_inputs)
        return self._enter("active", self.start, self.while_active)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._leave_for("inactive", self.while_active)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._leave_for("unconfigured", self.while_configured)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        return self._leave_for("finalized", self.while_active, self.while_configured)

    def _enter(
        self, phase: str, step: Callable[[], None], undo: ExitStack
    ) -> TransitionCallbackReturn:
        try:
            step()
        except Exception as error:  # rclpy would swallow it
            self._failure = self._log_failure(error)
            undo.close()
            return TransitionCallbackReturn.FAILURE
        self._phase, self._failure = phase, ""
        if phase == "active":
            self.get_logger().info("Active.")
        return TransitionCallbackReturn.SUCCESS

    def _log_failure(self, error: Exception) -> str:
        """Returns its cause in one line. Only a fault of our own gets a traceback."""
        expected = isinstance(error, LitterError | OSError)
        self.get_logger().error(str(error) if expected else traceback.format_exc())
        return str(error) if expected else repr(error)

    def _leave_for(self, phase: str, *stacks: ExitStack) -> TransitionCallbackReturn:
        for stack in stacks:
            stack.close()
        self._phase, self._failure = phase, ""
        return TransitionCallbackReturn.SUCCESS

    def _follow_inputs(self) -> None:
        for source in self._inputs:
            if made := source.follow():
                reliability = made.reliability.name.lower()
                self.get_logger().info(f"Reading {made.topic} ({made.typename}, {reliability}).")

    def _set_parameters(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = from_parameters(parameters)
        try:
            settings = self.settings.parse(self.settings.model_dump() | changes, self.get_name())
            if changes and self._phase != "unconfigured":
                for name in changes.keys() - self.live_settings:
                    if getattr(settings, name) != getattr(self.settings, name):
                        raise SettingsError(
                            f"'{name}' can change only while the node is unconfigured"
                        )
                self.reconfigure(settings)
        except Exception as error:
            return SetParametersResult(successful=False, reason=self._log_failure(error))
        self.settings = settings
        return SetParametersResult(successful=True)

    def _diagnose(self) -> None:
        self._twins.look()
        if self._failure:
            self._diagnostics.publish(DiagnosticStatus.ERROR, self._failure, self._values())
        elif self._phase != "active":
            self._report([f"the node is {self._phase}"], {})
        else:
            silences = [problem for source in self._inputs if (problem := source.problem())]
            self._report(silences + self.health.problems() + self.problems(), self.details())

    def _report(self, problems: list[str], details: dict[str, object]) -> None:
        fault, self._reported_s = self._fault, time.monotonic()
        error = fault.cause if fault else ""
        self._diagnostics.report(problems, self._values() | details, error=error)

    def _values(self) -> dict[str, object]:
        return {"state": self._phase} | self.health.values() | self._twins.values()
