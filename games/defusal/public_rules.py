"""Importing this lets kernels call the rules that bots are given as plain Python."""

import inspect

from fusewire.jit import inlined_rule, rule
from fusewire.protocol.defusal import aiming, geometry, terrain

_HOT = (aiming.next_turn, geometry.limit, geometry.sine, terrain.floor_under)

for _module in (aiming, geometry, terrain):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            (inlined_rule if _function in _HOT else rule)(_function)
