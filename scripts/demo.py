"""Set everything up, start a real ComfyUI, and relight two real panoramas by instruction."""

import argparse
import contextlib
import json
import shutil
import sys
from pathlib import Path

from harness.environment import CACHE, ROOT, set_up
from harness.server import serve

WORKFLOWS = ROOT / "workflows"
JOBS = {"hotel_room.jpg": "A tagged photograph", "sunset.exr": "An HDR panorama with a sun"}
LOAD = "7"  # the number of the template's Load Panorama


def offer_workflows(folder: Path) -> None:
    """Put the templates in the canvas's sidebar, but keep any that the user saved over."""
    folder.mkdir(parents=True, exist_ok=True)
    for template in WORKFLOWS.glob("*.json"):
        if not (folder / template.name).exists():
            shutil.copy(template, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panoramas", nargs="*", type=Path, help="your own, to relight too")
    parser.add_argument("--serve", action="store_true", help="then leave the canvas open")
    args = parser.parse_args()

    set_up()
    print("Starting ComfyUI", flush=True)
    with serve(CACHE / "demo", ROOT / "output") as server:
        graph = json.loads((WORKFLOWS / "api" / "instruction_edit.json").read_bytes())
        jobs = {f"example: {name}": title for name, title in JOBS.items()}
        for path in args.panoramas:
            shutil.copyfile(path, server.base / "input" / path.name)
            jobs[path.name] = path.name
        for name, title in jobs.items():
            graph[LOAD]["inputs"]["image"] = name
            print(f"{title}, in warm light:", *server.run(graph), flush=True)
        print("The small starter model chose the light, and each picture keeps its own pixels.")
        if args.serve:
            offer_workflows(server.base / "user" / "default" / "workflows")
            print(f"The canvas is at {server.url}; see Workflows. Ctrl+C stops it.", flush=True)
            with contextlib.suppress(KeyboardInterrupt):
                server.process.wait()


if __name__ == "__main__":
    try:
        main()
    except (RuntimeError, OSError) as error:
        sys.exit(str(error))
