"""Replays of ports as they are shipped: whisper-tiny with dynamic int8, and a small model compiled by Inductor."""

import copy
from collections.abc import Iterator
from typing import Any

import torch
from replay_cases import Case
from transformers import AutoFeatureExtractor, AutoModelForCausalLM, AutoModelForSpeechSeq2Seq, LlamaConfig

import tolera

WHISPER = "openai/whisper-tiny"
WRONG_WEIGHTS = (
    "model.encoder.layers.0.fc1",
    "model.encoder.layers.3.self_attn.k_proj",
    "model.decoder.layers.2.encoder_attn.out_proj",
    "model.decoder.layers.3.fc2",
)
SAMPLE_RATE = 16000


def with_wrong_weight(model: Any, module: str | None) -> Any:
    model = copy.deepcopy(model)
    if module:
        model.get_submodule(module).weight.data *= 1.5
    return model


def int8_cases() -> Iterator[Case]:
    reference = AutoModelForSpeechSeq2Seq.from_pretrained(WHISPER)
    time = torch.arange(5 * SAMPLE_RATE) / SAMPLE_RATE
    noise = torch.randn(len(time), generator=torch.Generator().manual_seed(0))
    sound = torch.sin(2000 * time + 100 * torch.sin(7 * time)) * torch.sin(3 * time) + 0.02 * noise
    features = AutoFeatureExtractor.from_pretrained(WHISPER)(sound, sampling_rate=SAMPLE_RATE, return_tensors="pt")
    inputs = {**features, "decoder_input_ids": torch.tensor([[50258, 50259, 50359, 50363, 440, 4238, 295, 6190, 307]])}
    for module in (None, *WRONG_WEIGHTS):
        port = torch.ao.quantization.quantize_dynamic(with_wrong_weight(reference, module), {torch.nn.Linear})
        yield Case(f"{module or 'no weight'} too large", module, tolera.compare_models(port, reference, kwargs=inputs))


def inductor_cases() -> Iterator[Case]:
    torch.manual_seed(0)
    sizes = {"vocab_size": 256, "hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4}
    reference = AutoModelForCausalLM.from_config(LlamaConfig(**sizes, num_hidden_layers=2)).eval()
    inputs = {"input_ids": torch.randint(256, (2, 32))}
    for dtype in (torch.float32, torch.bfloat16):
        for module in (None, "model.layers.1.mlp.up_proj"):
            port = torch.compile(with_wrong_weight(reference, module).to(dtype), fullgraph=True)
            report = tolera.compare_models(port, reference, kwargs=inputs)
            yield Case(f"{dtype}, {module or 'no weight'} too large", module, report)
