# In the news that benchmarks/aimed.py reads, FOUNDED is rare.
relations:
  WORKS_FOR:
    head: [PERSON]
    tail: [ORG]
    statements: ["{head} works or worked for {tail}."]
  BASED_IN:
    head: [ORG]
    tail: [GPE]
    statements: ["{head} is based in {tail}."]
  ACQUIRED:
    head: [ORG]
    tail: [ORG]
    statements: ["{head} bought or is buying {tail}."]
  FOUNDED:
    head: [PERSON]
    tail: [ORG]
    statements: ["{head} founded {tail}."]
