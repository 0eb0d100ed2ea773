"""Stage 1 (Eq. 7): train the field, and perhaps the decoder, on views of real panoramas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as dataclass_field
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional as F

from ...datasets.manifest import Example
from ...files.tensors import map_tensors
from ...geometry import Equirect, Perspective, resample
from ...metrics.perceptual import VGG16, Perceptual
from ...training.fitting import Job, encode_together, fit, run_id
from ...training.loop import Schedule, TrainingTask, trainable_in_fp32
from ...training.run import Run
from ..autoencoder import FEATURE_LEVELS, SphereVae
from ..field import Field, FieldConfig
from ..field_files import ADAPTER, TrainedField, load_field, save_field
from ..rendering import Sphere, render
from .borders import forget_adapter, has_adapter, tune_borders
from .decoders import decoder_copy
from .scenes import cache_blank_scenes, cache_decoded, cache_scenes, posed

DECODER_RATE = 1.8e-5  # the paper's
ADAPTER_TURNS = 2  # times the field's, since its scenes are far cheaper to decode
# An adapter that has seen only photographs draws a bare gradient far too bright.
SCENES_PER_BLANK = 8
JUDGED = 2  # views a step that the perceptual and adversarial losses see


@dataclass(frozen=True)
class FieldRecipe:
    """`perceptual` and `adversarial` weigh their losses against L1.

    `tune_decoder` first trains a border adapter for `adapter_steps`. If those are 0, it trains
    every weight of the decoder along with the field instead.
    """

    level: int = 3
    turns: int = 2
    steps: int = 1200
    learning_rate: float = 3e-3
    views: int = 5
    perceptual: float = 0.1
    adversarial: float = 0.001
    tune_decoder: bool = False
    seed: int = 0
    vgg: str = VGG16
    config: FieldConfig = FieldConfig()  # noqa: RUF009 (it is frozen)
    batch_size: int = dataclass_field(default=1, repr=False)  # a resumed run may change it
    adapter_steps: int = dataclass_field(default=1000, repr=False)

    def __post_init__(self) -> None:
        if not self.learning_rate > 0:
            raise ValueError("At a learning rate of 0, nothing would be learned. Use about 0.003.")


class FieldObjective(nn.Module):
    """A sample is one scene in several pinhole views. The critic's own loss is added, detached."""

    def __init__(
        self,
        field: Field,
        scenes: Sequence[Path],
        recipe: FieldRecipe,
        perceptual: Perceptual | None,
        tuned: SphereVae | None,
    ) -> None:
        super().__init__()
        self.field, self.scenes, self.recipe, self.perceptual = field, scenes, recipe, perceptual
        self.tuned, self.vae = tuned, tuned.module if tuned else None
        self.critic = nn.Sequential(
            *(nn.Conv2d(3, 32, 4, 2, 1), nn.LeakyReLU(0.2)),
            *(nn.Conv2d(32, 64, 4, 2, 1), nn.LeakyReLU(0.2)),
            *(nn.Conv2d(64, 64, 4, 2, 1), nn.LeakyReLU(0.2)),
            nn.Conv2d(64, 1, 3, 1, 1),
        )

    def forward(self, generators: Sequence[torch.Generator]) -> Tensor:
        return self.loss_on(self.scenes, generators)

    def loss_on(self, files: Sequence[Path], generators: Sequence[torch.Generator]) -> Tensor:
        """The mean loss of one of `files` for each generator."""
        return torch.stack([self._loss(files, generator) for generator in generators]).mean()

    def panorama(self, file: Path) -> Tensor:
        """A scene as the field now draws it, (3, H, W)."""
        sphere = self._sphere(self._read(file))
        size = sphere.rgb.shape[-1]
        return next(render(sphere, self.field, [Equirect(4 * size, 2 * size)]))[0]

    def _read(self, file: Path) -> dict[str, Tensor]:
        return {k: v.to(self.field.shortcut.weight.device) for k, v in map_tensors(file).items()}

    def _loss(self, files: Sequence[Path], generator: torch.Generator) -> Tensor:
        scene = self._read(files[int(torch.randint(len(files), (), generator=generator))])
        sphere = self._sphere(scene)
        cameras = _cameras(self.recipe.views, sphere.rgb.shape[-1], generator)
        drawn, panorama = torch.cat([*render(sphere, self.field, cameras)]), scene["truth"] / 255
        source = posed(panorama, scene["pose"].tolist())
        truth = torch.cat([resample(panorama, source, each, "sharp") for each in cameras])
        loss = F.l1_loss(drawn, truth.clamp_(0, 1))
        drawn, truth = (x[:JUDGED].to(memory_format=torch.channels_last) for x in (drawn, truth))
        if self.perceptual is not None:
            loss = loss + self.recipe.perceptual * self.perceptual(drawn, truth)
        if self.recipe.adversarial:
            loss = loss + self.recipe.adversarial * self._hinge(2 * drawn - 1, 2 * truth - 1)
        return loss

    def _sphere(self, scene: dict[str, Tensor]) -> Sphere:
        field = self.field
        if self.tuned:
            rgb, thin = self.tuned.decode(scene["latents"], field.thin)
        else:
            rgb = scene["rgb"]
            dtype = torch.bfloat16 if torch.is_autocast_enabled(rgb.device.type) else rgb.dtype
            stored = (scene[str(k)].movedim(-1, 1).to(dtype) for k in range(FEATURE_LEVELS))
            thin = [field.thin(level, maps) for level, maps in enumerate(stored)]
        return Sphere(rgb, field.refine(thin, rgb))

    def _hinge(self, drawn: Tensor, truth: Tensor) -> Tensor:
        """The field's loss against a frozen critic, plus the critic's on frozen pictures."""
        frozen = {name: weight.detach() for name, weight in self.critic.named_parameters()}
        fooling: Tensor = -functional_call(self.critic, frozen, drawn).float().mean()
        real, fake = self.critic(torch.cat([truth, drawn.detach()])).float().chunk(2)
        return fooling + F.relu(1 - real).mean() + F.relu(1 + fake).mean()


