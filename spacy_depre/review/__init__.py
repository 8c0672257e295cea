"""Judging a folder's facts, in a local app or through a spreadsheet.

`rows` reads a fact from the tables and makes its verdict, and `cards` shows it to the judge.
`session` keeps the tables and the folder's files up to date, `search` feeds the page's list from
them, and `server` answers the browser. `sheet` does the same work without one.
"""
