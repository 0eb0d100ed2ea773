"""Pictures with a closed form, written without the code under test."""

import math
from itertools import product

import torch
from scipy.spatial.transform import Rotation


def erp_rays(width, height=None):
    height = height or width // 2
    lon = ((torch.arange(width, dtype=torch.float64) + 0.5) / width - 0.5) * math.tau
    lat = (0.5 - (torch.arange(height, dtype=torch.float64) + 0.5) / height) * math.pi
    ring, up = lat.cos()[:, None], lat.sin()[:, None]
    return torch.stack([ring * lon.sin(), up.expand(-1, width), ring * lon.cos()], -1)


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


def turned(rays, yaw=0, pitch=0, roll=0):
    """Rays of a camera's own frame in the world's, by three plain rotations."""
    matrix = Rotation.from_euler("YXZ", [yaw, -pitch, -roll], degrees=True).as_matrix()
    return rays @ torch.from_numpy(matrix).T


def _plane(width, height):
    """Pixel centres, with x from -1 to 1 rightwards and y upwards at the same scale."""
    x = (torch.arange(width, dtype=torch.float64) + 0.5 - width / 2) / (width / 2)
    y = (height / 2 - 0.5 - torch.arange(height, dtype=torch.float64)) / (width / 2)
    return torch.meshgrid(x, y, indexing="xy")


def _radial(x, y, angle):
    bearing = torch.atan2(y, x)
    return torch.stack([angle.sin() * bearing.cos(), angle.sin() * bearing.sin(), angle.cos()], -1)


def fisheye_rays(width, height, fov):
    """NaN outside the circle."""
    x, y = _plane(width, height)
    radius = x.hypot(y)
    return _radial(x, y, torch.where(radius <= 1, radius * math.radians(fov / 2), math.nan))


def planet_rays(width, height, fov):
    x, y = _plane(width, height)
    angle = 2 * (x.hypot(y) * math.tan(math.radians(fov / 4))).atan()
    return turned(_radial(x, y, angle), pitch=-90)


def band_rays(width, height, fov, latitude=0):
    x, y = _plane(width, height)
    lon, lat = (x * fov / 2).deg2rad(), (latitude + y * fov / 2).deg2rad()
    return torch.stack([lat.cos() * lon.sin(), lat.sin(), lat.cos() * lon.cos()], -1)


def cylinder_rays(width, height, fov, rise=0):
    x, y = _plane(width, height)
    lon, up = (x * fov / 2).deg2rad(), rise + (y * fov / 2).deg2rad()
    return torch.nn.functional.normalize(torch.stack([lon.sin(), up, lon.cos()], -1), dim=-1)


def face_rays(size):
    """Front, right, back, left, up and down, as OpenGL defines a cube map's faces."""
    s, t = _plane(size, size)
    t, one = -t, torch.ones_like(s)
    faces = [(s, -t, one), (one, -t, -s), (-s, -t, -one), (-one, -t, s), (s, one, t), (s, -one, -t)]
    return [torch.nn.functional.normalize(torch.stack(face, -1), dim=-1) for face in faces]


def cross_rays(size):
    """NaN in the six empty cells."""
    front, right, back, left, up, down = face_rays(size)
    none = front * math.nan
    rows = [[none, up, none, none], [left, front, right, back], [none, down, none, none]]
    return torch.cat([torch.cat(row, 1) for row in rows])


