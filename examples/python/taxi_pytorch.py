"""Learns who tips in several processes, and goes on from its checkpoint if there is one.

torchrun --nproc-per-node 2 taxi_pytorch.py EXPORT CHECKPOINT, after taxi_export.py.
"""

import argparse
import os
import sys

import spark_tensor as st
import torch
from torch import distributed, nn
from torch.utils.data import DataLoader

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("export")
parser.add_argument("checkpoint")
parser.add_argument("--epochs", type=int, default=2)
parser.add_argument(
    "--stop-at", type=int, help="a step at which to stop, as if by a failure"
)
parser.add_argument(
    "--seen", help="the start of the names of files that list the rows learnt"
)
options = parser.parse_args()

distributed.init_process_group("gloo")
rank = distributed.get_rank()
torch.manual_seed(1)
model = nn.parallel.DistributedDataParallel(
    nn.Sequential(nn.Linear(4, 16), nn.ReLU(), nn.Linear(16, 1))
)
optimizer = torch.optim.Adam(model.parameters(), 0.02)

train = st.open(f"{options.export}/train")
data = train.to_torch(64, shuffle=True, seed=7, default="zero", label="tipped")
if os.path.exists(options.checkpoint):
    saved = torch.load(options.checkpoint)
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    data.load_state_dict(saved["data"])


def learn(batch: dict[str, torch.Tensor], tipped: torch.Tensor) -> None:
    logits = model(torch.column_stack([batch["amounts"], batch["by_card"]]))[:, 0]
    optimizer.zero_grad()
    nn.functional.binary_cross_entropy_with_logits(logits, tipped).backward()
    optimizer.step()
    if options.seen:
        with open(f"{options.seen}-{rank}", "a") as log:
            log.writelines(f"{epoch} {row}\n" for row in batch["id"].tolist())


def save(place: dict[str, object]) -> None:
    if rank == 0:
        state = {
            "model": model.state_dict(),
            "optimizer": optimizer.state_dict(),
            "data": place,
        }
        torch.save(state, f"{options.checkpoint}.new")
        os.replace(f"{options.checkpoint}.new", options.checkpoint)


loader = DataLoader(data, batch_size=None, num_workers=2)
for epoch in range(data.state_dict()["epoch"], options.epochs):
    data.set_epoch(epoch)
    for step, (batch, tipped) in enumerate(loader, start=1):
        learn(batch, tipped)
        save(data.state_dict(step))
        if step == options.stop_at:
            distributed.destroy_process_group()
            sys.exit()

distributed.destroy_process_group()
