"""Fit the network's outline to the picture's colours and edges, as GrabCut does (Rother, 2004)."""

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...filters.inpainting.cells import opponent_colours
from ...filters.inpainting.graph_cut import minimum_cut, neighbours
from ...filters.spatial import scale
from .masks import resized
from .network import BLACK, VIEW

# Tuned on 25 real cameras' nadirs, and those supports pasted on clean floors. Costs are log odds.
SIDE = 480  # pixels of the view on which the cut is made
PIXEL = VIEW.fov / SIDE  # degrees
FARTHEST = 8  # degrees by which the outline may grow
DISTANCE_COST = 0.2  # of each of those
FLOOR_RING = (1, 12)  # degrees from the first outline, between which the floor's colours are taken
CONFIDENCE = 4  # the power of a pixel's probability by which its colour counts
LEAST_SUPPORT = 0.03  # added to a pixel's probability of support
LEAST_FLOOR = 0.01  # and to that of floor
BIAS = 1.5  # for the support: a piece that is left shows more than floor that is filled
COLOUR_WEIGHT = 1.5  # of a colour's log odds
MOST_EVIDENCE = 4  # the largest of those
BIN_WIDTHS = np.array([0.1, 0.03, 0.03])[:, None, None]  # of log brightness, and of chroma
BINS = 32  # along each axis
BIN_BLUR = 0.8  # bins
RARE = 1e-4  # the share that an empty bin has
CUT_COST = 0.2  # of any cut
PLAIN_CUT_COST = 2.0  # more, through a plain surface


def refine(support: np.ndarray, chances: np.ndarray, view: Tensor) -> np.ndarray:
    """Booleans (`SIDE`, `SIDE`) of a `support`, from its `chances` and a fine view (1, 3, H, W)."""
    first = resized(support, SIDE) > 0.5
    if not first.any():
        return first
    chances = resized(chances, SIDE).clip(0, 1)
    levels = (scale(view, torch.Size((SIDE, SIDE)))[0] + BLACK).log()
    colours = opponent_colours(levels).numpy() / BIN_WIDTHS
    distance = ndimage.distance_transform_edt(~first, sampling=PIXEL)
    ring = (distance > FLOOR_RING[0]) & (distance < FLOOR_RING[1])
    of_support = first * chances**CONFIDENCE
    of_floor = ring * (1 - chances) ** CONFIDENCE
    evidence = _colour_odds(colours, of_support, of_floor)
    prior = np.log((chances + LEAST_SUPPORT) / (1 - chances + LEAST_FLOOR))
    odds = prior + BIAS + COLOUR_WEIGHT * evidence - DISTANCE_COST * distance

    domain = distance < FARTHEST
    edges = neighbours(domain)
    cut = np.zeros_like(first)
    cut[domain] = minimum_cut(-odds[domain], _cut_costs(colours[:, domain], *edges), edges)
    attached: np.ndarray = ndimage.binary_propagation(cut & first, np.ones((3, 3)), cut)
    return attached


def _colour_odds(colours: np.ndarray, of_support: np.ndarray, of_floor: np.ndarray) -> np.ndarray:
    """The log odds (h, w) that a colour is the support's, from two weighted histograms."""
    centre = colours[:, (of_support + of_floor) > 0].mean(1)[:, None, None]
    places = (colours - centre + BINS / 2).clip(0, BINS - 1).astype(int)
    bins = np.ravel_multi_index(tuple(places), (BINS,) * 3)

    def density(weights: np.ndarray) -> np.ndarray:
        counts = np.bincount(bins.ravel(), weights.ravel(), BINS**3).reshape((BINS,) * 3)
        smooth = ndimage.gaussian_filter(counts, BIN_BLUR).ravel()
        shares: np.ndarray = smooth / max(float(weights.sum()), RARE) + RARE
        return shares

    odds: np.ndarray = np.log(density(of_support) / density(of_floor))[bins]
    return odds.clip(-MOST_EVIDENCE, MOST_EVIDENCE)


def _cut_costs(colours: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The cost of parting each pair of pixels, which is least where their colours (3, n) differ."""
    steps = np.square(colours[:, first] - colours[:, second]).sum(0)
    costs: np.ndarray = CUT_COST + PLAIN_CUT_COST * np.exp(-steps / (2 * steps.mean() + 1e-6))
    return costs
