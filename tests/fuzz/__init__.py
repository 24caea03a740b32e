"""Fuzzing every loader: spoilt input must be refused with an InputError, or be safe to play.

NUMBA_BOUNDSCHECK=1 python -m tests.fuzz LOADER --seconds 600 --seed 0
"""
