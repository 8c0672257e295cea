"""Annotation files in, parsed Docs out.

`detect` finds the files and picks one of the `readers`, which fills a `Draft` for each document.
`resolve` settles the drafts' references and `build` makes Docs of them. `corpus` and `output` run
those two halves, and every step says in the `ConversionReport` what it changed.
"""
