"""What a person has said about a folder's facts, and all that follows from it.

`entries` has the shape of verdicts.jsonl, and `log` reads it and adds to it. `corrections` applies
the verdicts to results, and `teaching` makes training data of them. `sample` draws the rows to
judge, `estimate` gives the table's precision, and `thresholds` raises it.
"""
