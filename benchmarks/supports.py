"""Score the removal of a camera's support, against model-labelled outlines of real ones.

pasted: real supports on clean floors, beside the best disc that a released omnipano can heal.
real: the cameras' own files, where the floor's truth is unknown.
clean: how many panoramas with no support are left untouched.

Coverage is the share of a support's solid angle that is filled. Area is the solid angle that is
filled, but for the support's labelled shadow, over that of the support.
"""

import argparse
import hashlib
import json
import math
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import torch
from known_supports import DOWN, Case, Support, cases, held_out_panoramas, mask_of, supports
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from omnipano.sphere_core.files.atomic import write_files
from omnipano.sphere_core.files.eight_bit import from_pillow, to_pillow
from omnipano.sphere_core.files.reading import Reading
from omnipano.sphere_core.filters.spatial import dilate
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.metrics.perceptual import Perceptual
from omnipano.sphere_core.runtime.memory import as_float
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.remove_support import RemoveSupport

PARTS = ("pasted", "real", "clean")
MIN_COVERAGE = 0.99
MAX_AREA = 2
FOV = 64  # degrees of the nadir's view, which holds every support
SHEET_HEIGHT = 1300  # pixels
FONT = ImageFont.load_default(14)
RUN_COMMANDS = """
import json, sys
from omnipano.cli import main
sys.exit(any(main(command) for command in json.load(sys.stdin)))
"""


class Outcome(NamedTuple):
    """What the step made of one frame. The `mask` is all 0 if it found nothing."""

    healed: Frame
    mask: Tensor
    doubts: list[str]
    seconds: float


class Score(NamedTuple):
    """One picture's figures. The last two are known only for a pasted support."""

    support: Support
    coverage: float
    area: float
    is_doubted: bool
    lpips: float | None = None
    disc_lpips: float | None = None


class Disc(NamedTuple):
    """A released omnipano's fill of all within `radius` degrees, in the scored view."""

    radius: float
    lpips: float
    view: Tensor


def remove_support(frame: Frame) -> Outcome:
    report, start = Report(), time.process_time()
    removal = RemoveSupport().fit([frame], report)
    healed = removal(frame)
    mask = frame.missing_mask()[:1].float() * 0 if removal.mask is None else removal.mask
    return Outcome(healed, mask, report.doubts, time.process_time() - start)


def solid_angle(mask: Tensor) -> float:
    """The steradians of a mask (1, 1, H, W) of the sphere."""
    height, width = mask.shape[-2:]
    edges = torch.linspace(0, math.pi, height + 1, dtype=torch.float64).cos()
    return float(mask[0, 0].sum(-1).double() @ -edges.diff()) * math.tau / width


def view_of(panorama: Tensor, nadir: Aimed = DOWN) -> Tensor:
    """The view that is scored and shown, at the panorama's own density."""
    side = round(panorama.shape[-1] / math.pi * math.tan(math.radians(FOV / 2)))
    camera = nadir.mount(Perspective(side, side, FOV))
    return resample(as_float(panorama), Equirect.of(panorama), camera, "sharp").clamp(0, 1)


def disc_radii(reach: float) -> list[float]:
    """Three discs that leave the legs' ends, the tightest that holds all, and one with a margin."""
    radii = 0.35 * reach, 0.6 * reach, 0.8 * reach, reach + 0.5, reach + 3
    return [round(radius, 1) for radius in radii]


def best_discs(
    pasted: Sequence[Case], released: Path, cache: Path, lpips: Perceptual
) -> list[Disc]:
    """Each case's disc whose fill is nearest to the truth, cached by the pictures and the code."""
    code = b"".join(path.read_bytes() for path in sorted(released.glob("sphere_core/**/*.py")))
    files = {cache / f"{digest_of(case, code)}.pt": case for case in pasted}
    due = {file: case for file, case in files.items() if not file.exists()}
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        fills = heal_discs(list(due.values()), released, Path(folder)) if due else []
        for (file, case), own in zip(due.items(), fills, strict=True):
            views = [view_of(from_pillow(Image.open(path))) for path in own.values()]
            distances = [float(lpips(view, view_of(case.truth))) for view in views]
            best = min(map(Disc, own, distances, views), key=lambda disc: disc.lpips)
            write_files({file: partial(torch.save, tuple(best))})
    return [Disc(*torch.load(file, weights_only=True)) for file in files]


def digest_of(case: Case, code: bytes) -> str:
    settings = repr((disc_radii(case.support.reach), FOV)).encode()
    pictures = (pixels.contiguous().numpy().tobytes() for pixels in (case.truth, case.pasted))
    return hashlib.sha256(b"".join([code, settings, *pictures])).hexdigest()[:32]


