"""How the models work with code that is not ours: wrappers, subclasses and clusterers."""
