"""Runs models of PyTorch and ONNX, to record or replay their modules."""
