"""How kernels are written, compiled and cached. A kernel is a function that Numba compiles to machine code."""

from fusewire.jit.compiler import (
    announcing_compilation,
    inlined_rule,
    kernel,
    long_kernel,
    long_kernel_over,
    rule,
    rule_kernel,
)

__all__ = ["announcing_compilation", "inlined_rule", "kernel", "long_kernel", "long_kernel_over", "rule", "rule_kernel"]
