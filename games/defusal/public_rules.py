"""Importing this lets kernels call the very rules that bots are given as plain Python."""

import inspect

import fusewire.jit.lanes  # noqa: F401 - it compiles `protocol.integers`
from fusewire.jit import inlined_rule, rule
from fusewire.protocol.defusal import aiming, geometry, grenades, terrain

_HOT = ("next_turn", "recoil", "clamp", "limit", "sine", "turn_between", "cell_height", "floor_under")

for _module in (aiming, geometry, grenades, terrain):
    for _name, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ == _module.__name__:
            (inlined_rule if _name in _HOT else rule)(_function)
