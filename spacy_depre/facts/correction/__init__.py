"""Mending the edges and the types of the names that the stock recogniser finds."""
