"""Set everything up, start a real ComfyUI, run some templates, and show their results on a page.

With --real, download one large model that fits the card, and make a panorama with it.
"""

import argparse
import contextlib
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import first_day
from harness.environment import CACHE, PYTHON, ROOT, set_up
from harness.server import Server, has_gpu, serve

WORKFLOWS = ROOT / "workflows"
ASSETS = ROOT / "assets"


def offer_workflows(folder: Path) -> None:
    """Put the templates in the canvas's sidebar, but keep any that the user saved over."""
    folder.mkdir(parents=True, exist_ok=True)
    for template in WORKFLOWS.glob("*.json"):
        if not (folder / template.name).exists():
            shutil.copy(template, folder)


def on(template: str, node: str, **inputs: object) -> dict:
    """A template's prompt, with other inputs for one of its nodes."""
    prompt = first_day.prompt_of(template)
    prompt[node]["inputs"] |= inputs
    return prompt


def jobs(server: Server, panoramas: list[Path]) -> Iterator[tuple[str, dict]]:
    """Each one's title and prompt: the user's photographs, ours, and then the starter's room."""
    for path in panoramas:
        shutil.copyfile(path, server.base / "input" / path.name)
        yield f"{path.name}, in warm light", on("instruction_edit", "7", image=path.name)
    tour = on("finish_a_tour", "1", file="room.jpg")
    yield "A tilted photograph, levelled, with its tripod healed", tour
    yield "A photograph as an HDRI", on("make_an_hdri", "1")
    yield "From text, by the tiny starter: not the paper's quality", on("text_to_360", "3")


def finishing_chain(image: str) -> dict:
    """An edit, Heal, Level and Save, joined by nothing but the picture's wire."""
    prompt = on("instruction_edit", "7", image=image)
    prompt["heal"] = {"class_type": "OmniPanoHeal", "inputs": {"panorama": ["5", 0]}}
    prompt["level"] = {"class_type": "OmniPanoLevel", "inputs": {"panorama": ["heal", 0]}}
    saving = {"filename_prefix": "omnipano/%name%_finished", "format": "auto"}
    prompt["6"]["inputs"] = {"panorama": ["level", 0], **saving}
    return prompt


def round_trip(*words: object) -> str:
    """Run `harness/round_trip.py`, which needs the pack's libraries, and give what it says."""
    command = [PYTHON, "-X", "utf8", ROOT / "scripts" / "harness" / "round_trip.py", *words]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        raise RuntimeError(result.stderr.strip())
    return result.stdout.strip()


def finish(server: Server, title: str, source: Path) -> first_day.Result:
    """Take a file of the input folder through `finishing_chain`, and check what it kept."""
    print(title, flush=True)
    result = first_day.measured(server, title, finishing_chain(source.name))
    if not result.jpeg:
        return result
    saved = max((server.output / "omnipano").glob(f"{source.stem}_finished_*"))
    print(kept := round_trip("compare", source, saved), flush=True)
    return result._replace(text=f"{result.text}\n{kept}")


def show_examples(server: Server, panoramas: list[Path]) -> None:
    posed, sunset = (server.base / "input" / name for name in ("posed_room.jpg", "sunset.exr"))
    round_trip("tag", ASSETS / "example_tour" / "room.jpg", posed)
    shutil.copyfile(ASSETS / "examples" / sunset.name, sunset)
    results = [
        finish(server, "A photograph with pose tags: warm light, Heal, Level and Save", posed),
        finish(server, "An HDR: warm light, Heal, Level and Save", sunset),
    ]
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
