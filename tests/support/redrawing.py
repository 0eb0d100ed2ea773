"""What a model does to a photo on its canvas, in NumPy, SciPy and Pillow and none of our geometry.

Pictures are bytes (h, w, 3), and angles are in radians unless a field says degrees.
"""

import io
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from scipy import ndimage
from scipy.spatial.transform import Rotation

FULL_WIDTH = 8192  # at which errors are given


@dataclass(frozen=True)
class Redrawing:
    """A photo's camera, in degrees, and what the model made of it.

    In the photo's plane it is `zoom` times as large, with its corners moved out by the share
    `radial`. Then it is turned, and the equirectangular picture is scaled about its centre. There,
    `bulge` is a radial distortion and `wobble` a wave, both as shares of the photo's size.
    """

    fov: float = 75
    yaw: float = 0
    pitch: float = 0
    aspect: float = 0.75
    zoom: float = 1
    radial: float = 0
    turn: tuple[float, float, float] = (0, 0, 0)
    scale: float = 1
    stretch: float = 1
    bulge: float = 0
    wobble: float = 0

    @property
    def extent(self):
        return np.tan(np.radians(self.fov) / 2) * np.array([1, self.aspect])

    def axes(self, turn=(0, 0, 0)):
        angles = self.yaw + turn[0], -self.pitch - turn[1], -turn[2]
        return Rotation.from_euler("YXZ", angles, degrees=True).as_matrix()

    def photo(self, scene, width=1200):
        u, v = np.meshgrid(_centres(width), _centres(round(width * self.aspect)))
        plane = np.stack([u * self.extent[0], -v * self.extent[1], np.ones_like(u)], -1)
        return _looked_up(scene, plane @ self.axes().T)

    def source(self, longitude, latitude):
        """The rays, in the camera's frame, that these places of the model's panorama show."""
        corner = np.hypot(*self.extent)
        x, y = longitude / self.scale, latitude / (self.scale * self.stretch)
        size = np.arctan(corner * self.zoom)
        dx, dy = (x - np.radians(self.yaw)) / size, (y - np.radians(self.pitch)) / size
        shrink = self.bulge * np.minimum(dx**2 + dy**2, 2)
        x = x + size * (self.wobble * np.sin(3 * dy + 2 * dx + 1) - shrink * dx)
        y = y + size * (self.wobble * np.cos(4 * dx - dy) - shrink * dy)
        rays = _rays(x, y) @ self.axes(self.turn)

        radii = np.linspace(0, 1.15, 2000)
        drawn = np.arctan(self.zoom * corner * radii * (1 + self.radial * radii**2))
        sine = np.hypot(rays[..., 0], rays[..., 1]) + 1e-12
        angle = np.arctan2(sine, rays[..., 2])
        angle = np.interp(angle, [*drawn, np.pi], [*np.arctan(corner * radii), np.pi])
        return np.dstack([rays[..., :2] * (np.sin(angle) / sine)[..., None], np.cos(angle)])

    def panorama(self, scene, width=2048):
        """The scene as the model laid it out."""
        return _looked_up(scene, self.source(*_angles(width)) @ self.axes().T)

    def errors(self, chart):
        """The pixels at `FULL_WIDTH` by which a chart misplaces each part of the photo."""
        longitude, latitude = _angles(1024)
        x, y, z = np.moveaxis(self.source(longitude, latitude), -1, 0)
        u, v = x / z / self.extent[0], -y / z / self.extent[1]
        on_canvas = np.maximum(abs(longitude), 2 * abs(latitude)) < np.pi * self.scale
        inside = (z > 0) & (abs(u) < 1) & (abs(v) < 1) & on_canvas
        found = chart.directions(torch.tensor(u[inside]), torch.tensor(v[inside])).numpy()
        distance = np.linalg.norm(found - _rays(longitude, latitude)[inside], axis=-1)
        return distance * FULL_WIDTH / (2 * np.pi)


def degraded(panorama, rng):
    """Soft, with its finest detail displaced, in another and uneven tone, noisy, and a JPEG."""
    height, width = panorama.shape[:2]

    def field(cell):
        coarse = rng.standard_normal((height // cell, width // cell), np.float32)
        return np.asarray(Image.fromarray(coarse).resize((width, height), Image.BICUBIC))

    places = np.indices((height, width), np.float32) + 0.4 * np.stack([field(4), field(4)])
    softness, light = rng.uniform(0.6, 1.3), 1 + 0.06 * field(height // 6)
    gamma, noise = rng.uniform(0.8, 1.25), 2 * field(2)
    planes = []
    for plane in np.moveaxis(panorama, -1, 0).astype(np.float32):
        moved = ndimage.map_coordinates(plane, places, order=1, mode="nearest")
        soft = ndimage.gaussian_filter(moved, softness) / 255
        planes.append(rng.uniform(215, 255) * light * soft**gamma + rng.uniform(0, 15) + noise)
    file = io.BytesIO()
    Image.fromarray(np.dstack(planes).clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=90)
    return np.asarray(Image.open(file))


def as_tensor(picture):
    return torch.tensor(picture).permute(2, 0, 1)[None].contiguous().float().div_(255)


def _centres(count):
    return (2 * np.arange(count) + 1) / count - 1


def _angles(width):
    return np.meshgrid(_centres(width) * np.pi, _centres(width // 2) * -np.pi / 2)


def _rays(longitude, latitude):
    ring = np.cos(latitude)
    return np.stack([ring * np.sin(longitude), np.sin(latitude), ring * np.cos(longitude)], -1)


def _looked_up(scene, rays):
    x, y, z = np.moveaxis(rays, -1, 0)
    rows = (0.5 - np.arctan2(y, np.hypot(x, z)) / np.pi) * scene.shape[0] - 0.5
    columns = (0.5 + np.arctan2(x, z) / (2 * np.pi)) * scene.shape[1] - 0.5
    places = np.stack([rows.clip(0, len(scene) - 1), columns])
    planes = np.moveaxis(scene, -1, 0)
    return np.dstack(
        [ndimage.map_coordinates(p, places, order=1, mode="grid-wrap") for p in planes]
    )
