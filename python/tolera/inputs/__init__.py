"""Turns what a caller passes (arrays, lists, tables, objects) into named tensors."""
