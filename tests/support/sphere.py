"""Pictures with a closed form, written without the code under test."""

import math

import torch


def erp_rays(width, height=None):
    height = height or width // 2
    lon = ((torch.arange(width, dtype=torch.float64) + 0.5) / width - 0.5) * math.tau
    lat = (0.5 - (torch.arange(height, dtype=torch.float64) + 0.5) / height) * math.pi
    lat, lon = torch.meshgrid(lat, lon, indexing="ij")
    return torch.stack([lat.cos() * lon.sin(), lat.sin(), lat.cos() * lon.cos()], -1)


def ray(yaw, pitch):
    y, p = math.radians(yaw), math.radians(pitch)
    forward = [math.cos(p) * math.sin(y), math.sin(p), math.cos(p) * math.cos(y)]
    return torch.tensor(forward, dtype=torch.float64)


def camera_rays(width, height, fov, yaw, pitch):
    forward, right = ray(yaw, pitch), ray(yaw + 90, 0)
    up = torch.linalg.cross(forward, right)
    step = 2 * math.tan(math.radians(fov) / 2) / width
    x = (torch.arange(width, dtype=torch.float64) + 0.5 - width / 2) * step
    y = (torch.arange(height, dtype=torch.float64) + 0.5 - height / 2) * step
    rays = forward + x[None, :, None] * right - y[:, None, None] * up
    return rays / rays.norm(dim=-1, keepdim=True)


def viewport_rays(size, fov):
    aims = [(0, 90), (0, 0), (90, 0), (180, 0), (270, 0), (0, -90)]
    return torch.cat([camera_rays(size, size, fov, *aim) for aim in aims])


def waves(rays, frequency=8.0):
    """(1, 3, H, W): per channel, a plane wave of the direction. No two are mirror images."""
    axes = torch.tensor([[0.6, 0.0, 0.8], [-0.48, 0.6, 0.64], [0.36, 0.8, -0.48]]).double()
    phases = frequency * rays @ axes.T + torch.tensor([0.3, 1.1, 2.0])
    return (0.5 + 0.4 * phases.sin()).permute(2, 0, 1)[None].float()


def cap(width, yaw, pitch, radius):
    """A mask (1, 1, H, W) of the directions within `radius` degrees of one."""
    return (erp_rays(width) @ ray(yaw, pitch) > math.cos(math.radians(radius)))[None, None]


def psnr(a, b):
    return float(-10 * (a - b).square().mean().log10())
