"""Score Scene's splat through ComfyUI's Render Splat, beside one Gaussian for each pixel."""

import argparse
import math
import sys
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch

from omnipano.omni_core.rooms.drawing import draw_room
from omnipano.omni_core.rooms.rendering import Viewpoint, render, render_geometry
from omnipano.sphere_core.choices import DISTANCE
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, Perspective
from omnipano.sphere_core.geometry.projection import centres
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.scene.building import build_scene
from omnipano.sphere_core.steps.scene.scale import DepthMap
from omnipano.sphere_core.steps.scene.splats import Splats, in_view, splats_of, surfels

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from harness.environment import comfyui_path

VIEWS = ((0, -10), (120, -35), (240, 10))  # yaws and pitches
POSITIONS = {"centre": (0.0, 0.0, 0.0), "moved": (0.24, 0.0, 0.18)}
SIZES = (0.9, 1.0, 1.15)  # that are tried for the discs of one Gaussian a pixel


def one_a_pixel(scene, size: float) -> Splats:
    """The same discs at every pixel's centre, of `size` times the usual width."""
    height, width = scene.inverse.shape
    v, u = torch.cartesian_prod(centres(height, scene.inverse), centres(width, scene.inverse)).T
    colours = scene.frame.pixels[0].flatten(1).T
    return surfels(scene.facets, u, v, size * math.tau / width, colours)


def rendered(splats: Splats, camera: Perspective, position) -> torch.Tensor:
    """A picture (3, H, W) by the code of Render Splat, with that node's defaults."""
    from comfy_extras.nodes_gaussian_splat import _lookat_camera_info, _render_gaussian

    eye = torch.tensor(position) * torch.tensor([1, 1, -1])
    target = eye + camera.axes()[2].float() * torch.tensor([1, 1, -1])
    info = _lookat_camera_info(eye, target, camera.fov, "cpu")
    opacities = torch.ones(len(splats.colours))
    parts = splats.positions, splats.colours, opacities, splats.scales, splats.rotations
    size = camera.width, camera.height
    return _render_gaussian(*parts, *size, 1.0, (0, 0, 0), info, sharpen=2.0)[0].movedim(-1, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=3)
    parser.add_argument("--width", type=int, default=1024)
    parser.add_argument("--seeds", default="unseen", help="the rules were tuned on 'tune'")
    args = parser.parse_args()
    sys.path.append(str(comfyui_path()))
    from comfy.cli_args import args as comfy_args

    comfy_args.cpu = not torch.cuda.is_available()
    sphere, side = Equirect.at_width(args.width), args.width // 4
    cameras = [Perspective(side, side, 70, yaw=yaw, pitch=pitch) for yaw, pitch in VIEWS]
    errors, counts = {}, {}
    for number in range(args.rooms):
        rooms = [draw_room(f"{args.seeds}_{number}")]
        depth = DepthMap(render_geometry(rooms, sphere).depth[0, 0], DISTANCE, in_metres=True)
        scene = build_scene(Frame(render(rooms, sphere), sphere), depth, Report(), reach=0.3)
        methods = {f"one a pixel, size {size}": one_a_pixel(scene, size) for size in SIZES}
        for name, splats in {"Scene": splats_of(scene), **methods}.items():
            counts.setdefault(name, []).append(len(splats.colours) / scene.inverse.numel())
            for place, position in POSITIONS.items():
                for camera in cameras:
                    truth = render(rooms, camera, viewpoint=Viewpoint(position))[0]
                    picture = rendered(
                        in_view(splats, replace(camera, position=position)), camera, position
                    )
                    error = float((picture - truth).square().mean())
                    errors.setdefault((name, place), []).append(-10 * math.log10(error))
    for name, shares in counts.items():
        means = (f"{place} {fmean(errors[name, place]):.2f} dB" for place in POSITIONS)
        print(f"{name}: at most {max(shares):.3f} a pixel; {', '.join(means)}")


if __name__ == "__main__":
    main()
