"""A Gaussian random field on the sphere, and the exact denoiser for any view of it."""

from itertools import pairwise

import torch

from support.sphere import camera_rays

PARTS = ((0.08, 0.35), (0.05, 0.07))  # (deviation, correlation length in radians): broad and fine
MEAN = 0.5


def covariance(distance):
    return sum(
        deviation**2 * torch.exp(-0.5 * (distance / length) ** 2) for deviation, length in PARTS
    )


class GaussianPainter:
    """Samples as KSampler does with a noise mask. The field is the same in every direction."""

    def __init__(self, size, fov, blind=False):
        rays = camera_rays(size, size, fov, 0, 0).flatten(0, 1)
        self.power, self.basis = torch.linalg.eigh(covariance(torch.cdist(rays, rays)).float())
        self.power, self.basis = self.power[self.power > 1e-5], self.basis[:, self.power > 1e-5]
        self.generator, self.blind = torch.Generator().manual_seed(0), blind

    def denoise(self, noisy, sigma):
        return (
            MEAN
            + (((noisy - MEAN) @ self.basis) * (self.power / (self.power + sigma**2)))
            @ self.basis.T
        )

    def __call__(self, view, free, visit):
        known, free = view[0].flatten(1), 1 if self.blind else free[0].flatten(1)
        strength = 1 if self.blind else visit.strength
        sigmas = (
            torch.linspace(strength, 0, round(30 * strength) + 1) * (30 ** (1 / 7) - 0.45) + 0.45
        ) ** 7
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
