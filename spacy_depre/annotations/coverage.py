"""Whether a Doc's gold mentions are all that there are."""

from .judged import has_partial_mentions as marks_only_arguments

__all__ = ["marks_only_arguments"]
