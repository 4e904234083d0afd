"""Lightning's ModelCheckpoint."""

import lightning
import torch
import torch._dynamo  # an optimizer would import it in each fork
from lightning.pytorch.callbacks import ModelCheckpoint
from lightning.pytorch.strategies import ModelParallelStrategy
from torch.distributed.fsdp import fully_shard

import harness


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(32, 32)

    def configure_model(self):
        if self.device_mesh is not None:
            fully_shard(self.layer, mesh=self.device_mesh["data_parallel"])

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01, momentum=0.9)

    def on_load_checkpoint(self, checkpoint):
        self.first = checkpoint["global_step"]

    def training_step(self, batch):
        loss = self.layer(batch).square().mean()
        self.log("val_loss", loss)
        return loss


class Requeue(lightning.Callback):
    """Saves as the handler of Slurm's signal does, which would also call scontrol."""

    def on_train_epoch_end(self, trainer, module):
        if trainer.global_step >= 3:
            path = trainer._checkpoint_connector.hpc_save_path(trainer.default_root_dir)
            trainer.save_checkpoint(path)


def with_saving(*savings, sharded=False, requeues=False):
    def train(folder, start, until):
        model = Model()
        trainer = lightning.Trainer(
            accelerator="cpu",
            devices=1,
            # It saves as FSDPStrategy does, which needs a GPU.
            strategy=ModelParallelStrategy(1, 1) if sharded else "auto",
            max_epochs=until or 4,
            default_root_dir=folder,
            callbacks=[ModelCheckpoint(folder, **saving) for saving in savings]
            + [Requeue()] * requeues,
            logger=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(model, torch.utils.data.DataLoader(torch.ones(1, 32)), ckpt_path=start)
        return model.first if start else 0

    return train


class Lightning(harness.TrainerCase):
    def test_own_names(self):
        self.survives(with_saving({"save_top_k": -1, "save_last": True}), rewrites=False)

    def test_names_with_a_metric(self):
        saving = {"save_top_k": -1, "filename": "net-{epoch:02d}-{val_loss:.2f}"}
        pattern = "net-epoch={n}-val_loss=*.ckpt"
        self.survives(with_saving(saving), "--pattern", pattern, rewrites=False)

    def test_sharded(self):
        self.survives(with_saving({"save_top_k": -1}, sharded=True), rewrites=False)

    def test_last_is_taken_only_when_it_is_further_on(self):
        self.train(with_saving({"save_top_k": -1, "save_last": True}), None, 2, expected=0)
        self.assertEqual(self.latest()["number"], 2)
        trainer = with_saving({"save_top_k": 0, "save_last": True})
        self.train(trainer, self.latest()["path"], 3, expected=2)
        self.assertEqual(self.latest("--by", "number")["number"], 2)
        self.train(trainer, self.latest()["path"], 4, expected=3)

    def test_requeue(self):
        self.survives(with_saving({"save_top_k": -1}, requeues=True), rewrites=False)
        self.train(with_saving({"save_top_k": 0}, requeues=True), self.latest()["path"], 4, 3)
        own_choice = lightning.Trainer(default_root_dir=self.folder, logger=False)
        self.assertEqual(self.latest()["path"], own_choice._checkpoint_connector._hpc_resume_path)
        self.train(with_saving({"save_top_k": -1}), self.latest()["path"], 5, expected=4)
        self.assertEqual(self.latest()["number"], 5)


harness.main()
