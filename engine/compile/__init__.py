"""All that leans on numba's internals. No other package imports numba or llvmlite."""
