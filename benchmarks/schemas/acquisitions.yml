relations:
  ACQUIRED:
    head: [ORG]
    tail: [ORG, PHRASE]
    statements: ["{head} bought or is buying {tail}."]
    details:
      price:
        types: [MONEY]
        statements: ["{head} bought or is buying {tail} for {price}."]
      seller:
        types: [ORG]
        statements: ["{head} bought or is buying {tail} from {seller}."]
