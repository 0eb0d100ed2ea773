"""Set everything up, start a real ComfyUI, run some templates, and show their results on a page.

With --real, download one large model that fits the card, and make a panorama with it.
"""

import argparse
import contextlib
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import first_day
from harness.environment import CACHE, ROOT, set_up
from harness.server import Server, has_gpu, serve

WORKFLOWS = ROOT / "workflows"
EXAMPLES = ("example: hotel_room.jpg", "example: sunset.exr")


def offer_workflows(folder: Path) -> None:
    """Put the templates in the canvas's sidebar, but keep any that the user saved over."""
    folder.mkdir(parents=True, exist_ok=True)
    for template in WORKFLOWS.glob("*.json"):
        if not (folder / template.name).exists():
            shutil.copy(template, folder)


def jobs(server: Server, panoramas: list[Path]) -> Iterator[tuple[str, dict]]:
    """Each one's title and prompt: the user's photographs, ours, and then the starter's room."""

    def on(template: str, node: str, **inputs: object) -> dict:
        prompt = first_day.prompt_of(template)
        prompt[node]["inputs"] |= inputs
        return prompt

    for path in panoramas:
        shutil.copyfile(path, server.base / "input" / path.name)
    for name in (*(path.name for path in panoramas), *EXAMPLES):
        yield f"{name}, in warm light", on("instruction_edit", "7", image=name)
    tour = on("finish_a_tour", "1", file="room.jpg")
    tour["4"]["inputs"]["numbered"] = True
    yield "A tilted photograph, levelled, with its tripod healed", tour
    yield "A photograph as an HDRI", on("make_an_hdri", "1")
    yield "From text, by the tiny starter: not the paper's quality", on("text_to_360", "3")


def show_examples(server: Server, panoramas: list[Path]) -> None:
    results = []
    for title, prompt in jobs(server, panoramas):
        print(title, flush=True)
        results.append(first_day.measured(server, title, prompt))
    print("Open", first_day.write_page(server, results, ROOT / "output", "omnipano"))
    if failures := [result.text for result in results if not result.jpeg]:
        sys.exit("\n".join(failures))


def try_real_weights(server: Server) -> None:
    results = first_day.run_templates(server)
    print(
        "Open", first_day.write_page(server, results, ROOT / "output", "omnipano on real weights")
    )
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
            show_examples(server, args.panoramas)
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
