import pytest

from omnipano.sphere_core.files.images import read_image
from omnipano.sphere_core.vae import load_codec
from support.paths import EXAMPLES


@pytest.fixture(scope="session")
def codec():
    """The real SDXL VAE."""
    return load_codec()


@pytest.fixture(scope="session")
def hotel():
    """The bundled photograph, 1024x512, which the starter never trained on."""
    return read_image(EXAMPLES / "hotel_room.jpg")[0]
