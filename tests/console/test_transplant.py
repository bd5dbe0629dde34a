"""`litter transplant --by-hand` in a real browser."""

import pytest

from console.serving import MARKUP, Server, fits_its_width
from litter_cli.commands import transplant
from litter_lab.datasets.coco_writer import LABELS_FILE
from litter_lab.datasets.load import load_dataset
from litter_lab.results import results_folder
from litter_perception.errors import InputError
from painted_site import write_clean, write_site

expect = pytest.importorskip("playwright.sync_api").expect


def test_work_by_hand_outlives_double_clicks_a_reload_a_restart_and_overwrite(open_page, tmp_path):
    labels, out = write_site(tmp_path / "litter", 2) / LABELS_FILE, tmp_path / "out"
    labels.write_text(labels.read_text().replace("crate", MARKUP))
    clean = write_clean(tmp_path / "clean", 2)
    command = ["transplant", labels, clean, "--by-hand", "--no-match-water", "--out", out]
    with Server(*command, "--port", 0) as server:
        page = open_page(server.url)
        page.on("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name=MARKUP).first.dblclick()
        canvas = page.locator("canvas").bounding_box()
        scale = canvas["width"] / 320
        page.mouse.move(canvas["x"] + 160 * scale, canvas["y"] + 120 * scale)
        page.mouse.down()
        page.mouse.move(canvas["x"] + 90 * scale, canvas["y"] + 150 * scale, steps=5)
        page.mouse.up()
        page.get_by_label("Rotate").fill("90")
        page.get_by_label("Size").fill("120")
        page.reload()
        expect(page.get_by_role("status")).to_have_text("Not saved")
        page.get_by_role("button", name="Save").dblclick()
        expect(page.get_by_role("status")).to_have_text("Saved as 000000.jpg")
        page.wait_for_function(
            "() => scene.getContext('2d').getImageData(90, 195, 1, 1).data[0] > 200"
        )
        assert page.locator("#label option").all_inner_texts() == ["all", MARKUP]
        with pytest.raises(InputError, match="another litter command"):
            transplant.command(labels, clean, out, by_hand=True)
        assert server.ctrl_c() == 0

    page.get_by_label("Background").select_option(index=1)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("litter does not answer")
    expect(page.get_by_role("status")).to_have_text("Not saved")
    with Server(*command, "--port", server.port, "--overwrite"):
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("status")).to_have_text("Saved as 000001.jpg")
        page.get_by_label("Background").select_option(index=0)
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("status")).to_have_text("Saved as 000000.jpg")

        phone = open_page(server.url, 360, 740)
        phone.get_by_role("button", name=MARKUP).first.click()
        phone.get_by_role("button", name=MARKUP).first.click()
        phone.get_by_role("button", name="Save").click()
        expect(phone.get_by_text("3 in the folder")).to_be_visible()
        assert fits_its_width(phone) and phone.locator("canvas").bounding_box()["width"] >= 320

        catalogue = page.request.get(server.url + "catalogue").json()["id"]
        scene = {"catalogue": catalogue, "background": 0, "objects": [], "match_water": True}
        crate = {"cutout": 0, "x": 50, "y": 50, "angle_deg": 0, "length_px": 40}
        for fault, cause in [
            ({"background": 7}, "not listed"),
            ({"objects": [{"cutout": 0}]}, "is missing"),
            ({"objects": [crate, crate]}, "hidden under another"),
            ({"catalogue": "other"}, "reload the page"),
        ]:
            refusal = page.request.post(server.url + "save", data=scene | fault)
            assert refusal.status == 400 and cause in refusal.text()

    with pytest.raises(InputError, match="placed by hand"):
        transplant.command(labels, clean, out, overwrite=True)
    with pytest.raises(InputError), results_folder(out, overwrite=True):
        pass
    samples = load_dataset(out).samples
    assert [len(sample.truth().instances) for sample in samples] == [1, 1, 2]
    # The 60 x 44 crate, doubled and stood on end around (90, 150), in its own colour.
    assert samples[0].truth().instances[0].region.box == pytest.approx((46, 90, 88, 120), abs=1.5)
    assert samples[0].image()[195, 90].tolist() == pytest.approx((30, 30, 220), abs=10)