def heal_discs(pasted: Sequence[Case], released: Path, folder: Path) -> list[dict[float, Path]]:
    """Each case's files after `--heal-nadir`, by radius, from the omnipano in `released`."""
    commands, fills = [], []
    for index, case in enumerate(pasted):
        source = folder / f"{index}.png"
        to_pillow(case.pasted[0]).save(source, compress_level=1)
        radii = disc_radii(case.support.reach)
        fills.append({radius: folder / f"{index} {radius}.png" for radius in radii})
        for radius, output in fills[-1].items():
            commands.append(["convert", str(source), str(output), "--heal-nadir", str(radius)])
    run = subprocess.run(
        [sys.executable, "-c", RUN_COMMANDS],
        input=json.dumps(commands),
        cwd=released.parent,
        env=os.environ | {"PYTHONPATH": str(released.parent)},
        capture_output=True,
        text=True,
        check=False,
    )
    if run.returncode:
        raise OSError(f"The omnipano in {released} failed: {run.stderr[-1000:]}")
    return fills


def score_pasted(args: argparse.Namespace, chosen: Sequence[Support]) -> None:
    lpips, scores, rows = Perceptual(), [], []
    pasted = list(cases(args.tripods, args.panoramas, chosen, args.seed))
    for case, disc in zip(
        pasted, best_discs(pasted, args.released, args.cache, lpips), strict=True
    ):
        outcome = remove_support(Frame(case.pasted, Equirect.of(case.pasted)))
        truth, healed = view_of(case.truth), view_of(outcome.healed.pixels)
        size = solid_angle(case.cover)
        coverage = solid_angle(case.cover * outcome.mask) / size
        area, distance = solid_angle(outcome.mask) / size, float(lpips(healed, truth))
        scores.append(
            Score(case.support, coverage, area, bool(outcome.doubts), distance, disc.lpips)
        )
        line = (
            f"{case.name}: coverage {coverage:.1%}, area {area:.2f}, LPIPS {distance:.4f}, "
            f"and {disc.lpips:.4f} with a disc of {disc.radius}°"
        )
        print(line + ", doubted" * bool(outcome.doubts), flush=True)
        before = outlined(view_of(case.pasted), view_of(outcome.mask))
        row = captioned([before, healed, disc.view, truth], [line, *outcome.doubts])
        rows.append(row)
    summarise("Pasted", scores)
    save_pages(rows, args.sheets / "pasted")


def score_real(args: argparse.Namespace, chosen: Sequence[Support]) -> None:
    scores = []
    for support in chosen:
        frame = Reading().placed(args.tripods / f"{support.name}.jpg", Report())
        outcome = remove_support(frame)
        sphere, nadir = frame.require_sphere(), frame.metadata.nadir()
        cover = mask_of(support.whole, sphere, nadir)
        size = solid_angle(cover)
        coverage, area = solid_angle(cover * outcome.mask) / size, solid_angle(outcome.mask) / size
        of_shadow = ""
        if support.shadow:
            shadow = (mask_of(support.shadow, sphere, nadir) - cover).clamp(min=0)
            filled = solid_angle(shadow * outcome.mask)
            area -= filled / size
            of_shadow = f", {filled / solid_angle(shadow):.0%} of its shadow"
        scores.append(Score(support, coverage, area, bool(outcome.doubts)))
        line = f"{support.name}: coverage {coverage:.1%}{of_shadow}, area {area:.2f}"
        print(f"{line}, {outcome.seconds:.1f} CPU s", *outcome.doubts, sep="\n    ", flush=True)
        row = before_and_after(frame, outcome, line)
        save_pages([row], args.sheets / support.name)
    summarise("Real", scores)


def score_clean(args: argparse.Namespace) -> None:
    held_out, untouched, rows = held_out_panoramas(args.panoramas), {True: [], False: []}, []
    for path in sorted(args.panoramas.glob("*.jpg")):
        frame = Reading().placed(path, Report())
        outcome = remove_support(frame)
        is_untouched = torch.equal(as_float(outcome.healed.pixels), as_float(frame.pixels))
        untouched[path in held_out].append(is_untouched)
        if outcome.doubts or not is_untouched:
            line = f"{path.stem}: {'untouched' if is_untouched else 'changed'}"
            print(line, *outcome.doubts, sep="\n    ", flush=True)
            rows.append(before_and_after(frame, outcome, line))
    for is_held_out, own in untouched.items():
        if own:
            label = "not trained on" if is_held_out else "trained on"
            print(f"Clean, {label}: {sum(own)} of {len(own)} untouched")
    if rows:
        save_pages(rows, args.sheets / "clean")


