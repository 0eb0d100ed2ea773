"""Set everything up, start a real ComfyUI, and relight two real panoramas by instruction.

With --real, download one large model that fits the card, and make a panorama with it.
"""

import argparse
import contextlib
import shutil
import sys
from pathlib import Path

from harness import first_day
from harness.environment import CACHE, ROOT, set_up
from harness.server import Server, has_gpu, serve

WORKFLOWS = ROOT / "workflows"
JOBS = {"hotel_room.jpg": "A tagged photograph", "sunset.exr": "An HDR panorama with a sun"}
LOAD = "7"  # the number of the template's Load Panorama


def offer_workflows(folder: Path) -> None:
    """Put the templates in the canvas's sidebar, but keep any that the user saved over."""
    folder.mkdir(parents=True, exist_ok=True)
    for template in WORKFLOWS.glob("*.json"):
        if not (folder / template.name).exists():
            shutil.copy(template, folder)


def relight(server: Server, panoramas: list[Path]) -> None:
    graph = first_day.prompt_of("instruction_edit")
    jobs = {f"example: {name}": title for name, title in JOBS.items()}
    for path in panoramas:
        shutil.copyfile(path, server.base / "input" / path.name)
        jobs[path.name] = path.name
    for name, title in jobs.items():
        graph[LOAD]["inputs"]["image"] = name
        print(f"{title}, in warm light:", *server.run(graph), flush=True)
    print("The small starter model chose the light, and each picture keeps its own pixels.")


def try_real_weights(server: Server) -> None:
    results = first_day.run_templates(server)
    print("Open", first_day.write_page(server, results, ROOT / "output"))
    if not any(result.jpeg for result in results):
        sys.exit("No template made a picture. That page says why.")


def agrees(question: str) -> bool:
    print(question, flush=True)
    return not sys.stdin.isatty() or input("Download? [Y/n] ").lower() in ("", "y", "yes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panoramas", nargs="*", type=Path, help="your own, to relight too")
    parser.add_argument("--serve", action="store_true", help="then leave the canvas open")
    parser.add_argument("--real", action="store_true", help="run the templates on real weights")
    parser.add_argument("--server", metavar="URL", help="with --real: your own running ComfyUI")
    args = parser.parse_args()
    if args.server and not args.real:
        parser.error("--server goes with --real.")
    if args.server:
        return try_real_weights(Server(args.server.rstrip("/")))

    set_up()
    if args.real and not has_gpu():
        sys.exit("--real needs a GPU, and torch finds none. Check its driver, or give a --server.")
    print("Starting ComfyUI", flush=True)
    with serve(CACHE / "demo", ROOT / "output") as server:
        if args.real:
            first_day.fetch_one(server, server.base / "models", agrees)
            try_real_weights(server)
        else:
            relight(server, args.panoramas)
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
