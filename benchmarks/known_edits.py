"""Known edits of views, and the routes by which editors return them. All is done by Pillow."""

import io
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

BORDER = 16  # pixels of a view that only a tint of all of it reaches
BICUBIC, LANCZOS = Image.Resampling.BICUBIC, Image.Resampling.LANCZOS


def _shape(view: Image.Image, rng: Random, least: float, most: float) -> Image.Image:
    """The mask of an ellipse or a rectangle, whose sides are shares of the view's."""
    width, height = (round(side * rng.uniform(least, most)) for side in view.size)
    left = rng.randint(BORDER, view.width - BORDER - width)
    top = rng.randint(BORDER, view.height - BORDER - height)
    mask = Image.new("L", view.size)
    draw = ImageDraw.Draw(mask)
    rng.choice([draw.ellipse, draw.rectangle])((left, top, left + width, top + height), 255)
    return mask


def _colour(rng: Random) -> tuple[int, ...]:
    return tuple(rng.randrange(256) for _ in range(3))


def tint(view: Image.Image, rng: Random) -> Image.Image:
    """A gain of 3% to 12% on the stored values, in a hard or soft shape, or everywhere."""
    direction = np.array(rng.choice([(1, 0, -1), (-1, 0, 1), (-1, 1, -1), (1, 1, 1), (-1, -1, -1)]))
    gains = 1 + rng.choice([0.03, 0.03, 0.05, 0.08, 0.12]) * direction
    tinted = Image.fromarray((np.array(view) * gains).round().clip(0, 255).astype(np.uint8))
    if rng.random() < 0.2:
        return tinted
    mask = _shape(view, rng, 0.25, 0.8).filter(ImageFilter.GaussianBlur(rng.choice([0, 5])))
    return Image.composite(tinted, view, mask)


def text(view: Image.Image, rng: Random) -> Image.Image:
    """Two lines of any colour, 10 to 28 pixels high."""
    view = view.copy()
    for words in ("Room 214", "Exit, 30 m"):
        size = rng.randint(10, 28)
        left = rng.randint(BORDER, view.width - BORDER - 5 * size)
        top = rng.randint(BORDER, view.height - BORDER - size)
        ImageDraw.Draw(view).text((left, top), words, _colour(rng), ImageFont.load_default(size))
    return view


def objects(view: Image.Image, rng: Random) -> Image.Image:
    """Two to five shapes of any colour, of which some are translucent."""
    for _ in range(rng.randint(2, 5)):
        paint = Image.new("RGB", view.size, _colour(rng))
        painted = Image.blend(view, paint, rng.choice([1, 1, 0.3]))
        view = Image.composite(painted, view, _shape(view, rng, 0.03, 0.2))
    return view


def blur(view: Image.Image, rng: Random) -> Image.Image:
    """A Gaussian blur of 2 to 8 pixels, in a shape that lies anywhere."""
    blurred = view.filter(ImageFilter.GaussianBlur(rng.uniform(2, 8)))
    return Image.composite(blurred, view, _shape(view, rng, 0.15, 0.4))


def clone(view: Image.Image, rng: Random) -> Image.Image:
    """A soft shape that is filled from 15 to 60 pixels away."""
    shift = rng.choice([-1, 1]) * rng.randint(15, 60), rng.randint(-15, 15)
    source = Image.fromarray(np.roll(view, shift, (1, 0)))
    mask = _shape(view, rng, 0.12, 0.35).filter(ImageFilter.GaussianBlur(2))
    return Image.composite(source, view, mask)


def nothing(view: Image.Image, _rng: Random) -> Image.Image:
    return view


def _warped(view: Image.Image, matrix: tuple[float, ...]) -> Image.Image:
    """An affine warp in floats. In 8 bits Pillow truncates, which would pass for a darkening."""
    planes = [
        plane.convert("F").transform(view.size, Image.Transform.AFFINE, matrix, BICUBIC)
        for plane in view.split()
    ]
    return Image.fromarray(np.stack(planes, -1).round().clip(0, 255).astype(np.uint8))


class Return(NamedTuple):
    """What an editor gave back, and the same with the `matrix` of its movement undone."""

    picture: Image.Image
    matrix: tuple[float, ...] | None = None

    def in_place(self, before: Image.Image) -> Image.Image:
        """The picture where it belongs, and `before` in any part that it lost."""
        if self.matrix is None:
            return self.picture
        across, _, x, _, down, y = self.matrix
        inverse = 1 / across, 0, -x / across, 0, 1 / down, -y / down
        covered = Image.new("L", before.size, 255)
        covered = covered.transform(before.size, Image.Transform.AFFINE, inverse)
        back = _warped(self.picture, inverse)
        return Image.composite(back, before, covered)


def _compressed(view: Image.Image, quality: int | None) -> Image.Image:
    if quality is None:
        return view
    view.save(file := io.BytesIO(), "JPEG", quality=quality)
    return Image.open(file).convert("RGB")


def _scaled(view: Image.Image, across: float, down: float, rng: Random) -> Return:
    size = round(view.width * across), round(view.height * down)
    scaled = view.resize(size, rng.choice([LANCZOS, BICUBIC, Image.Resampling.BILINEAR]))
    return Return(_compressed(scaled, rng.choice([None, 92])))


def png(view: Image.Image, _rng: Random) -> Return:
    return Return(view)


def jpeg(view: Image.Image, rng: Random) -> Return:
    return Return(_compressed(view, rng.choice([75, 85, 95])))


def resized(view: Image.Image, rng: Random) -> Return:
    """Scaled by 0.75 to 1.5, and saved as PNG or JPEG."""
    zoom = rng.choice([0.75, 1.125, 1.5])
    return _scaled(view, zoom, zoom, rng)


def stretched(view: Image.Image, rng: Random) -> Return:
    """Scaled to a shape that is 4% to 20% wider or narrower, and saved as PNG or JPEG."""
    zoom = rng.uniform(0.95, 1.15)
    return _scaled(view, zoom * rng.uniform(1.04, 1.2) ** rng.choice([-1, 1]), zoom, rng)


def moved(view: Image.Image, rng: Random) -> Return:
    """Zoomed by up to 4% and shifted by up to 2%, on each axis, within its own frame."""
    across, down = (rng.uniform(0.96, 1.04) for _ in range(2))
    x = view.width * ((1 - across) / 2 + rng.uniform(-0.02, 0.02))
    y = view.height * ((1 - down) / 2 + rng.uniform(-0.02, 0.02))
    matrix = across, 0, x, 0, down, y
    return Return(_warped(view, matrix), matrix)


EDITS = tint, text, objects, blur, clone, nothing
ROUTES = png, jpeg, resized, stretched, moved
