"""Listing, opening and decoding what users give to any command."""
