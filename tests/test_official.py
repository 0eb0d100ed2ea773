"""Our templates' files, folders and links, beside those of ComfyUI's official templates."""

from support.official import official_downloads
from templates.downloads import DOWNLOADS, download

UNOFFICIAL = {"flux-2-klein-4B-360-erp-outpaint-lora_V1.safetensors", "sdxl_vae.safetensors"}


def test_each_file_has_the_folder_and_link_of_an_official_template():
    offers = official_downloads()

    assert DOWNLOADS.keys() - offers.keys() == UNOFFICIAL
    for ours in map(download, DOWNLOADS.keys() - UNOFFICIAL):
        assert (ours["directory"], ours["url"]) in offers[ours["name"]]
