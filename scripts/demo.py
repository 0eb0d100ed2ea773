"""Set everything up, start a real ComfyUI, and run the bundled workflows on the starter."""

import argparse
import contextlib
import json
import shutil
import sys
from pathlib import Path

from harness.environment import CACHE, ROOT, set_up
from harness.server import serve

WORKFLOWS = ROOT / "workflows"
JOBS = {
    "text_to_360": "Generated from text",
    "instruction_edit": "The example panorama, relit",
    "outpaint": "Outpainted from one view",
    "asig_text_to_sphere": "Generated on the icosahedron",
}


def offer_workflows(folder: Path) -> None:
    """Put the templates in the canvas's sidebar, but keep any that the user saved over."""
    folder.mkdir(parents=True, exist_ok=True)
    for template in WORKFLOWS.glob("*.json"):
        if not (folder / template.name).exists():
            shutil.copy(template, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--serve", action="store_true", help="then leave the canvas open")
    args = parser.parse_args()

    set_up()
    print("Starting ComfyUI", flush=True)
    with serve(CACHE / "demo", ROOT / "output") as server:
        for name, title in JOBS.items():
            graph = json.loads((WORKFLOWS / "api" / f"{name}.json").read_bytes())
            print(f"{title}:", *server.run(graph), flush=True)
        print("These come from the small starter models, which are not for production.")
        if args.serve:
            offer_workflows(server.base / "user" / "default" / "workflows")
            print(f"The canvas is at {server.url}; see Workflows. Ctrl+C stops it.", flush=True)
            with contextlib.suppress(KeyboardInterrupt):
                server.process.wait()


if __name__ == "__main__":
    try:
        main()
    except (RuntimeError, TimeoutError) as error:
        sys.exit(str(error))
