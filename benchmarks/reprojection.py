"""Time and memory of `Warp` beside its peers, on fp32 RGB with channels last.

`sharp` stands beside each peer's cubic, and our plain lookup beside their bilinear. `extras` sets
holes and suns beside a plain turn, and `accuracy` measures `sharp` against true signals.

Install the peers first: py360convert, opencv-python-headless, pytorch360convert and pyequilib.
"""

import argparse
import math
import multiprocessing
from functools import partial
from statistics import geometric_mean

import torch
from measuring import DEVICE, MIB, best_of, peak_growth, seconds

from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.geometry import CubeStrip, Equirect, Perspective, Warp, pixel_directions
from omnipano.sphere_core.geometry.remap import clear_remap_cache
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.reproject import Reproject
from omnipano.sphere_core.steps.step import run_steps

TABLES = ("memory", "bicubic", "bilinear", "extras", "accuracy")
TASKS = ("view", "to cube", "from cube", "rotate")


def warp_for(task, n, mode):
    sphere, cube = Equirect(4 * n, 2 * n), CubeStrip(n)
    source, target = {
        "view": (sphere, Perspective(n, n, 90, yaw=150, pitch=55)),
        "to cube": (sphere, cube),
        "from cube": (cube, sphere),
        "rotate": (sphere, Equirect(4 * n, 2 * n, yaw=40, pitch=30)),
    }[task]
    return Warp(source, target, {"bilinear": "bilinear", "bicubic": "sharp"}[mode])


def ours(task, n, mode):
    clear_remap_cache()
    warp = warp_for(task, n, mode)
    return lambda image: warp(image[None])


def py360convert(task, n, mode):
    import py360convert as tool

    for owner in (tool.utils, tool.utils.EquirecSampler, tool.utils.CubeFaceSampler):
        for name in dir(owner):
            getattr(getattr(owner, name), "cache_clear", lambda: None)()
    job = {
        "view": lambda x: tool.e2p(x, 90, 150, 55, (n, n), mode=mode),
        "to cube": lambda x: tool.e2c(x, n, cube_format="horizon", mode=mode),
        "from cube": lambda x: tool.c2e(x, 2 * n, 4 * n, cube_format="horizon", mode=mode),
    }.get(task)
    return (
        (lambda image: job(image.permute(1, 2, 0).numpy()))
        if job and DEVICE.type == "cpu"
        else None
    )


def pytorch360convert(task, n, mode):
    import pytorch360convert as tool

    return {
        "view": lambda x: tool.e2p(x, 90.0, 150, 55, (n, n), mode=mode),
        "to cube": lambda x: tool.e2c(x, n, cube_format="horizon", mode=mode),
        "from cube": lambda x: tool.c2e(x, 2 * n, 4 * n, cube_format="horizon", mode=mode),
        "rotate": lambda x: tool.e2e(x, 0.0, 40, 30, mode=mode),
    }[task]


def pyequilib(task, n, mode):
    import equilib as tool

    if task == "from cube":
        return tool.Cube2Equi(2 * n, 4 * n, "horizon", mode=mode)
    job, yaw, pitch = {
        "view": (tool.Equi2Pers(n, n, 90, mode=mode), 150, 55),
        "to cube": (tool.Equi2Cube(n, "horizon", mode=mode), 0, 0),
        "rotate": (tool.Equi2Equi(mode=mode), 40, 30),
    }[task]
    return lambda x: job(x, {"roll": 0.0, "yaw": math.radians(yaw), "pitch": math.radians(pitch)})


PEERS = (py360convert, pytorch360convert, pyequilib)


def picture(task, n):
    size = (n, 6 * n) if task == "from cube" else (2 * n, 4 * n)
    return torch.rand(*size, 3, device=DEVICE).permute(2, 0, 1)


def first_and_repeated(job, image):
    """The first call, and the quicker of the next two. We keep a table only from the second."""
    if not job:
        return None
    first, *later = (seconds(lambda: job(image)) for _ in range(3))
    return first, min(later)


def time_table(n, mode, rounds):
    print(f"\n| {4 * n}x{2 * n}, {mode}, ms, first / repeated | Ours | Fastest peer | Ratio |")
    ratios = []
    for task in TASKS:
        image, tools = picture(task, n), (ours, *PEERS)
        runs = [
            [first_and_repeated(tool(task, n, mode), image) for tool in tools]
            for _ in range(rounds)
        ]
        own, *others = (
            [1000 * min(x) for x in zip(*ts, strict=True)]
            for ts in zip(*runs, strict=True)
            if ts[0]
        )
        peer = [min(times) for times in zip(*others, strict=True)]
        ratios.append([theirs / mine for theirs, mine in zip(peer, own, strict=True)])
        cells = ["{:.1f} / {:.1f}".format(*times) for times in (own, peer)]
        cells.append("{:.2f} / {:.2f}".format(*ratios[-1]))
        print(f"| {task} | {' | '.join(cells)} |", flush=True)
    print("Geometric mean: {:.2f} / {:.2f}".format(*map(geometric_mean, zip(*ratios, strict=True))))


