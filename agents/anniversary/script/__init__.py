"""The scripted answer to every question. `answers` hands each to the module in charge."""
