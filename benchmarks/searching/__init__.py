"""The parts of the search benchmark, which `retrieval.py` and `scale.py` run."""