def memory_of(tool, task, n):
    tool(task, 16, "bicubic") and tool(task, 16, "bicubic")(
        picture(task, 16)
    )  # so that the library is loaded
    job, image = tool(task, n, "bicubic"), picture(task, n)
    return job and peak_growth(lambda: job(image))


def memory_table(n, peers):
    """Each first call is in a process of its own, forked where the GPU allows it."""
    context = multiprocessing.get_context("spawn" if DEVICE.type == "cuda" else None)
    print(f"\n| {4 * n}x{2 * n} | Ours, s | Ours, MiB | Leanest peer, MiB |")
    for task in TASKS:
        results = []
        for tool in (ours, *peers):
            with context.Pool(1) as pool:
                results.append(pool.apply(memory_of, (tool, task, n)))
        (taken, own), *others = filter(None, results)
        leanest = f"{min(peak for _, peak in others) / MIB:.0f}" if others else ""
        print(f"| {task} | {taken:.2f} | {own / MIB:.0f} | {leanest} |", flush=True)


def extras_table(n, rounds):
    """A tripod's hole of 15°, and a sun of 0.6°, through the Reproject step."""
    sphere, plain = Equirect(4 * n, 2 * n), picture("rotate", n)[None]
    hole, sunny = torch.zeros_like(plain[:, :1]), plain.clone()
    hole[..., -n // 6 :, :] = 1
    sunny[..., n // 2 : n // 2 + n // 150, n : n + n // 150] = 30_000
    tilt = Reproject(pitch=7, roll=3)
    cases = {
        "a plain turn": (tilt, Frame(plain, sphere)),
        "with a hole": (tilt, Frame(plain, sphere, missing=hole)),
        "with a sun": (tilt, Frame(sunny, sphere, Encoding.LINEAR)),
        "with both": (tilt, Frame(sunny, sphere, Encoding.LINEAR, hole)),
        "with a sun, in an IMAGE": (tilt, Frame(sunny, sphere, Encoding.HDR)),
        "a yaw by whole pixels": (Reproject(yaw=90), Frame(plain, sphere)),
    }

    def run(step, frame):
        clear_remap_cache()
        run_steps([step], frame, Report())

    jobs = {name: partial(run, *case) for name, case in cases.items()}
    times = best_of(rounds, **jobs)
    print(f"\n| {4 * n}x{2 * n}, first call | ms | Of a plain turn | MiB |")
    for name, taken in times.items():
        clear_remap_cache()
        peak = peak_growth(jobs[name])[1] / MIB
        print(f"| {name} | {1000 * taken:.0f} | {taken / times['a plain turn']:.2f} | {peak:.0f} |")


def true_signals(rays):
    """Waves of 64 and of 12 source pixels at 2560 wide, and edges that are 2 pixels wide."""
    slanted = rays @ rays.new_tensor([0.36, 0.48, 0.8])
    planes = (40 * slanted).sin(), (213 * slanted).sin(), (10 * (40 * slanted).sin()).tanh()
    return 0.5 + 0.5 * torch.stack(planes)[None]


def accuracy_table(n):
    """The error of `sharp` against a true signal, beside that of the same cubic in fp64."""
    print(f"\n| {4 * n}x{2 * n}, RMS error of 255: long waves, short, edges | Ours | In fp64 |")
    for task in TASKS:
        warp = warp_for(task, n, "bicubic")
        given, rays = (pixel_directions(it, torch.float64) for it in (warp.source, warp.target))
        image, truth = true_signals(given), true_signals(rays)
        errors = [
            255 * (warp(image.to(dtype)) - truth)[0] for dtype in (torch.float32, image.dtype)
        ]
        for place, where in (("", ...), (", within 2° of a pole", rays[..., 1].abs() > 0.9994)):
            rms = (each[:, where].flatten(1).square().mean(1).sqrt() for each in errors)
            cells = (", ".join(f"{value:.4f}" for value in each) for each in rms)
            print(f"| {task}{place} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--face", type=int, default=1024, help="a quarter of the panorama's width")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=TABLES)
    args = parser.parse_args()
    print(f"{DEVICE}, {torch.get_num_threads()} threads")
    if "memory" in args.only:  # before this process has threads to fork
        memory_table(args.face, PEERS)
    for mode in ("bicubic", "bilinear"):
        if mode in args.only:
            time_table(args.face, mode, args.rounds)
    if "extras" in args.only:
        extras_table(args.face, args.rounds)
    if "accuracy" in args.only:
        accuracy_table(args.face)


if __name__ == "__main__":
    main()
