"""Kinds of argument, and options that several commands share."""

import argparse
import re
from typing import Any

Commands = Any  # what `add_subparsers` returns, which has no public type


def natural(text: str, least: int = 0, most: int = 2**64 - 1) -> int:
    if not text.isdecimal() or not least <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"use a whole number from {least} to {most}, not {text}")
    return int(text)


def positive(text: str) -> int:
    return natural(text, 1, 10**7)


def amount(text: str) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", text):
        raise argparse.ArgumentTypeError(f"use a number of 0 or more, like 0.5, not {text}")
    return float(text)


def size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d*)[xX]([1-9]\d*)", text)):
        raise argparse.ArgumentTypeError(f"write a size like 4096x2048, not {text}")
    return int(match[1]), int(match[2])


def degrees(text: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", text):
        raise argparse.ArgumentTypeError(f"write degrees like -22.5, not {text}")
    return float(text)


def stops(text: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", text) or abs(float(text)) > 10:
        raise argparse.ArgumentTypeError(f"write stops from -10 to 10, like 0.5, not {text}")
    return float(text)


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The options that were given. The rest keep the defaults of what they are for."""
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}
