"""Do these two tensors agree, and if not, where and why?"""

from tolera import _core, ops
from tolera._closeness import allclose, data_compare, equal, isclose, sqrt
from tolera._compare import assert_close, compare, diff
from tolera._recording import Recording, record
from tolera._report import Report, TensorReport, WeakPassWarning
from tolera.kernels._check import check_kernel
from tolera.kernels._report import KernelReport
from tolera.models._onnx_recording import record_onnx
from tolera.models._replay import compare_models, replay

__all__ = [
    "KernelReport",
    "Recording",
    "Report",
    "TensorReport",
    "WeakPassWarning",
    "allclose",
    "assert_close",
    "check_kernel",
    "compare",
    "compare_models",
    "data_compare",
    "diff",
    "equal",
    "isclose",
    "ops",
    "record",
    "record_onnx",
    "replay",
    "sqrt",
]
__version__: str = _core.version
