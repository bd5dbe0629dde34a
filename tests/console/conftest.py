import pytest


@pytest.fixture
def open_page(browser):
    """Each page has a browser profile of its own. None may fail, or ask another server."""
    pages, faults = [], []

    def open_page(url, width=1280, height=800):
        page = browser.new_page(viewport={"width": width, "height": height})
        pages.append(page)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda one: one.url.startswith((url, "data:")) or faults.append(one))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
