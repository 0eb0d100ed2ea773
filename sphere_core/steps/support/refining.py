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
LEAST_CHANCE, LEAST_DOUBT = 0.03, 0.01  # added to a probability, and to its complement
BIAS = 1.5  # for the support: a piece that is left shows more than floor that is filled
COLOUR_WEIGHT, MOST_EVIDENCE = 1.5, 4  # of a colour's log odds, and the largest of those
BIN_WIDTHS = np.array([0.1, 0.03, 0.03])[:, None, None]  # of log brightness, and of chroma
BINS, BIN_BLUR, RARE = 32, 0.8, 1e-4  # along each axis; in bins; the share that an empty bin has
CUT_COST, EDGE_CUT_COST = 2.0, 0.2  # of a cut through a plain surface, and of any cut


def refine(support: np.ndarray, chances: np.ndarray, view: Tensor) -> np.ndarray:
    """Booleans (`SIDE`, `SIDE`) of a `support`, from its `chances` and a fine view (1, 3, H, W)."""
    first, chances = resized(support, SIDE) > 0.5, resized(chances, SIDE).clip(0, 1)
    if not first.any():
        return first
    levels = (scale(view, torch.Size((SIDE, SIDE)))[0] + BLACK).log()
    colours = opponent_colours(levels).numpy() / BIN_WIDTHS
    distance = ndimage.distance_transform_edt(~first, sampling=PIXEL)
    ring = (distance > FLOOR_RING[0]) & (distance < FLOOR_RING[1])
    evidence = _colour_odds(
        colours, first * chances**CONFIDENCE, ring * (1 - chances) ** CONFIDENCE
    )
    prior = np.log((chances + LEAST_CHANCE) / (1 - chances + LEAST_DOUBT))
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
    costs: np.ndarray = EDGE_CUT_COST + CUT_COST * np.exp(-steps / (2 * steps.mean() + 1e-6))
    return costs
