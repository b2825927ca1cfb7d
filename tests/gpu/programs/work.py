"""Trains a small model on the GPU, with kernels from many of PyTorch's source files."""

import torch
from torch import nn

torch.manual_seed(0)
layers = nn.Embedding(100, 64), nn.TransformerEncoderLayer(64, 4, batch_first=True), nn.Linear(64, 100)
model = nn.Sequential(*layers).cuda()
optimizer = torch.optim.Adam(model.parameters())
tokens = torch.randint(100, (8, 32), device="cuda")
for _ in range(5):
    optimizer.zero_grad()
    with torch.autocast("cuda"):
        loss = nn.functional.cross_entropy(model(tokens).transpose(1, 2), tokens.sort().values)
    loss.backward()
    optimizer.step()
print("from", torch.__file__)
print(f"result {loss.item():.1f} {tokens.unique().cumsum(0).sum().item()}")
