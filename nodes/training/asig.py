"""Nodes for ASIG's two training stages."""

from functools import partial
from typing import Any

import comfy.model_management as memory
from comfy_api.latest import io

from ...sphere_core.asig.field_files import load_field
from ...sphere_core.asig.training.bases import Text
from ...sphere_core.asig.training.field import FieldRecipe, train_field
from ...sphere_core.asig.training.flow import train_flow
from ...sphere_core.asig.training.unet import UnetRecipe, encode_captions, train_unet
from ...sphere_core.asig.unet_files import UnetMetadata
from ...sphere_core.datasets.manifest import captioned_panoramas, training_panoramas
from ...sphere_core.geometry import Icosahedron
from ...sphere_core.vae.codec import CHANNELS, STRIDE
from ..asig.sockets import FieldSocket, level_input
from ..asig.unet import family_of, is_transformer, metadata_of, with_weights
from ..asig.vae import loaded, require_own_vae
from ..host.folders.models import FIELDS
from ..host.progress import progress
from ..host.sampling import seed_input
from ..host.search import aliases
from .trainer import (
    CATEGORY,
    Trainer,
    Training,
    dataset_input,
    name_input,
    number_input,
    run_inputs,
    turns_input,
)
from .transformer import load_flow_model, require_trainable
from .unet import to_base


def _job_inputs(name: str, folder: str, steps: int, turns: int) -> list[io.Input]:
    return [
        io.Vae.Input("vae", tooltip="The checkpoint's VAE."),
        dataset_input(),
        name_input(name, folder),
        io.Int.Input("steps", default=steps, min=1, max=10**7, tooltip="The paper: 100,000."),
        turns_input(turns),
        seed_input(control_after_generate=False),
    ]


class ASIGTrainer(Trainer):
    @classmethod
    def define_schema(cls) -> io.Schema:
        usual = UnetRecipe()
        return io.Schema(
            node_id="OmniPanoASIGTrainer",
            display_name="ASIG Trainer",
            search_aliases=aliases("train, LoRA, fine-tune"),
            category=CATEGORY,
            description="Teach a model to draw on the sphere, from captioned panoramas.",
            inputs=[
                io.Model.Input(
                    "model",
                    tooltip="SDXL, SD 1.5, a flow model such as Flux or Z-Image, or the starter.",
                ),
                io.Clip.Input("clip", tooltip="The model's own. It is not trained."),
                *_job_inputs("my_asig", "loras", usual.steps, usual.turns),
                level_input(0, "0 is the model's own, or else 6.", least=0),
                io.Int.Input(
                    "batch_size",
                    default=usual.batch_size,
                    min=1,
                    max=1024,
                    tooltip="Scenes a step.",
                ),
                number_input("learning_rate", 0.0, 0.1, "0 suits the model and the rank."),
                io.Int.Input(
                    "rank",
                    default=usual.rank,
                    min=0,
                    max=512,
                    tooltip="Of the LoRA. 0 trains every weight of a UNet.",
                ),
                *run_inputs(),
            ],
            outputs=[io.Model.Output(display_name="model", tooltip="With the saved file applied.")],
            hidden=[io.Hidden.unique_id],
            is_output_node=True,
        )

    @classmethod
    def execute(
        cls, model: Any, clip: Any, vae: Any, dataset: str, name: str, **settings: Any
    ) -> io.NodeOutput:
        training = Training(
            "loras", name, dataset, settings, family_of(model), cls.hidden.unique_id
        )
        if not training.finished:
            _train(model, clip, vae, UnetRecipe(**settings), training)
        return io.NodeOutput(with_weights(model, training.run.output), ui=training.shown())


def _train(model: Any, clip: Any, vae: Any, recipe: UnetRecipe, training: Training) -> None:
    require_own_vae(model, vae)
    if is_transformer(model):
        require_trainable(model, recipe.rank)
    examples = captioned_panoramas(training.data)
    texts = encode_captions(
        examples,
        lambda caption: clip.encode_from_tokens_scheduled(clip.tokenize(caption)),
        progress,
    )
    memory.unload_all_models()
    level = recipe.level_for(metadata_of(model), training.run)
    size = STRIDE * Icosahedron.at_level(level).size
    with loaded(vae, size) as codec, training.learning() as run:
        if is_transformer(model):
            load = partial(load_flow_model, model, vae, run.dtype)
            metadata = UnetMetadata(family_of(model), level, lora=True)
            train_flow(examples, texts, load, metadata, codec, recipe, run)
        else:
            plain = {
                k: Text(text[0][0], text[0][1].get("pooled_output")) for k, text in texts.items()
            }
            train_unet(examples, plain, to_base(model), codec, recipe, run)


class FieldTrainer(Trainer):
    @classmethod
    def define_schema(cls) -> io.Schema:
        usual = FieldRecipe()
        return io.Schema(
            node_id="OmniPanoFieldTrainer",
            display_name="Field Trainer",
            search_aliases=aliases("train, LoRA, fine-tune"),
            category=CATEGORY,
            description="Train a neural field for a VAE, from panoramas.",
            inputs=[
                *_job_inputs("my_field", FIELDS, usual.steps, usual.turns),
                level_input(usual.level, "A field trained at one level serves at any."),
                number_input("learning_rate", usual.learning_rate, 0.1, "Of the field."),
                number_input(
                    "perceptual",
                    usual.perceptual,
                    10.0,
                    "LPIPS, beside L1. Above 0, it downloads VGG16 (550 MB).",
                ),
                number_input(
                    "adversarial", usual.adversarial, 10.0, "The critic's weight, beside L1."
                ),
                io.Boolean.Input(
                    "tune_decoder",
                    default=False,
                    tooltip="First teach the decoder the patches' borders, as a small adapter.",
                ),
                *run_inputs(),
                io.Int.Input(
                    "adapter_steps",
                    default=usual.adapter_steps,
                    min=0,
                    max=10**7,
                    optional=True,
                    advanced=True,
                    tooltip="With tune_decoder. 0 trains the whole decoder, which is far slower.",
                ),
            ],
            outputs=[FieldSocket.Output(display_name="field")],
            hidden=[io.Hidden.unique_id],
            is_output_node=True,
        )

    @classmethod
    def execute(cls, vae: Any, dataset: str, name: str, **settings: Any) -> io.NodeOutput:
        with loaded(vae, STRIDE) as codec:
            codec.feature_channels()  # which refuses a VAE that has none
            decoder = repr(codec.rounded_signature())
        if settings["tune_decoder"] and vae.latent_channels != CHANNELS:
            raise ValueError("Only the decoder of SDXL or SD 1.5 can be tuned. Turn that off.")
        if settings.get("adapter_steps") == FieldRecipe.adapter_steps:
            del settings["adapter_steps"]  # so that it is the same request, given or not
        training = Training(FIELDS, name, dataset, settings, decoder, cls.hidden.unique_id)
        if not training.finished:
            recipe, examples = FieldRecipe(**settings), training_panoramas(training.data)
            memory.unload_all_models()
            size = STRIDE * Icosahedron.at_level(recipe.level).size
            with loaded(vae, size) as codec, training.learning() as run:
                train_field(examples, codec, recipe, run)
        return io.NodeOutput(load_field(training.run.output), ui=training.shown())
