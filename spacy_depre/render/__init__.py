"""Pictures of relations and events.

`scene` says what to draw and `compare` how it matches gold. `lines` places the words, `figure`
the mentions and `arcs` the arcs. `index` hands the table's facts to the page's scripts, which list
them and draw their graph, and `page` fills the templates. `fact_files` writes what
`extract` leaves.
"""

from .page import render

__all__ = ["render"]
