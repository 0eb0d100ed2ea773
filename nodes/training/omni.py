"""The node that trains an Omni² LoRA."""

from pathlib import Path
from typing import Any

import comfy.model_management as memory
import torch
from comfy_api.latest import io

from ...omni_core.training.finetune import check_job, choose_recipe, train_lora
from ...omni_core.training.presets import PRESETS
from ...omni_core.views import VIEW_STRIDE
from ...omni_core.weights.checkpoint import open_checkpoint
from ...omni_core.weights.lora import open_lora
from ...sphere_core.vae.codec import Codec
from ..host.sampling import seed_input
from ..host.search import aliases
from ..host.sockets import OmniSocket
from ..host.vae import sdxl_codec
from ..omni.model import OmniModel
from .trainer import (
    CATEGORY,
    Trainer,
    Training,
    dataset_input,
    name_input,
    number_input,
    run_inputs,
)


def _count_input(name: str, most: int, tooltip: str, step: int = 1) -> io.Input:
    return io.Int.Input(name, default=0, min=0, max=most, step=step, tooltip=tooltip)


class OmniTrainer(Trainer):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoOmniTrainer",
            display_name="Omni² Trainer",
            search_aliases=aliases("train, LoRA, fine-tune"),
            category=CATEGORY,
            description="Train a LoRA on all the tasks of a dataset, or on captioned panoramas.",
            inputs=[
                OmniSocket.Input("model", tooltip="From Load Omni² Model, with no LoRA."),
                io.Vae.Input("vae", tooltip="The SDXL VAE."),
                dataset_input(),
                name_input("my_omni", "loras"),
                io.Combo.Input(
                    "preset",
                    options=list(PRESETS),
                    tooltip="paper is 10,000 steps of 16 samples, short is 1,000, and trial is "
                    "200 of 4.",
                ),
                _count_input("steps", 10**7, "0 is the preset's."),
                _count_input("batch_size", 1024, "Samples a step. 0 is the preset's."),
                number_input("learning_rate", 0.0, 0.1, "0 is the paper's 0.001."),
                _count_input("rank", 512, "0 is the paper's 16."),
                _count_input("view_size", 2048, "Pixels. 0 is the model's, else 256.", VIEW_STRIDE),
                _count_input("fov", 150, "Degrees across a view. 0 is the model's, else 110."),
                seed_input(control_after_generate=False),
                *run_inputs(),
            ],
            outputs=[OmniSocket.Output(display_name="model", tooltip="With the saved LoRA.")],
            hidden=[io.Hidden.unique_id],
            is_output_node=True,
        )

    @classmethod
    def execute(
        cls, model: OmniModel, vae: Any, dataset: str, name: str, **settings: Any
    ) -> io.NodeOutput:
        if model.has_loras:
            raise ValueError(
                "A LoRA trained on top of others would load only with them. Set the loader's LoRAs "
                "to none. To train one of yours further, put its name in resume."
            )
        base = open_checkpoint(model.path)
        training = Training("loras", name, dataset, settings, base.family, cls.hidden.unique_id)
        if not training.finished:
            _train(training, model.path, vae, settings)
        trained = OmniModel(base, [open_lora(training.run.output, base)], model.precision)
        return io.NodeOutput(trained, ui=training.shown())


def _train(training: Training, path: Path, vae: Any, settings: dict[str, Any]) -> None:
    with training.learning() as run:
        base = open_checkpoint(path)  # again, since tensors of inference mode can't be trained
        recipe = choose_recipe(base, run.inherited(), **settings)
        records = check_job(training.data, base, recipe, run)
        memory.unload_all_models()
        with torch.inference_mode():
            codec = sdxl_codec(vae)
        frozen = Codec(*map(torch.inference_mode(), (codec.encode, codec.decode)))
        train_lora(records, base, recipe, frozen, run)
