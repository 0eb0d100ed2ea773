"""A ComfyUI server with the pack installed, on a free loopback port."""

import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

from .environment import PYTHON, ROOT, VAE, comfyui_path

PACK = (
    "__init__.py",
    "assets",
    "extras.py",
    "nodes",
    "omni_core",
    "sphere_core",
    "web",
    "workflows",
)
START_SECONDS, JOB_SECONDS = 300, 900
_DIRECT = build_opener(ProxyHandler({}))


class PromptError(RuntimeError):
    """A prompt was refused, failed or was cancelled. `executed` lists the nodes that finished."""

    def __init__(self, message: str, executed: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.executed = executed


@dataclass(frozen=True)
class Server:
    """Of one that we didn't start, only the `url` is known."""

    url: str
    base: Path | None = None
    output: Path | None = None
    process: subprocess.Popen | None = None

    def read(self, route: str, body: dict | None = None) -> bytes:
        """GET a route, or POST `body` to it."""
        data = None if body is None else json.dumps(body).encode()
        request = Request(self.url + route, data, {"Content-Type": "application/json"})
        with _DIRECT.open(request, timeout=120) as reply:
            return reply.read()

    def call(self, route: str, body: dict | None = None):
        """`read`, for a reply in JSON."""
        return json.loads(self.read(route, body) or "null")

    def queue(self, graph: dict, **fields) -> str:
        """Queue an API-format graph, and return its id."""
        try:
            reply = self.call("/prompt", {"prompt": graph, **fields})
        except HTTPError as error:
            reply = json.load(error)
        if reply.get("error") or reply["node_errors"]:
            raise PromptError(json.dumps(reply, ensure_ascii=False))
        return reply["prompt_id"]

    def wait(self, prompt_id: str, seconds: float = JOB_SECONDS) -> dict:
        """The outputs of a prompt, by node, once it has succeeded."""
        start = time.monotonic()
        while prompt_id not in (history := self.call(f"/history/{prompt_id}")):
            waited = time.monotonic() - start
            if waited > seconds:
                raise TimeoutError(f"ComfyUI didn't finish a prompt in {seconds} seconds.")
            time.sleep(min(0.02 + waited / 10, 0.3))  # each request takes time from the prompt
        event, details = history[prompt_id]["status"]["messages"][-1]
        if event != "execution_success":
            message = f"{details['node_type']}: {details.get('exception_message', event)}"
            raise PromptError(message, details["executed"])
        return history[prompt_id]["outputs"]

    def run(self, graph: dict, **fields) -> list[Path]:
        """Run a graph, and return the files that it saved."""
        outputs = self.wait(self.queue(graph, **fields))
        lists = (outputs[n].get("files") or outputs[n].get("images", []) for n in sorted(outputs))
        images = (image for files in lists for image in files)
        saved = (image for image in images if image["type"] == "output")
        return [self.output / image["subfolder"] / image["filename"] for image in saved]


@cache
def has_gpu() -> bool:
    """Whether the environment's torch can use CUDA or Apple's GPU."""
    ask = "import torch; exit(not (torch.cuda.is_available() or torch.backends.mps.is_available()))"
    return subprocess.run([PYTHON, "-c", ask], check=False).returncode == 0


@contextmanager
def serve(
    base: Path,
    output: Path,
    pack_name: str = "omnipano",
    variables: dict | None = None,
    options: Sequence[str] = (),
    launcher: Sequence[str] = (),
) -> Iterator[Server]:
    """Run ComfyUI with `base` as its data folder, which leaves ComfyUI's own untouched."""
    _copy_pack(base / "custom_nodes" / pack_name)
    extra_paths = base / "extra_model_paths.yaml"
    extra_paths.write_text(json.dumps({"omnipano": {"vae": str(VAE.parent)}}), encoding="utf-8")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [PYTHON, *launcher, "main.py", "--listen", "127.0.0.1", "--port", str(port)]
    command += ["--base-directory", base, "--output-directory", output, "--disable-api-nodes"]
    command += ["--extra-model-paths-config", extra_paths, "--preview-method", "latent2rgb"]
    command += [
        "--database-url",
        "sqlite:///:memory:",
        *([] if launcher or has_gpu() else ["--cpu"]),
    ]
    command += [*options, *os.environ.get("COMFYUI_ARGS", "").split()]
    log = base / "comfyui.log"
    with log.open("wb") as sink:
        process = subprocess.Popen(
            command,
            cwd=comfyui_path(),
            env={**os.environ, **(variables or {})},
            stdout=sink,
            stderr=sink,
        )
    try:
        server = Server(f"http://127.0.0.1:{port}", base, output, process)
        _await_start(server, log)
        yield server
    finally:
        process.kill()
        process.wait()


def _copy_pack(target: Path) -> None:
    """A copy, since Windows restricts links."""
    if target.exists():
        shutil.rmtree(target)
    target.mkdir(parents=True)
    for name in PACK:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, target / name)


def _await_start(server: Server, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        try:
            if server.call("/object_info/OmniPanoLoad"):
                return
            break
        except (URLError, ConnectionError):
            time.sleep(0.25)
    tail = log.read_text(encoding="utf-8", errors="replace")[-4000:]
    raise RuntimeError(f"ComfyUI didn't start with the pack's nodes. {log} ends:\n{tail}")
