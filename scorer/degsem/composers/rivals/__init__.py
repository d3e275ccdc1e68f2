"""The composers that the thesis compares its own with."""
