"""A small Llama generates with a static cache, which transformers compiles into CUDA graphs."""

import torch
from transformers import LlamaConfig, LlamaForCausalLM

TOKENS = 200

torch.manual_seed(0)
config = LlamaConfig(
    hidden_size=2048, intermediate_size=8192, num_hidden_layers=2, num_attention_heads=16
)
with torch.device("cuda"):
    model = LlamaForCausalLM(config).to(torch.bfloat16).eval()
    prompt = torch.randint(config.vocab_size, (4, 64))
for _ in range(3):
    model.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        min_new_tokens=TOKENS,
        max_new_tokens=TOKENS,
        do_sample=False,
        pad_token_id=0,
        cache_implementation="static",
    )