def _cameras(count: int, size: int, generator: torch.Generator) -> list[Perspective]:
    """Anywhere on the sphere, from about as dense as patches of `size` to twice that."""
    side, cameras = min(size * 3 // 4, 256), []
    for yaw, rise, zoom in torch.rand(count, 3, generator=generator):
        fov = 2 * torch.atan(1.1 * side / size / 2 ** zoom.square()).rad2deg()
        pitch = (2 * rise - 1).asin().rad2deg()
        cameras.append(
            Perspective(side, side, float(fov), yaw=float(360 * yaw), pitch=float(pitch))
        )
    return cameras


def train_field(
    examples: Sequence[Example],
    vae: SphereVae,
    recipe: FieldRecipe,
    run: Run,
    cache: Path | None = None,
    start: Field | None = None,
) -> None:
    """Train, save, and return once the file has loaded back.

    A `cache` keeps the features. The field's first weights are those of `start`, if given.
    """
    perceptual = Perceptual(recipe.vgg) if recipe.perceptual else None
    adapts = has_adapter(run, recipe.tune_decoder and recipe.adapter_steps > 0)
    copies = recipe.turns * (ADAPTER_TURNS if adapts else 1)

    def prepare(files: list[Path], *sets: list[int]) -> Job:
        field = _new_field(recipe, vae, adapts, start)
        tuned = decoder_copy(vae, run.world.device) if recipe.tune_decoder and not adapts else None
        decoder, label = vae, "features"
        if field.adapter is None:
            forget_adapter(run)
        else:
            trained_on, held_out = ([files[k] for k in each] for each in sets)
            blanks = len(trained_on) // SCENES_PER_BLANK
            trained_on += cache_blank_scenes(blanks, vae, recipe.level, files[0].parent)
            schedule = Schedule(recipe.adapter_steps, recipe.batch_size, seed=recipe.seed)
            label = tune_borders(field.adapter, vae, (trained_on, held_out), schedule, run)
            decoder = replace(vae, adapter=field.adapter.to(vae.device))

        def with_features(scenes: Iterable[Path]) -> list[Path]:
            return [cache_decoded(scene, label, partial(_features, decoder)) for scene in scenes]

        chosen = [[files[k] for k in each if k % copies < recipe.turns] for each in sets]
        trained_on, held_out = (
            each if tuned else encode_together(run, each, with_features) for each in chosen
        )
        objective = FieldObjective(field, trained_on, recipe, perceptual, tuned)
        groups = [
            {"params": trainable_in_fp32(field), "lr": recipe.learning_rate},
            {"params": [*objective.critic.parameters()], "lr": 2e-4},
            {"params": [*tuned.module.parameters()] if tuned else [], "lr": DECODER_RATE},
        ]

        def save() -> None:
            decoder = tuned.decoder_weights() if tuned else {}
            save_field(run.output, TrainedField(field, vae.signature(), decoder))
            load_field(run.output)

        warmup = min(30, recipe.steps // 10)
        return TrainingTask(
            objective,
            [torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.0)],
            Schedule(recipe.steps, recipe.batch_size, 1, warmup, 0.6, recipe.seed),
            run_id(recipe, [file.name for file in files]),
            repr(vae.rounded_signature()),
            partial(objective.loss_on, held_out) if held_out else None,
            lambda: run.autocast()(objective.panorama)((held_out or trained_on)[0]),
        ), save

    def encode(paths: Iterable[Path]) -> list[Path]:
        return cache_scenes(paths, vae, recipe.level, copies, True, cache or run.work / "latents")

    scenes = [example.scene for example in examples for _ in range(copies)]
    fit(run, [example.path for example in examples], encode, range(len(scenes)), scenes, prepare)


def _new_field(recipe: FieldRecipe, vae: SphereVae, adapts: bool, start: Field | None) -> Field:
    torch.manual_seed(recipe.seed)
    sizes = replace(recipe.config, feature_channels=vae.feature_channels())
    field = Field(replace(sizes, adapter_channels=vae.adapter_channels() if adapts else ()))
    if start is not None:
        weights = start.state_dict()
        own = {name: weights[name] for name in weights if not name.startswith(ADAPTER)}
        field.load_state_dict(own, strict=False)
    return field


def _features(vae: SphereVae, scene: dict[str, Tensor]) -> dict[str, Tensor]:
    """The decoder's `rgb`, and its normalised features `0` to `3` with their channels last."""
    rgb, features = vae.decode(scene["latents"], lambda _, maps: maps.bfloat16().cpu())
    return {"rgb": rgb, **{str(k): maps.movedim(1, -1) for k, maps in enumerate(features)}}
