import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file

from omnipano.omni_core.weights.checkpoint import STARTER, open_checkpoint, save_checkpoint
from omnipano.omni_core.weights.loading import load_model
from omnipano.omni_core.weights.lora import open_lora, save_lora
from omnipano.omni_core.weights.metadata import ModelMetadata
from omnipano.sphere_core.geometry import Viewports
from support import omnigen


def assert_same(state, expected):
    for key, tensor in expected.items():
        torch.testing.assert_close(state[key], tensor, atol=1e-5, rtol=0, msg=key)


def state_of(path, loras=()):
    return load_model(open_checkpoint(path), loras).network.state_dict()


def test_shards_and_pickled_tensors_load_like_one_file(oracle, folder, tmp_path):
    expected = load_file(folder / "model.safetensors")
    sharded = omnigen.save_diffusers(oracle, tmp_path / "sharded", max_shard_size="40KB")
    pickled = shutil.copytree(folder, tmp_path / "pickled")
    unused = {"additional_embeddings.a_e.weight": torch.zeros(6, 32)}
    torch.save({**expected, **unused}, pickled / "model.pt")
    (pickled / "model.safetensors").unlink()

    shards = sorted(sharded.glob("transformer/*.safetensors"))
    assert len(shards) > 1
    for path in (sharded, shards[0], pickled, folder / "model.safetensors"):
        assert_same(state_of(path), expected)


def test_our_own_file_keeps_the_whole_model(base, tmp_path):
    metadata = ModelMetadata(
        Viewports(64, 105), single_views=False, words=("a", "b"), text_guidance=2
    )
    network = load_model(base).network
    save_checkpoint(tmp_path / "own.safetensors", network, base.tokenizer, metadata)

    opened = open_checkpoint(tmp_path / "own.safetensors")

    assert (opened.config, opened.metadata) == (base.config, metadata)
    assert opened.tokenizer.encode("é a").ids == base.tokenizer.encode("é a").ids
    rounded = {key: tensor.half().float() for key, tensor in network.state_dict().items()}
    assert_same(load_model(opened).network.state_dict(), rounded)


def test_no_encoding_of_depth_is_guessed_for_omnigen(base):
    assert base.metadata.depth_encoding == ""


def cut(path):
    path.write_bytes(path.read_bytes()[:-100])


def edit_config(**changes):
    return lambda path: path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.safetensors", cut, "model.safetensors is cut off.*again"),
        ("model.safetensors", lambda path: path.unlink(), "no .safetensors weights"),
        ("model.safetensors", lambda p: shutil.copy(p, p.with_stem("tuned")), "its own folder"),
        ("tokenizer.json", cut, "tokenizer.json is cut off"),
        ("tokenizer.json", lambda path: path.unlink(), "tokenizer.json is missing"),
        ("config.json", lambda path: path.unlink(), "config.json is missing"),
        ("config.json", edit_config(num_hidden_layers=4), "incomplete or not OmniGen"),
        ("config.json", edit_config(rope_scaling=None), "doesn't describe OmniGen"),
    ],
)
def test_a_broken_model_folder_names_the_file(folder, name, damage, message):
    damage(folder / name)

    with pytest.raises((OSError, ValueError), match=message):
        open_checkpoint(folder)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"init_lora_weights": "pissa_niter_4"}, "base that pissa_niter_4 had changed"),
        ({"init_lora_weights": "olora"}, "base that olora had changed"),
        ({"alora_invocation_tokens": [5]}, "alora_invocation_tokens, so it can't be merged"),
    ],
)
def test_a_lora_that_is_no_plain_sum_is_refused(base, tmp_path, option, message):
    omnigen.save_lora(tmp_path)
    edit_config(**option)(tmp_path / "adapter_config.json")

    with pytest.raises(ValueError, match=message):
        open_lora(tmp_path, base)


@pytest.mark.parametrize("options", [{}, {"use_rslora": True}, {"alpha_pattern": {"o_proj": 20}}])
def test_a_lora_merges_as_peft_merges_it(folder, base, tmp_path, options):
    expected = omnigen.save_lora(tmp_path / "lora", **options)

    assert_same(state_of(folder, [open_lora(tmp_path / "lora", base)]), expected)


