"""A Gaussian random field on the sphere, and the exact denoiser for any view of it."""

import math
from itertools import pairwise

import torch

from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from omnipano.sphere_core.seamless.noise_levels import NoiseLevels
from support.sphere import camera_rays, erp_rays, turned

PARTS = ((0.08, 0.35), (0.05, 0.07))  # (deviation, correlation length in radians): broad and fine
MEAN, WIDTH = 0.5, 256
ALL, RAYS = torch.ones(1, 1, WIDTH // 2, WIDTH), erp_rays(WIDTH)


def covariance(distance):
    return sum(
        deviation**2 * torch.exp(-0.5 * (distance / length) ** 2) for deviation, length in PARTS
    )


class GaussianPainter:
    """Samples as KSampler does with a noise mask. The field is the same in every direction."""

    def __init__(self, size, fov):
        rays = camera_rays(size, size, fov, 0, 0).flatten(0, 1)
        self.power, self.basis = torch.linalg.eigh(covariance(torch.cdist(rays, rays)).float())
        self.power, self.basis = self.power[self.power > 1e-5], self.basis[:, self.power > 1e-5]
        self.generator = torch.Generator().manual_seed(0)

    def denoise(self, noisy, sigma):
        return (
            MEAN
            + (((noisy - MEAN) @ self.basis) * (self.power / (self.power + sigma**2)))
            @ self.basis.T
        )

    def __call__(self, view, free, view_pass):
        known, free = view[0].flatten(1), free[0].flatten(1)
        strength = view_pass.strength
        start = NoiseLevels(False, 0.03, 30).start(strength)
        sigmas = torch.linspace(start ** (1 / 7), 0.45, round(30 * strength) + 1) ** 7
        sigmas *= covariance(torch.tensor(0.0)).sqrt()  # as for latents of unit variance
        noise = torch.randn(known.shape, generator=self.generator)
        x, last = known + sigmas[0] * noise, None
        for sigma, lower in pairwise(sigmas):  # DPM++ 2M SDE
            clean = known.lerp(self.denoise((known + sigma * noise).lerp(x, free), sigma), free)
            step = (sigma / lower).log()
            aim = clean if last is None else clean + (clean - last[0]) * step / (2 * last[1])
            kept, fresh = (lower / sigma) ** 2, torch.randn(x.shape, generator=self.generator)
            x, last = aim.lerp(x, kept) + lower * (1 - kept).sqrt() * fresh, (clean, step)
        return known.lerp(self.denoise(x, sigmas[-1]), free).view_as(view)


def normalised_radius(camera, rays=RAYS):
    """0 at a view's centre, 1 on its frame, and more beyond."""
    x, y, z = (
        rays @ turned(torch.eye(3).double(), camera.yaw, camera.pitch, camera.roll).T
    ).unbind(-1)
    return x.abs().maximum(y.abs()) / z.clamp(min=1e-9) / math.tan(math.radians(camera.fov / 2))


def border_steps(panoramas, groups):
    """For each round, the mean step where one view takes over from another, over that elsewhere."""
    passes = [view_pass for group in groups for view_pass in group]
    middle, ratios = slice(WIDTH // 8, -WIDTH // 8), []
    steps = panoramas.diff(dim=-1, append=panoramas[..., :1]).abs() / RAYS[..., [0, 2]].norm(dim=-1)
    steps = (
        steps[..., middle, :]
        + panoramas.diff(dim=-2, append=panoramas[..., -1:, :]).abs()[..., middle, :]
    )
    for turn in sorted({view_pass.round for view_pass in passes}):
        border, taken = torch.zeros(2, WIDTH // 2, WIDTH, dtype=torch.bool)
        for place in (
            normalised_radius(view_pass.camera) for view_pass in passes if view_pass.round == turn
        ):
            border |= (place > 0.8) & (place < 0.96) & ~taken
            taken |= place < 0.8
        ratios.append(float(steps[..., border[middle]].mean() / steps[..., ~border[middle]].mean()))
    return ratios


def detail_shares(panoramas):
    """At the horizon and at the poles, the power of the fine detail over the true power."""
    apart = camera_rays(32, 32, 50, 0, 0).diff(dim=1).norm(dim=-1)
    expected, shares = 4 * (covariance(torch.tensor(0.0)) - covariance(apart)).mean(), []
    for aims in ([(k, 0) for k in range(0, 360, 60)], [(0, 90), (0, -90)]):
        cameras = [Perspective(32, 32, 50, yaw=yaw, pitch=pitch) for yaw, pitch in aims]
        views = torch.cat([resample(panoramas, Equirect.of(ALL), c, "sharp") for c in cameras])
        shares.append(float(sum(views.diff(dim=k).square().mean() for k in (-1, -2)) / expected))
    return shares
