import json

import pytest
import torch

from omnipano.omni_core.training.latents import encode_files
from omnipano.sphere_core.datasets.manifest import Record, read_dataset
from omnipano.sphere_core.files.writing import write_image
from omnipano.sphere_core.geometry import Viewports

LINE = {
    "task": "light",
    "instruction": "Warm é.",
    "input_images": ["a/b.png"],
    "output_image": "c.png",
}


@pytest.mark.parametrize(
    "caption", [b"A caf\xc3\xa9 hall", b"\xef\xbb\xbf A caf\xc3\xa9\r\nhall\r\n"]
)
def test_a_folder_of_captioned_panoramas_is_a_dataset(tmp_path, caption):
    for name in ("hall.v2.JPG", "._hall.v2.JPG", "Thumbs.db"):
        (tmp_path / name).touch()
    (tmp_path / "hall.v2.TXT").write_bytes(caption)

    assert read_dataset(tmp_path) == [Record("text", "A café hall", (), tmp_path / "hall.v2.JPG")]


def test_a_manifest_saved_on_windows_reads_the_same(tmp_path):
    line = json.dumps({**LINE, "input_images": ["a\\b.png"]}, ensure_ascii=False)
    (tmp_path / "manifest.jsonl").write_bytes(f"{line}\r\n\r\n".encode("utf-8-sig"))
    (tmp_path / "a").mkdir()
    for name in ("a/b.png", "c.png"):
        with pytest.raises(FileNotFoundError, match=f"{name[-5:]} doesn't exist. Put it back"):
            read_dataset(tmp_path)
        (tmp_path / name).touch()

    expected = Record("light", "Warm é.", (tmp_path / "a" / "b.png",), tmp_path / "c.png")
    assert read_dataset(tmp_path) == [expected]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "nothing to train on"),
        ({"a.png": b""}, "no caption.*a.txt"),
        ({"a.png": b"", "a.txt": "A hall".encode("utf-16")}, "a.txt is not UTF-8"),
        ({"manifest.jsonl": b'\n{"task": '}, "line 2"),
        ({"manifest.jsonl": json.dumps({**LINE, "task": "paint"}).encode()}, "one of text"),
        ({"manifest.jsonl": json.dumps({**LINE, "version": 2}).encode()}, "Update omnipano"),
    ],
)
def test_a_faulty_dataset_names_its_fault(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    with pytest.raises(ValueError, match=message):
        read_dataset(tmp_path)


def test_latents_are_cached_by_content(tmp_path):
    path, calls = tmp_path / "a.png", []

    def encoded():
        def encode(view):
            calls.append(view)
            return view.mean().expand(1, 4, 2, 2)

        return encode_files([path], Viewports(16), encode, tmp_path / "cache")[path].mean().item()

    write_image(path, torch.full((3, 16, 32), 0.2))
    assert encoded() == encoded() == pytest.approx(0.2 * 0.13025)
    assert len(calls) == 1  # six equal views, read twice
    path.unlink()
    write_image(path, torch.full((3, 16, 32), 0.8))
    assert encoded() == pytest.approx(0.8 * 0.13025)
