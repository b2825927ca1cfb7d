"""The fatscope program. `python -m fatscope` runs it; there is nothing to import."""
