"""The labs, as plain text. `docsite/labs.py` makes the notebooks from them."""