def summarise(part: str, scores: Sequence[Score]) -> None:
    coverages, areas = [each.coverage for each in scores], [each.area for each in scores]
    missed = [each for each in scores if each.coverage < MIN_COVERAGE]
    sentences = [
        f"{part}, {len(scores)} cases.",
        f"Coverage: mean {mean(coverages):.1%}, median {median(coverages):.1%},",
        f"{len(scores) - len(missed)} reach {MIN_COVERAGE:.0%};",
        f"{sum(not each.is_doubted for each in missed)} miss it with no warning.",
        f"Area: mean {mean(areas):.2f}, median {median(areas):.2f},",
        f"{sum(area <= MAX_AREA for area in areas)} within {MAX_AREA}.",
        f"Warnings: {sum(each.is_doubted for each in scores)}.",
    ]
    if scores[0].lpips is not None:
        ours, discs = mean(each.lpips for each in scores), mean(each.disc_lpips for each in scores)
        ratio = median(each.lpips / each.disc_lpips for each in scores)
        sentences.append(
            f"Mean LPIPS: {ours:.4f}, which is {ours / discs:.2f} of the best discs' "
            f"{discs:.4f}. Median ratio: {ratio:.2f}."
        )
    print(*sentences)


def before_and_after(frame: Frame, outcome: Outcome, line: str) -> Image.Image:
    """The camera's nadir at the panorama's own density, with the mask's outline on the first."""
    nadir = frame.metadata.nadir()
    before = outlined(view_of(frame.pixels, nadir), view_of(outcome.mask, nadir))
    return captioned([before, view_of(outcome.healed.pixels, nadir)], [line, *outcome.doubts])


def outlined(view: Tensor, mask: Tensor) -> Tensor:
    inside = (mask > 0.5).float()
    return view.lerp(torch.tensor([1.0, 0, 1]).view(1, 3, 1, 1), dilate(inside, 1) - inside)


def captioned(views: Sequence[Tensor], lines: Sequence[str]) -> Image.Image:
    """Views side by side, above some lines of text."""
    strip = to_pillow(torch.cat(list(views), -1)[0])
    wrapped = [part for line in lines for part in textwrap.wrap(line, int(strip.width / 6.8))]
    row = Image.new("RGB", (strip.width, strip.height + 18 * len(wrapped) + 6))
    row.paste(strip)
    ImageDraw.Draw(row).text((4, strip.height + 2), "\n".join(wrapped), "white", FONT)
    return row


def save_pages(rows: Sequence[Image.Image], stem: Path) -> None:
    """Stack rows into PNG files, which are numbered if one is too small for all."""
    count = max(1, SHEET_HEIGHT // min(row.height for row in rows))
    stem.parent.mkdir(parents=True, exist_ok=True)
    for number, start in enumerate(range(0, len(rows), count), 1):
        own, top = rows[start : start + count], 0
        page = Image.new("RGB", (max(row.width for row in own), sum(row.height for row in own)))
        for row in own:
            page.paste(row, (0, top))
            top += row.height
        page.save(f"{stem}_{number}.png" if len(rows) > count else f"{stem}.png", compress_level=1)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("tripods", type=Path, help="the folder of the labelled cameras' files")
    add("panoramas", type=Path, help="a folder of clean panoramas")
    add("--released", type=Path, help="an earlier checkout, in a folder called omnipano")
    add("--cache", type=Path, default=Path(".cache/supports"), help="of its best discs")
    add("--sheets", type=Path, default=Path(".cache/supports/sheets"), help="a folder for pictures")
    add("--only", choices=PARTS, help="(default: all three)")
    add("--seed", type=int, default=0, help="of the floors on which the supports are pasted")
    add("--names", nargs="+", metavar="NAME", help="only the supports of these files")
    args = parser.parse_args()
    parts = [args.only] if args.only else PARTS
    if "pasted" in parts:
        if not args.released or args.released.resolve().name != "omnipano":
            parser.error("The pasted supports need --released, in a folder called omnipano.")
        args.released = args.released.resolve()
    chosen = [each for each in supports() if not args.names or each.name in args.names]
    if "pasted" in parts:
        score_pasted(args, chosen)
    if "real" in parts:
        score_real(args, chosen)
    if "clean" in parts:
        score_clean(args)


if __name__ == "__main__":
    main()
