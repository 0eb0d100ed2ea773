"""The ASIG nodes."""

from .loader import ASIGLoader, FieldLoader
from .sampler import SAPSampler
from .spheres import DecodeSphere, EmptySphere, EncodeSphere, RenderSphere
from .trainers import ASIGTrainer, FieldTrainer

NODES = [
    ASIGLoader,
    EmptySphere,
    EncodeSphere,
    SAPSampler,
    FieldLoader,
    DecodeSphere,
    RenderSphere,
    ASIGTrainer,
    FieldTrainer,
]