def test_a_lora_of_the_diffusers_layout_lands_on_its_third(folder, base, tmp_path):
    targets = ["to_q", "to_v", "to_out.0", "down_proj"]
    expected = omnigen.merge_with_peft(omnigen.tiny_diffusers(), tmp_path / "lora", targets)

    merged = state_of(folder, [open_lora(tmp_path / "lora", base)])

    assert_same(merged, omnigen.original_state(expected))


def test_loras_stack_by_strength_and_leave_the_base_alone(folder, base, tmp_path):
    plain = load_file(folder / "model.safetensors")
    first, second = omnigen.save_lora(tmp_path / "a"), omnigen.save_lora(tmp_path / "bb")
    loras = [open_lora(tmp_path / "a", base, 0.5), open_lora(tmp_path / "bb", base, -2)]

    stacked = load_model(base, loras).network.state_dict()

    change = {
        key: 0.5 * (first[key] - plain[key]) - 2 * (second[key] - plain[key]) for key in first
    }
    assert_same(stacked, {key: plain[key] + change[key] for key in change})
    assert_same(load_model(base).network.state_dict(), plain)


def test_a_lora_s_layout_is_its_own_or_else_the_authors(base, tmp_path):
    omnigen.save_lora(tmp_path / "foreign")
    factors = load_file(tmp_path / "foreign" / "adapter_model.safetensors")
    factors = {key.removeprefix("base_model.model."): value for key, value in factors.items()}
    for fov in (105, 110):
        file = tmp_path / f"{fov}.safetensors"
        save_lora(file, factors, {"r": 4, "lora_alpha": 6}, base.family, Viewports(64, fov), ())

    def layout(*names):
        return load_model(
            base, [open_lora(tmp_path / name, base) for name in names]
        ).metadata.layout

    assert layout("foreign") == Viewports(256, 100)
    assert layout("foreign", "110.safetensors") == Viewports(64, 110)
    with pytest.raises(ValueError, match="trained on different views"):
        layout("105.safetensors", "110.safetensors")


def test_a_lora_for_another_model_is_refused(base, tmp_path):
    omnigen.save_lora(tmp_path / "lora")
    sdxl = {"lora_unet_mid_block.lora_down.weight": torch.zeros(4, 8)}
    save_file(sdxl, tmp_path / "sdxl.safetensors")

    with pytest.raises(ValueError, match=r"lora doesn't fit omni_starter.*another model"):
        open_lora(tmp_path / "lora", open_checkpoint(STARTER))
    with pytest.raises(ValueError, match=r"sdxl.safetensors doesn't fit"):
        open_lora(tmp_path / "sdxl.safetensors", base)
    with pytest.raises(ValueError, match="Choose an omni-lora"):
        open_lora(STARTER, base)


def test_a_lora_for_other_weights_of_the_same_shape_is_refused(tmp_path):
    starter = open_checkpoint(STARTER)
    network = load_model(starter).network
    network.final_layer.linear.weight *= 1.1
    save_checkpoint(
        tmp_path / "retrained.safetensors", network, starter.tokenizer, starter.metadata
    )
    module = "llm.layers.0.self_attn.o_proj.lora_{}.weight".format
    factors = {module("A"): torch.ones(1, 192), module("B"): torch.ones(192, 1)}
    file = save_lora(tmp_path / "lora", factors, {"r": 1}, starter.family, Viewports(), ())

    assert len(open_lora(file, starter).updates) == 1
    with pytest.raises(ValueError, match="other weights than retrained"):
        open_lora(file, open_checkpoint(tmp_path / "retrained.safetensors"))


def test_a_lora_without_its_config_is_not_guessed_at(base, tmp_path):
    omnigen.save_lora(tmp_path / "lora")
    (tmp_path / "lora" / "adapter_config.json").unlink()

    with pytest.raises(FileNotFoundError, match="whole folder"):
        open_lora(tmp_path / "lora", base)
