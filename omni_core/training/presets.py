"""Named settings for training. This imports nothing heavy, so that --help can show them."""

from typing import Any

# How each differs from `finetune.Recipe`.
PRESETS: dict[str, dict[str, Any]] = {
    "short": {},
    "paper": {"steps": 10_000},
    "trial": {"steps": 200, "batch_size": 4},
}
