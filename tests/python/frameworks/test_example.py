import runpy
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[3] / "examples/faulty_layer.py"


@pytest.mark.parametrize("layer", ["transformer.h.1.attn.c_proj", "transformer.h.3.mlp.c_fc", "transformer.h.5.ln_1"])
def test_first_jump_names_the_faulty_layer(layer):
    assert runpy.run_path(str(EXAMPLE))["find_fault"](layer).first_jump == layer


def test_a_sound_model_has_no_jump():
    assert runpy.run_path(str(EXAMPLE))["find_fault"](None).first_jump is None
