"""The checks of the labs. Each notebook carries a copy of those that it uses."""
