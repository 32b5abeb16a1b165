"""Which rows are held out, to stand for new ones."""
