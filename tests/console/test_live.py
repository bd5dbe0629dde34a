"""The pilot's page in real browsers, on the camera's segmenter and fusion."""

import re
import threading
from contextlib import ExitStack

import cv2
import numpy as np
import pytest

pytest.importorskip("litter_msgs", reason="the messages are not built; run ./litter test")

from console.serving import MARKUP, Server, fits_its_width
from litter_perception.messages.images import IMAGE_TYPE
from litter_perception.messages.segmentation import LABELS_TYPE
from litter_ros.outputs import LATCHED
from painted_site import seabed
from perception.fusion import tank
from ros.fixtures import own_domain, prepare
from ros.live import Probe, Process, image_message, node_command, wait_for
from ros.vehicle import HERE_M, Vehicle

expect = pytest.importorskip("playwright.sync_api").expect

NODES = "/litter/camera_segmenter", "/litter/fusion"
BOTTLE, CAN = tank.Ball((2.5, -0.15, 0.05)), tank.Ball((3.1, 0.6, 0.05), "metal", "can")
MISSED = tank.Ball((2.0, -0.85, 0.1), radius_m=0.1)


class Dive:
    """The sonar finds two balls. The camera shows a third, and is set to report nothing."""

    def __init__(self, probe):
        self.lists = probe.collect("/litter/targets", "litter_msgs/msg/TargetArray")
        self.vehicle = Vehicle(probe, [BOTTLE, CAN])
        self.vehicle.camera, self.filming = None, True
        self._camera = probe.publisher("/camera/image_raw", IMAGE_TYPE)
        (ball,) = tank.frame([MISSED], HERE_M, 0).instances
        self.missed_box, self._image = ball.region.box, seabed(0, tank.WIDTH, tank.HEIGHT)
        self._image[ball.region.pixels()] = (30, 30, 220)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run)
        self._thread.start()

    def target(self, label):
        """As the planner has it."""
        targets = self.lists[-1].targets if self.lists else []
        return next((one for one in targets if one.label == label), None)

    def close(self):
        self._stop.set()
        self._thread.join()

    def _run(self):
        while not self._stop.wait(0.25):
            self.vehicle.step()
            if self.filming:
                stamp_ns = tank.stamp_ns(self.vehicle.time_s)
                self._camera.publish(image_message(self._image, stamp_ns, "camera_optical"))


@pytest.fixture
def graph(tmp_path):
    prepare()
    camera = node_command("camera_segmenter", threshold=1.0, max_keyframe_hz=0.02, niceness=0)
    fusion = node_command("fusion", state_file="none", approval="pilot")
    with ExitStack() as stack:
        probe = stack.enter_context(Probe(stack.enter_context(own_domain())))
        stack.enter_context(Process(camera, tmp_path / "camera.log"))
        fusion_process = stack.enter_context(Process(fusion, tmp_path / "fusion.log"))
        server = stack.enter_context(Server("console", "console_port:=0"))
        probe.await_active(*NODES)
        dive = Dive(probe)
        stack.callback(dive.close)
        yield probe, dive, server, fusion_process


def row(page, target):
    return page.get_by_role("listitem").filter(has_text=f"#{target.id} ")


def test_two_pilots_judge_and_add_targets_across_a_reload_and_a_restart(graph, open_page):
    probe, dive, server, fusion = graph

    def readers():
        return probe.node.count_subscribers("/litter/camera/preview")

    bottle = wait_for(lambda: dive.target("bottle"), "the bottle")
    can = wait_for(lambda: dive.target("can"), "the can")
    assert bottle.handling == "inspect" and not readers()

    laptop, phone = open_page(server.url), open_page(server.url, 360, 740)
    expect(laptop.get_by_text("Sonar is working")).to_be_visible()
    row(laptop, bottle).get_by_text("bottle").click()
    laptop.keyboard.press("c")
    wait_for(lambda: dive.target("bottle").approved, "the confirmation")
    expect(row(phone, bottle)).to_contain_text("confirmed")
    phone.get_by_role("button", name=f"reject #{can.id}").dblclick()
    wait_for(lambda: not dive.target("can"), "the rejection")
    assert fits_its_width(phone)

    # A decision on what another pilot has changed meanwhile is refused.
    unjudged = {"id": can.id, "action": "confirm", "revision": "0/can/"}
    assert "has changed" in laptop.request.post(server.url + "decide", data=unjudged).text()

    laptop.reload()
    row(laptop, can).get_by_text("rejected").click()
    laptop.get_by_role("button", name="Undo").click()
    assert wait_for(lambda: dive.target("can"), "the undo").id == can.id

    assert server.ctrl_c() == 0
    expect(phone.get_by_role("alert")).to_contain_text("No link")
    expect(phone.get_by_role("button", name=f"reject #{bottle.id}")).to_be_disabled()
    with Server("console", f"console_port:={server.port}"):
        expect(laptop.get_by_role("alert")).to_be_hidden()
        laptop.keyboard.press("l")
        laptop.get_by_label(f"New label for #{can.id}").fill(MARKUP)
        laptop.keyboard.press("Enter")
        assert wait_for(lambda: dive.target(MARKUP), "the new label").model_label == "can"
        expect(row(phone, can)).to_contain_text(MARKUP)
        phone.close()

        expect(laptop.locator("#cameraPanel .stale")).to_be_hidden()
        panel, (x, y, width, height) = laptop.locator("#camera").bounding_box(), dive.missed_box
        scale = min(panel["width"] / tank.WIDTH, panel["height"] / tank.HEIGHT)
        off_centre_px = np.array([x + (width - tank.WIDTH) / 2, y + (height - tank.HEIGHT) / 2])
        at = off_centre_px * scale + (panel["width"] / 2, panel["height"] / 2)
        with laptop.expect_response("**/add") as adding:
            laptop.locator("#camera").click(position=dict(zip("xy", at.tolist(), strict=True)))
        assert adding.value.text().startswith("added"), adding.value.text()
        expect(laptop.get_by_role("listitem")).to_have_count(3)
        (added,) = (one for one in dive.lists[-1].targets if one.id not in (bottle.id, can.id))
        assert added.approved
        assert added.camera_box.tolist() == pytest.approx(list(dive.missed_box), abs=6)
        expect(laptop.locator("#name")).to_contain_text(f"#{added.id} ")
        crop = laptop.request.get(f"{server.url}crops/{added.id}/camera").body()
        middle_bgr = cv2.imdecode(np.frombuffer(crop, np.uint8), cv2.IMREAD_COLOR)[96, 96]
        assert middle_bgr.tolist() == pytest.approx((30, 30, 220), abs=15)

        labels = probe.collect("/litter/camera/labels", LABELS_TYPE, LATCHED)
        laptop.get_by_role("button", name="Prompts").click()
        laptop.get_by_label("What the camera looks for").fill("red ball\n\nanchor\n")
        laptop.get_by_role("button", name="Apply").click()
        wait_for(
            lambda: labels and "anchor" in [one.class_name for one in labels[-1].class_map],
            "the new prompts",
        )

        dive.filming = False
        expect(laptop.get_by_text(re.compile(r"Frozen: \d+ s old"))).to_be_visible()
        fusion.ctrl_c()
        expect(laptop.get_by_role("alert")).to_contain_text("No targets arrive")
        laptop.close()
        wait_for(lambda: not readers(), "the console to stop reading")
