"""The fine-tuning recipes of feedmill-recipes(7), as they stand there, each to a real training step.

Packing must not change what is learnt, so both ways must give the loss of the chats one by one.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, LlamaConfig, LlamaForCausalLM

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "man" / "feedmill-recipes.7"
sys.path.insert(0, str(ROOT / "tests" / "tools"))
from examples import examples_of  # noqa: E402


def make_model():
    torch.manual_seed(1)
    LlamaForCausalLM(LlamaConfig(
        vocab_size=600, hidden_size=16, intermediate_size=16, num_hidden_layers=1, num_attention_heads=2,
        initializer_range=0.5)).save_pretrained(".")
    settings = json.loads(Path("tokenizer_config.json").read_text())
    settings |= {"pad_token": "<unk>", "tokenizer_class": "PreTrainedTokenizerFast"}
    Path("tokenizer_config.json").write_text(json.dumps(settings))


def true_loss(rows):
    model = AutoModelForCausalLM.from_pretrained(".")
    losses = [torch.nn.functional.cross_entropy(model(torch.tensor([row["input_ids"]])).logits[0, :-1],
                                                torch.tensor(row["labels"][1:]), reduction="sum").item()
              for row in rows]
    return sum(losses) / sum(label != -100 for row in rows for label in row["labels"])


def check_training(program, rows):
    names = {}
    exec(program, names)
    trainer = names["trainer"]
    assert trainer.state.global_step == 1
    loss, wanted = trainer.state.log_history[-1]["train_loss"], true_loss(rows)
    assert abs(loss - wanted) < 1e-4, (loss, wanted)
    before = AutoModelForCausalLM.from_pretrained(".").lm_head.weight
    assert not torch.equal(before, trainer.model.lm_head.weight)
    print(f"ok - one step on {len(trainer.train_dataset)} rows, with a loss of {loss:.4f}")


def check_lengths():
    """TRL makes the positions from seq_lengths. conda-forge's TRL, 0.10, is too old to read them."""
    for row in Dataset.from_parquet("packed.parquet"):
        assert row["input_ids"][-1] == 0, "the row must have padding"
        assert [place for length in row["seq_lengths"] for place in range(length)] == row["position_ids"]
    print("ok - seq_lengths give the positions that were trained on")


def check_olmo_files(rows):
    """They are read as OLMo-core reads them."""
    ids = np.memmap("olmo/token_ids_part_00000.npy", mode="r", dtype=np.uint32)
    mask = np.memmap("olmo/labels_mask_part_00000.npy", mode="r", dtype=np.bool_)
    assert ids.tolist() == [id for row in rows for id in row["input_ids"]]
    assert mask.tolist() == [label != -100 for row in rows for label in row["labels"]]
    print("ok - ids and masks for OLMo-core")


with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(ROOT / "tests" / "data" / "sample", folder, dirs_exist_ok=True)
    os.chdir(folder)
    for example in examples_of(PAGE):
        if re.search(r"sft\.parquet|trained\.json", example.command):
            example.run(stderr=None).check_returncode()
    make_model()
    chats = [json.loads(line) for line in subprocess.check_output(["deepmap", "cat", "sft.parquet"]).splitlines()]
    programs = re.findall(r"^(from datasets import .*?)^\.Ed", PAGE.read_text(), re.M | re.S)
    assert len(programs) == 2
    for text in programs:
        check_training(text, chats)
    check_lengths()
    check_olmo_files(chats)
