"""What can be asked of a model beyond a score: neighbours, expectations, traces and explanations."""
