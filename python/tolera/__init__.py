"""Do these two tensors agree, and if not, where and why?"""

from tolera import _core, ops
from tolera._closeness import allclose, data_compare, equal, isclose, sqrt
from tolera._compare import assert_close, compare, diff
from tolera._report import Report, TensorReport, WeakPassWarning

__all__ = [
    "Report",
    "TensorReport",
    "WeakPassWarning",
    "allclose",
    "assert_close",
    "compare",
    "data_compare",
    "diff",
    "equal",
    "isclose",
    "ops",
    "sqrt",
]
__version__: str = _core.version
