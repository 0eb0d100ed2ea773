"""Tiny random OmniGens from diffusers and transformers, saved in both public layouts."""

import json
import shutil

import torch
from diffusers import OmniGenTransformer2DModel
from diffusers.pipelines.omnigen.processor_omnigen import OmniGenCollator
from peft import LoraConfig, get_peft_model
from safetensors.torch import save_file
from tokenizers import Tokenizer, models, normalizers, processors
from transformers import Phi3Config, Phi3Model

WIDTH, HEADS, GRID, VOCAB = 32, 2, 128, 320
ROPE = {
    "short_factor": [1.05, 1.1, 1.25, 1.4, 1.9, 2.0, 2.35, 3.05],
    "long_factor": [1.03, 1.3, 2.86, 9.09, 23.08, 39.95, 59.77, 64.81],
}
SHARED = {
    "hidden_size": WIDTH,
    "intermediate_size": 48,
    "num_attention_heads": HEADS,
    "num_key_value_heads": HEADS,
    "vocab_size": VOCAB,
    "rms_norm_eps": 1e-5,
    "max_position_embeddings": 131072,
    "pad_token_id": 2,
}
RENAMES = {
    "patch_embedding.pos_embed": "pos_embed",
    "patch_embedding.output_image_proj": "x_embedder.proj",
    "patch_embedding.input_image_proj": "input_x_embedder.proj",
    "linear_1": "mlp.0",
    "linear_2": "mlp.2",
    "norm_out.linear": "final_layer.adaLN_modulation.1",
    "proj_out": "final_layer.linear",
    "to_out.0": "o_proj",
}


def tiny_tokenizer():
    """Built like Phi-3's: a space mark before each stretch of text, byte fallback and a BOS."""
    tokens = ["<unk>", "<s>", "</s>", "▁", *(f"<0x{n:02X}>" for n in range(256))]
    vocabulary = {token: index for index, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.BPE(vocabulary, [], byte_fallback=True))
    marks = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    tokenizer.normalizer = normalizers.Sequence(marks)
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    tokenizer.add_special_tokens(["<|user|>", "<|end|>", "<|assistant|>", "<img>", "</img>"])
    return tokenizer


def tiny_diffusers(original_max=4096):
    torch.manual_seed(0)
    model = OmniGenTransformer2DModel(
        **SHARED,
        num_layers=3,
        rope_scaling=ROPE,
        original_max_position_embeddings=original_max,
        pos_embed_max_size=GRID,
    )
    for name, weight in model.named_parameters():  # sharp attention, and norms that matter
        weight.data += torch.randn_like(weight) * (0.3 if "norm" in name else 0.1)
    return model.eval().requires_grad_(False)


def original_state(state):
    renamed = {}
    for key, tensor in state.items():
        if ".to_k." in key or ".to_v." in key:
            continue
        if ".to_q." in key:
            tensor = torch.cat([state[key.replace("to_q", f"to_{part}")] for part in "qkv"])
            key = key.replace("to_q", "qkv_proj")
        if key.startswith(("layers.", "embed_tokens.", "norm.")):
            key = f"llm.{key}"
        for old, new in RENAMES.items():
            key = key.replace(old, new)
        renamed[key] = tensor.contiguous()
    return renamed


def save_diffusers(model, folder, **options):
    model.save_pretrained(folder / "transformer", **options)
    (folder / "tokenizer").mkdir()
    tiny_tokenizer().save(str(folder / "tokenizer" / "tokenizer.json"))
    return folder


def original_config(model):
    return {
        **{name: model.config[name] for name in SHARED},
        "num_hidden_layers": model.config.num_layers,
        "rope_theta": 10000.0,
        "rope_scaling": {"type": "su", **model.config.rope_scaling},
        "original_max_position_embeddings": model.config.original_max_position_embeddings,
    }


def save_original(model, folder):
    folder.mkdir(parents=True)
    save_file(original_state(model.state_dict()), folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(original_config(model)))
    tiny_tokenizer().save(str(folder / "tokenizer.json"))
    return folder


def phi3_of(model):
    config = original_config(model)
    config["rope_scaling"]["type"] = "longrope"
    phi3 = Phi3Model(Phi3Config(**config, bos_token_id=1, eos_token_id=2))
    state = original_state(model.state_dict())
    phi3.load_state_dict({k[4:]: v for k, v in state.items() if k.startswith("llm.")}, assign=True)
    return phi3.eval()


def merge_with_peft(module, folder, targets, **options):
    """Save a random LoRA with peft, and return the weights that peft merges it into."""
    options = {"r": 4, "lora_alpha": 6, "init_lora_weights": False, **options}
    torch.manual_seed(len(folder.name))
    wrapped = get_peft_model(module, LoraConfig(target_modules=targets, **options))
    wrapped.save_pretrained(folder)
    return wrapped.merge_and_unload().state_dict()


def save_lora(folder, **options):
    """A LoRA on a module whose `llm` is a Phi3Model, as Omni²'s authors make theirs."""
    host = torch.nn.ModuleDict({"llm": phi3_of(tiny_diffusers())})
    return merge_with_peft(host, folder, ["qkv_proj", "o_proj"], **options)


def cache_as_download(folder, cache, name):
    repository, commit = cache / f"models--{name.replace('/', '--')}", "0" * 40
    shutil.copytree(folder, repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)


def stack(views):
    """(V, C, h, w) as the one tall image (1, C, V h, w) that diffusers can take."""
    return torch.cat(list(views), 1)[None]


def sequence(pieces, noisy_tokens):
    """Ids, image spans, mask and positions, by diffusers' own collator."""
    ids, spans = [], []
    for piece in pieces:
        if piece.ndim == 1:
            ids += piece.tolist()
        else:
            spans.append([len(ids), len(ids) + piece[:, 0].numel() // 4])
            ids += [0] * (spans[-1][1] - len(ids))
    collator, real = OmniGenCollator(), torch.ones(1, len(ids), dtype=torch.long)
    mask = collator.create_mask(real, [noisy_tokens])[0]
    mask = collator.adjust_attention_for_input_images(mask, {0: spans})
    return torch.tensor([ids]), spans, mask, collator.create_position(real, [noisy_tokens])


def diffusers_velocity(model, pieces, noisy, t):
    """The uncached pass over a whole sequence, for views (V, C, h, w)."""
    views, _, height, width = noisy.shape
    embedder = model.patch_embedding
    crop = type(embedder)._cropped_pos_embed
    embedder._cropped_pos_embed = lambda h, w: crop(embedder, h // views, w).repeat(1, views, 1)
    ids, spans, mask, positions = sequence(pieces, views * height * width // 4)
    images = [stack(piece) for piece in pieces if piece.ndim > 1]
    tall = model(stack(noisy), torch.tensor([t]), ids, images, {0: spans}, mask, positions).sample
    del embedder._cropped_pos_embed
    return torch.stack(tall[0].chunk(views, 1))