def equiangular_rays(width, height):
    """Two rows of three faces with even steps of angle, each row with a border of two pixels."""
    x, y = _plane(width, height // 2)
    x, y = 3 * x * width / (width - 4), y * width / (height // 2 - 4)
    face = (x / 2).round().clamp(-1, 1)
    s, t = ((x - 2 * face) * math.pi / 4).tan(), (y * math.pi / 4).tan()
    one = torch.ones_like(s)
    right, ahead = torch.where(face == 0, s, face), torch.where(face == 0, one, -face * s)
    rows = [torch.stack([right, t, ahead], -1), torch.stack([t, right, -ahead], -1)]
    return torch.nn.functional.normalize(torch.cat(rows), dim=-1)


def kind_rays(kind, width):
    """(pictures, H, W, 3) for each kind at its usual fov, as dense as a panorama of `width`."""
    quarter, half = width // 4, width // 2
    lens = fisheye_rays(half * 19 // 18, half * 19 // 18, 190) if kind == "dual-fisheye" else None
    make = {
        "equirect": lambda: [erp_rays(width)],
        "equirect-180": lambda: [band_rays(half, half, 180)],
        "equirect-partial": lambda: [band_rays(half, quarter, 180)],
        "cylindrical": lambda: [cylinder_rays(half, quarter, 180)],
        "perspective": lambda: [camera_rays(quarter * 5 // 4, quarter, 90, 0, 0)],
        "fisheye": lambda: [fisheye_rays(half, half, 180)],
        "dual-fisheye": lambda: [torch.cat([lens, turned(lens, yaw=180)], 1)],
        "little-planet": lambda: [planet_rays(width * 3 // 2, width * 3 // 2, 270)],
        "cube-cross": lambda: [cross_rays(quarter)],
        "cube-strip": lambda: [torch.cat(face_rays(quarter), 1)],
        "equi-angular-cube": lambda: [equiangular_rays(3 * quarter, half)],
        "cube-faces": lambda: face_rays(quarter),
    }
    return torch.stack(make[kind]())


def fine_waves(rays, frequency=64):
    """(pictures, 3, H, W): two waves of so many radians a unit in each channel; black for NaN."""
    generator = torch.Generator().manual_seed(0)
    axes = torch.nn.functional.normalize(torch.randn(6, 3, generator=generator), dim=-1)
    sines = (rays.float() @ (frequency * axes.T)).add_(torch.arange(6.0)).sin_()
    return (sines[..., ::2] + sines[..., 1::2]).mul_(0.24).add_(0.5).nan_to_num_().movedim(-1, 1)


def energy(picture):
    """The light above 1 of a panorama or a strip of six faces (1, C, H, W), by solid angle."""
    excess = (picture[0].double() - 1).clamp(min=0).mean(0)
    height, width = excess.shape
    if width != 6 * height:
        ring = erp_rays(width, height)[..., [0, 2]].norm(dim=-1)
        return float((excess * ring).sum()) * math.tau * math.pi / (width * height)
    ahead = face_rays(height)[0][..., 2].repeat(1, 6)  # a strip of six faces
    return float((excess * ahead**3).sum()) * (2 / height) ** 2


def shifted_rows(picture, rows, shifts):
    """The fractional `rows` of a picture (C, H, W), each moved left round the seam, bilinearly."""
    above, below = picture[:, rows.floor().long()], picture[:, rows.ceil().long()]
    lines = above.lerp(below, (rows % 1).to(picture)[:, None])
    columns = (torch.arange(picture.shape[-1]) + shifts.floor().long()[:, None]) % picture.shape[-1]
    left = lines.gather(-1, columns.expand_as(lines))
    return left.lerp(left.roll(-1, -1), (shifts % 1).to(picture)[:, None])


def blurred_on_the_sphere(panorama, sigma):
    """A Gaussian of `sigma` pixels of the horizon, summed on each pixel's tangent plane."""
    height, width = panorama.shape[-2:]
    # Every pixel of a row has its samples at the same offsets, so one column gives them all.
    rays, total, weights = erp_rays(width)[:, 0], 0, 0
    east = torch.nn.functional.normalize(rays[..., [2, 1, 0]] * torch.tensor([1, 0, -1]), dim=-1)
    north, step = torch.linalg.cross(rays, east), 0.6 * sigma * math.tau / width
    for i, j in product(range(-5, 6), repeat=2):
        if (weight := math.exp(-0.18 * (i * i + j * j))) > 0.005:
            x, y, z = (rays + step * (i * east + j * north)).unbind(-1)
            rows = (0.5 - y.atan2(x.hypot(z)) / math.pi) * height - 0.5
            shifts = (x.atan2(z) / math.tau + 0.5) * width - 0.5
            seen = shifted_rows(panorama[0], rows.clamp(0, height - 1), shifts)
            total, weights = total + weight * seen, weights + weight
    return (total / weights)[None]


def edge_step(faces):
    """For (6, C, S, S): the mean step across the cube's edges, over that just inside."""
    rays, values = torch.stack(face_rays(faces.shape[-1])), faces.movedim(1, -1)
    rims = [[t[:, 0], t[:, -1], t[:, :, 0], t[:, :, -1]] for t in (rays, values)]
    places, outer = (torch.cat(parts, 1).flatten(0, 1) for parts in rims)
    face = torch.arange(6).repeat_interleave(len(places) // 6)
    across = torch.cdist(places, places).masked_fill(face[:, None] == face, 9).argmin(1)
    inside = [
        faces.diff(dim=axis).abs().narrow(axis, k, 4).mean() for axis in (-1, -2) for k in (2, -6)
    ]
    return float((outer - outer[across]).abs().mean() / torch.stack(inside).mean())
