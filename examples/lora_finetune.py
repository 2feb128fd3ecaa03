"""Fine-tune a small Llama with LoRA, after a padding token has made its vocabulary 32,001.

That size keeps `lm_head` from the fast matrix kernels. Compare it with 32,008.

Usage: python3 lora_finetune.py STEPS [VOCABULARY]
"""

import sys

import torch
from peft import LoraConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM

BATCH, TOKENS = 8, 1024


def main(steps: int, vocabulary: int = 32001) -> None:
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=vocabulary,
        hidden_size=2048,
        intermediate_size=5632,
        num_hidden_layers=4,
        num_attention_heads=16,
        use_cache=False,
    )
    with torch.device("cuda"):
        llama = LlamaForCausalLM(config).to(torch.bfloat16)
        model = get_peft_model(llama, LoraConfig(r=16, target_modules=["q_proj", "v_proj"]))
        tokens = torch.randint(vocabulary, (BATCH, TOKENS))
    optimizer = torch.optim.AdamW([each for each in model.parameters() if each.requires_grad], 1e-4)
    for _ in range(steps):
        loss = model(input_ids=tokens, labels=tokens).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    print(f"loss={loss.item():.4f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
