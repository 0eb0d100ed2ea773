import shutil

import pytest

from harness.environment import ROOT
from omnipano.sphere_core.files.reading import read_image
from omnipano.sphere_core.vae.codec import load_codec
from support import winograd
from support.paths import EXAMPLES

winograd.install()


@pytest.fixture(scope="session")
def codec():
    """The real SDXL VAE."""
    return load_codec()


@pytest.fixture(scope="session")
def hotel():
    """The bundled photograph, 1024x512, which the starter never trained on."""
    return read_image(EXAMPLES / "hotel_room.jpg")[0]


@pytest.fixture
def released(tmp_path):
    """A folder of what version 1 of our formats stored."""
    shutil.unpack_archive(ROOT / "tests" / "released" / "version_1.zip", tmp_path / "released")
    return tmp_path / "released"


def pytest_collection_modifyitems(items):
    """What needs a server, a browser or a download is slow, and so is what is marked so."""
    for item in items:
        if {"server", "codec", "vae", "older_host"} & {
            *item.fixturenames
        } or "nodes" in item.path.parts:
            item.add_marker("slow")
