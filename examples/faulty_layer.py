"""Finds the module at which a bf16 port of distilgpt2 goes wrong. It needs the packages torch and transformers."""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

import tolera

MODEL = "distilbert/distilgpt2"
inputs = AutoTokenizer.from_pretrained(MODEL)("A checker must be trusted more than the code.", return_tensors="pt")
reference = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
port = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.bfloat16)
port.transformer.h[3].mlp.c_fc.weight.data[:, -64:] = 0  # the fault: a last tile of weights that was never loaded

print(tolera.compare_models(port, reference, kwargs=inputs))
