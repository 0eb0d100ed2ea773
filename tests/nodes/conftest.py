import pytest
from playwright.sync_api import sync_playwright

from support.canvas import launch, open_canvas
from support.stocked import stock, stocked_server


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real ComfyUI for all tests, with tiny OmniGens and faulty files in its folders."""
    base = tmp_path_factory.mktemp("comfyui")
    stock(base)
    with stocked_server(base) as running:
        yield running


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as running:
        yield running


@pytest.fixture(scope="module")
def browser(playwright):
    with launch(playwright) as running:
        yield running


@pytest.fixture(scope="session")
def canvas(server):
    """The real frontend, with the classic canvas. A test can't have both this and `browser`."""
    with sync_playwright() as own, launch(own) as browser, open_canvas(browser, server) as page:
        yield page


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The tests of `canvas` come last, since an open page uses CPU and holds the event loop."""
    items.sort(key=lambda item: "canvas" in item.fixturenames)
