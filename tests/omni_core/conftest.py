import pytest

from omnipano.omni_core.weights.checkpoint import open_checkpoint
from support import omnigen


@pytest.fixture
def oracle():
    return omnigen.tiny_diffusers()


@pytest.fixture
def folder(oracle, tmp_path):
    return omnigen.save_original(oracle, tmp_path / "OmniGen-v1")


@pytest.fixture
def base(folder):
    return open_checkpoint(folder)
