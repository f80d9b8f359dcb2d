"""Loads the library as a plugin does, calls each listed function with zeros alone, and prints the messages left."""

import ctypes
import json
import sys
from pathlib import Path

library = ctypes.CDLL("libopapi.so")
library.aclGetRecentErrMsg.restype = ctypes.c_char_p
messages = {}
for name in Path(sys.argv[1]).read_text().split():
    library.aclrtSetDevice(0)
    library[name](*[None] * 12)
    messages[name] = (library.aclGetRecentErrMsg() or b"").decode()
print(json.dumps(messages))
