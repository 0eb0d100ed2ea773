"""The stage that scores whichever models are trained, and writes the report and its sheets."""

from functools import partial

import torch

from omnipano.omni_core.weights.checkpoint import STARTER as OMNI_STARTER
from omnipano.sphere_core.asig.starter import STARTER as ASIG_STARTER
from omnipano.sphere_core.files.text import write_text

from .ablation_scores import score_ablations
from .ablations import UNET_ARMS, weights_of
from .plan import Plan
from .report import table, write_sheet
from .starter_scores import score_asig, score_omni
from .timing import Timer

FILE_LIMIT, TOTAL_LIMIT = 14, 24  # MiB of shipped weights


@torch.no_grad()
def write_report(plan: Plan) -> None:
    """Write report.md anew. It grows by a section at a time, so a stopped call leaves some."""
    omni, asig = plan.results / OMNI_STARTER.name, plan.results / ASIG_STARTER.name
    sections = {
        "omni": (omni, partial(score_omni, plan, omni)),
        "asig": (asig, partial(score_asig, plan, asig)),
        "ablations": (weights_of(plan, UNET_ARMS[-1]), partial(score_ablations, plan)),
    }
    paragraphs = ["# The recipe's results", *_describe_run(plan)]
    for name, (weights, score) in sections.items():
        if weights.exists():
            section = score()
            write_sheet(plan.results / f"{name}.jpg", section)
            paragraphs += [*section.paragraphs, f"![The sheet]({name}.jpg)"]
        write_text(plan.results / "report.md", "\n\n".join(paragraphs) + "\n", replace=True)
    print(*paragraphs, sep="\n\n", flush=True)


def _describe_run(plan: Plan) -> list[str]:
    is_gpu = plan.device.type == "cuda"
    device = torch.cuda.get_device_name(plan.device) if is_gpu else plan.device.type
    names = sorted(path.parent.relative_to(plan.work) for path in plan.work.rglob("timer.json"))
    timers = [Timer(plan, name.as_posix(), 0) for name in names]
    jobs = [
        [each.name, f"{each.used:.0f}", f"{each.steps}", "yes" if each.is_finished else "no"]
        for each in timers
    ]
    sizes = {path.name: path.stat().st_size / 2**20 for path in plan.results.glob("*.safetensors")}
    fits = sum(sizes.values()) <= TOTAL_LIMIT and max(sizes.values(), default=0) <= FILE_LIMIT
    return [
        f"A budget of {plan.minutes:g} minutes, scored on {device}. Figures are means over rooms, "
        "with their standard errors.",
        table(("Job", "Seconds", "Steps", "Finished"), jobs),
        table(("File", "MiB"), ([name, f"{size:.1f}"] for name, size in sorted(sizes.items()))),
        f"They {'keep' if fits else 'break'} the limit of {FILE_LIMIT} MiB in a file and "
        f"{TOTAL_LIMIT} in all.",
    ]
