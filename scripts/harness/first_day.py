"""Run templates, on real weights too, and write one page of what came out."""

import base64
import html
import json
import os
import re
import runpy
import time
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from string import Template
from threading import Event, Thread
from typing import NamedTuple
from urllib.parse import urlencode

from templates.downloads import DOWNLOADS, terms

from .environment import PYTHON, ROOT, run
from .server import PromptError, Server

# The best template whose files need no account, by the gigabytes that a card must have.
BY_CARD = {"z_image_text_to_360": 15, "sdxl_text_to_360": 0}
FETCH = (
    "import sys; from huggingface_hub import hf_hub_download as get; "
    "get(sys.argv[1], sys.argv[2], local_dir=sys.argv[3])"
)
AHEAD = {
    "yaw": 0,
    "pitch": 0,
    "roll": 0,
    "fov": 90,
    "width": 8,
    "height": 8,
    "fps": 1,
    "strokes": "",
}
HOURS = 3  # that one template may take
PAGE = Template("""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>$title</title>
<style>body { font: 16px sans-serif; max-width: 960px; margin: auto } p { white-space: pre-line }
body > .sphere { position: sticky; top: 0; height: 55vh }</style>
<h1>$title</h1>
<p>$machine</p>
$player
$sections
</html>
""")


class Result(NamedTuple):
    """`text` has the figures, or else what went wrong."""

    name: str
    text: str
    jpeg: bytes | None = None


def prompt_of(name: str) -> dict:
    return json.loads((ROOT / "workflows" / "api" / f"{name}.json").read_bytes())


def files_of(prompt: dict) -> list[tuple[dict, str]]:
    """Each node that loads a file, with the name of that input."""
    return [
        (part, key)
        for part in prompt.values()
        for key, value in part["inputs"].items()
        if "Loader" in part["class_type"] and str(value).endswith(".safetensors")
    ]


def fetch_one(server: Server, models: Path, ask: Callable[[str], bool]) -> None:
    """Download the model that suits the card, unless it is there."""
    card = server.call("/system_stats")["devices"][0]
    gigabytes = card["vram_total"] / 2**30 if card["type"] == "cuda" else 0
    name = next(name for name, needed in BY_CARD.items() if gigabytes >= needed)
    names = [part["inputs"][key] for part, key in files_of(prompt_of(name))]
    if missing := [n for n in names if not (models / DOWNLOADS[n].directory / n).exists()]:
        lines = [f"  {n}, from {DOWNLOADS[n].repository}" for n in missing]
        about = terms(missing).replace("**", "")
        if not ask("\n".join([f"For {card['name']}, {name} needs:", *lines, about])):
            raise OSError("Nothing was downloaded.")
    quiet = {**os.environ, "HF_HUB_DISABLE_TELEMETRY": "1"}
    for name in missing:
        file, partial = DOWNLOADS[name], models / ".downloading"
        run(PYTHON, "-c", FETCH, file.repository, file.path + name, partial, env=quiet)
        (models / file.directory).mkdir(parents=True, exist_ok=True)
        (partial / file.path / name).rename(models / file.directory / name)


def run_templates(server: Server) -> list[Result]:
    """Each template for a large model. One whose files the server lacks is only listed.

    Those that train, or that wait for the user's strokes, are left out.
    """
    schemas, results = server.call("/object_info"), []
    for path in sorted((ROOT / "workflows" / "api").glob("*.json")):
        prompt = prompt_of(path.stem)
        files = {part["inputs"][key] for part, key in files_of(prompt)}
        if files <= {"sdxl_vae.safetensors"} or re.search("dataset|train|paint_over", path.stem):
            continue
        if missing := _use_own_files(prompt, schemas):
            results.append(Result(path.stem, f"Not run. It needs {', '.join(missing)}."))
            continue
        print(f"Running {path.stem}", flush=True)
        results.append(measured(server, path.stem, prompt))
    return sorted(results, key=lambda result: result.jpeg is None)


def write_page(server: Server, results: list[Result], folder: Path, title: str) -> Path:
    """A new file that needs no network. It names the card and the versions, and no path."""
    stats, sections, rooms = server.call("/system_stats"), [], []
    card, system = stats["devices"][0], stats["system"]
    machine = (
        f"{card['name']}, {card['vram_total'] / 2**30:.0f} GB. ComfyUI "
        f"{system['comfyui_version']}, torch {system['pytorch_version']}, {system['os']}."
    )
    for name, text, jpeg in results:
        sections.append(f"<h2>{html.escape(name)}</h2>\n<p>{html.escape(text)}</p>")
        if jpeg:
            data = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
            rooms.append({"id": str(len(rooms)), "title": name, "levels": [{"eyes": [data]}]})
            sections.append(f'<a href="#{rooms[-1]["id"]}">Show it above</a>')
    # The pack is not installed in the Python that runs the demo.
    player_html = runpy.run_path(str(ROOT / "sphere_core" / "files" / "player.py"))["player_html"]
    player = player_html({"title": title, "rooms": rooms}) if rooms else ""
    parts = {"title": title, "machine": html.escape(machine), "sections": "\n".join(sections)}
    path = folder / f"demo_{time.strftime('%Y%m%d_%H%M%S')}.html"
    folder.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(PAGE.substitute(parts, player=player))
    return path


def _use_own_files(prompt: dict, schemas: dict) -> list[str]:
    """Name each file as the server does, which may be in a subfolder. Returns those it lacks."""
    missing = []
    for part, key in files_of(prompt):
        kind, *options = schemas[part["class_type"]]["input"]["required"][key]
        listed = kind if isinstance(kind, list) else options[0]["options"]
        own, wanted = {PureWindowsPath(name).name: name for name in listed}, part["inputs"][key]
        missing += [wanted] * (wanted not in own)
        part["inputs"][key] = own.get(wanted, wanted)
    return missing


def _is_video(part: dict) -> bool:
    return part["class_type"] == "CreateVideo"


def measured(server: Server, name: str, prompt: dict) -> Result:
    """Run a prompt, and score the panorama that it saves."""
    saved = next(p["inputs"]["panorama"] for p in prompt.values() if "Save" in p["class_type"])
    saved = prompt[saved[0]]["inputs"]["images"] if _is_video(prompt[saved[0]]) else saved
    prompt["viewer"] = {"class_type": "OmniPanoPreview", "inputs": AHEAD | {"panorama": saved}}
    prompt["measure"] = {"class_type": "OmniPanoMeasure", "inputs": {"panorama": saved}}
    used, done, start = [], Event(), time.monotonic()

    def watch_memory() -> None:
        while not (used and done.wait(0.5)):
            card = server.call("/system_stats")["devices"][0]
            used.append(card["vram_total"] - card["vram_free"])

    (watcher := Thread(target=watch_memory, daemon=True)).start()
    try:
        outputs = server.wait(server.queue(prompt), HOURS * 3600)
    except PromptError as error:
        return Result(name, f"It failed: {error}")
    finally:
        done.set()
        watcher.join()
    notes = [note for output in outputs.values() for note in output.get("note", ()) if note]
    cost = f"{time.monotonic() - start:.1f} seconds, and {max(used) / 2**30:.1f} GB at the peak."
    notes += [
        f"Saved {file['filename']}" for each in outputs.values() for file in each.get("files", ())
    ]
    frame = outputs["viewer"]["panoramas"][0]
    jpeg = server.read(f"/view?{urlencode({key: frame[key] for key in ('filename', 'type')})}")
    return Result(name, "\n".join([cost, outputs["measure"]["report"][0], *notes]), jpeg)
