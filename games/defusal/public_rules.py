"""Importing this lets kernels call the rules that bots are given as plain Python."""

import inspect

from fusewire.codec.compiled import rule
from fusewire.protocol.defusal import aiming, geometry, terrain

for _module in (aiming, geometry, terrain):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            rule(_function)
