"""A rendered room with its true depth, and a scene that has a closed form."""

import math
from functools import cache

import torch

from omnipano.omni_core.rooms.drawing import draw_room
from omnipano.omni_core.rooms.rendering import Viewpoint, render, render_geometry
from omnipano.sphere_core.geometry import Equirect

ROOM = draw_room("tune_1")
HEIGHT, RADIUS, POST = 1.2, 4.0, 1.0  # metres: over the floor, to a round wall, and to a post


@cache
def seen(projection, position=(0.0, 0.0, 0.0), eye=0.0):
    """The picture (1, 3, H, W) and the distances (1, 1, H, W) of the room."""
    viewpoint = Viewpoint(position, eye)
    picture = render([ROOM], projection, viewpoint=viewpoint)
    return picture, render_geometry([ROOM], projection, viewpoint=viewpoint).depth


def room(width=512):
    return seen(Equirect.at_width(width))


def angles(width):
    """Longitudes (W,) and latitudes (H, 1), in radians."""
    longitude = (torch.arange(width) + 0.5) / width * math.tau - math.pi
    return longitude, math.pi / 2 - (torch.arange(width // 2)[:, None] + 0.5) / width * math.tau


def rotunda(width=512, post_at=None):
    """A picture and its distances: a round room, whose green is a sine of 16 cycles of longitude.

    The post is pure red, and 20° wide about a longitude in degrees.
    """
    longitude, latitude = angles(width)
    distances = torch.minimum(RADIUS / latitude.cos(), HEIGHT / latitude.sin().abs())
    distances = distances.expand(-1, width)
    picture = torch.zeros(3, width // 2, width)
    picture[1] = 0.5 + 0.4 * (16 * longitude).sin()
    if post_at is not None:
        is_across = (longitude - math.radians(post_at)).cos() > math.cos(math.radians(10))
        is_post = is_across & (POST / latitude.cos() < distances)
        distances = torch.where(is_post, POST / latitude.cos(), distances)
        picture = torch.where(is_post, torch.tensor([1.0, 0, 0])[:, None, None], picture)
    return picture[None], distances[None, None].contiguous()


def as_disparity(distances):
    """Grey from black to white in 8 bits, as an estimator's picture is."""
    inverse = 1 / distances
    return ((inverse - inverse.min()) / (inverse.max() - inverse.min()) * 255).round() / 255
