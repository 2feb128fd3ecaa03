"""Train timm's ViT-B/16 on random images.

Usage: python3 vit_train.py STEPS
"""

import sys

import timm
import torch
from torch.nn import functional

BATCH, CLASSES = 64, 1000


def main(steps: int) -> None:
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = timm.create_model("vit_base_patch16_224", num_classes=CLASSES)
        images = torch.randn(BATCH, 3, 224, 224)
        labels = torch.randint(CLASSES, (BATCH,))
    optimizer = torch.optim.AdamW(model.parameters(), 1e-4)
    for _ in range(steps):
        with torch.autocast("cuda", torch.bfloat16):
            loss = functional.cross_entropy(model(images), labels)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    print(f"loss={loss.item():.4f}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
