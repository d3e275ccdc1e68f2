"""A model in one small file: what scoring needs, with its vectors rounded and its counts compressed."""
