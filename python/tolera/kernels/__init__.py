"""Checking a kernel against its reference. Only `_check` and `_report` can be imported without PyTorch."""
