"""What the pack adds to ComfyUI's start, and to each page load. Run it in ComfyUI's folder."""

import asyncio
import importlib
import re
import sys
import time
from pathlib import Path

sys.path.insert(0, ".")


def loaded_with(script: Path) -> set[Path]:
    """A script and all of ours that it imports at once. The viewer comes only with a picture."""
    names = re.findall(r'^import .* from "(\./.+)";', script.read_text(encoding="utf-8"), re.M)
    return {script}.union(*(loaded_with((script.parent / name).resolve()) for name in names))


def main() -> None:
    importlib.import_module("comfy.cli_args").args.cpu = True
    importlib.import_module("comfy_api.latest")
    importlib.import_module("server").PromptServer(asyncio.new_event_loop())
    start = time.perf_counter()
    pack = importlib.import_module("omnipano")
    for node in asyncio.run(asyncio.run(pack.comfy_entrypoint()).get_node_list()):
        node.GET_SCHEMA()
    print(f"Start: {time.perf_counter() - start:.2f} s")
    web = Path(pack.__file__).with_name("web")
    scripts = loaded_with(web / "omnipano.js")
    print(f"Script: {sum(path.stat().st_size for path in scripts) / 1000:.1f} kB")


if __name__ == "__main__":
    main()
