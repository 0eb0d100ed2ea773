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


@pytest.fixture(scope="module")
def canvas(server, browser):
    """The real frontend, with the classic canvas."""
    with open_canvas(browser, server) as page:
        yield page
