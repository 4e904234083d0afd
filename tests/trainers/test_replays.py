"""Trainers that need a GPU: each one's files, in its order of writes and read as it reads them."""

import json
import os
from pathlib import Path

import torch
import torch.distributed.checkpoint as distributed

import harness

RANKS = 2


def state(step):
    """Large enough to count as a rank's share of an optimizer."""
    return {"step": torch.tensor(step), "values": torch.ones(20000)}


def save(step, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    torch.save(state(step), path)


def load(path):
    return int(torch.load(path)["step"])


def number_in(path):
    return int("".join(filter(str.isdigit, path.stem)))


def replay(write, read):
    def train(folder, start, until):
        first = read(Path(start)) if start else 0
        for step in range(first + 1, until + 1):
            write(folder, step)
        return first

    return train


def llmc_files(folder, step):
    states = [folder / f"state_{step:08}_{rank:05}.bin" for rank in range(RANKS)]
    return [folder / f"model_{step:08}.bin", *states]


def write_llmc(folder, step):
    for path in llmc_files(folder, step):
        path.write_bytes(b"\xc6\xd7\x34\x01".ljust(5000, b"\0"))
    (folder / f"DONE_{step:08}").write_bytes(b"")


def read_llmc(path):
    step = max(map(number_in, path.parent.glob("DONE_*")))
    assert path == llmc_files(path.parent, step)[0]
    assert all(part.stat().st_size == 5000 for part in llmc_files(path.parent, step))
    return step


def write_nanochat(folder, step):
    save(step, folder / f"model_{step:06}.pt")
    (folder / f"meta_{step:06}.json").write_text(json.dumps({"step": step, "run": "d" * 200}))
    for rank in range(RANKS):
        save(step, folder / f"optim_{step:06}_rank{rank}.pt")


def read_nanochat(path):
    step = load(path)
    for rank in range(RANKS):
        assert load(path.with_name(f"optim_{step:06}_rank{rank}.pt")) == step
    return json.loads(path.with_name(f"meta_{step:06}.json").read_text())["step"]


def write_modded_nanogpt(folder, step):
    save(step, folder / f"state_step{step:06}.pt")


def olmo_core(is_async):
    def write(folder, step):
        final, temporary = folder / f"step{step}", folder / f"step{step}-tmp"
        save(step, temporary / "train/rank0.pt")
        if not is_async:
            distributed.save(state(step), checkpoint_id=temporary / "model_and_optim")
        os.replace(temporary, final)
        if is_async:
            distributed.save(state(step), checkpoint_id=final / "model_and_optim")
        for name in ".metadata.json", "config.json":
            (final / "tmpa8x_k2qe").write_text('{"version": "2"}')
            os.replace(final / "tmpa8x_k2qe", final / name)

    def read(path):
        assert (path / ".metadata.json").exists()
        distributed.load(state(0), checkpoint_id=path / "model_and_optim")
        return load(path / "train/rank0.pt")

    return replay(write, read)


NANOTRON = ["optimizer/optimizer_pp-0-of-1_tp-0-of-1_exp-0-of-1.pt", "random/tp-0-of-1.pt"]


def write_nanotron(folder, step):
    (folder / str(step)).mkdir(exist_ok=True)
    (folder / f"{step}/config.yaml").write_text("general: {}\n")
    save(step, folder / str(step) / NANOTRON[0])
    (folder / f"{step}/checkpoint_metadata.json").write_text("{}")
    save(step, folder / str(step) / NANOTRON[1])
    (folder / "latest.txt").write_text(str(step))
    (folder / f"{step}/model_config.json").write_text("{}")


def read_nanotron(path):
    assert path.name == path.with_name("latest.txt").read_text()
    return min(load(path / name) for name in NANOTRON)


MEGATRON = "latest_checkpointed_iteration.txt"


def write_megatron(folder, step):
    folder = folder / "non_persistent" if step == 3 else folder
    save(step, folder / f"iter_{step:07}/common.pt")
    distributed.save(state(step), checkpoint_id=folder / f"iter_{step:07}")
    (folder / MEGATRON).write_text(str(step))


def read_megatron(path):
    root = next(folder for folder in path.parents if folder.name == "run")
    assert number_in(path) == max(int(file.read_text()) for file in root.rglob(MEGATRON))
    distributed.load(state(0), checkpoint_id=path)
    return load(path / "common.pt")


def write_plain_folder(folder, step):
    for name in "model.pt", *(f"optimizer/rank{rank}.pt" for rank in range(RANKS)):
        save(step, folder / f"step_{step}" / name)
    (folder / f"step_{step}/progress.json").write_text(str(step))


def read_plain_folder(path):
    assert len({load(part) for part in path.rglob("*.pt")}) == 1
    return int((path / "progress.json").read_text())


class Replays(harness.TrainerCase):
    def resumed_step(self, trainer):
        self.steps.clear()  # the files beside the weights matter too
        return super().resumed_step(trainer)

    def check_folder(self, trainer, steps, prune_options):
        """The trainers themselves stop at an empty pointer. It is mended as the message says."""
        for pointer in *self.folder.glob("latest.txt"), *self.folder.rglob(MEGATRON):
            if pointer.stat().st_size == 0:
                self.assertIn(f"{pointer}: is empty", self.modelname("latest").stderr)
                pointer.write_text("3")
        super().check_folder(trainer, steps, prune_options)

    def test_llmc(self):
        self.survives(replay(write_llmc, read_llmc), rewrites=False)

    def test_nanochat(self):
        self.survives(replay(write_nanochat, read_nanochat))

    def test_modded_nanogpt(self):
        self.survives(replay(write_modded_nanogpt, load))

    def test_olmo_core(self):
        self.survives(olmo_core(is_async=False), rewrites=False)

    def test_olmo_core_in_the_background(self):
        self.survives(olmo_core(is_async=True), rewrites=False)

    def test_nanotron(self):
        self.survives(replay(write_nanotron, read_nanotron), rewrites=False)

    def test_megatron_non_persistent(self):
        self.survives(replay(write_megatron, read_megatron), rewrites=False)

    def test_plain_folder(self):
        self.survives(replay(write_plain_folder, read_plain_folder), rewrites=False)

    def test_new_run_in_an_old_folder(self):
        old = self.folder / "state_step000009.pt"
        save(9, old)
        os.utime(old, (0, old.stat().st_mtime - 1200))
        trainer = replay(write_modded_nanogpt, load)
        self.train(trainer, None, 1, expected=0)
        self.assertEqual(self.modelname("prune", "--keep", "1", "--delete").returncode, 1)
        self.options = ("--by", "time")
        self.survives(trainer)


harness.main()
