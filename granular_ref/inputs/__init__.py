"""From what the user passes to `fit` and `predict`, to checked rows of numbers."""
