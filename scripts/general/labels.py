"""The ready pipeline's labels, the types that they take, and what one says of another."""

from itertools import product

# Each kind of argument has its own types, and then those that the recogniser mistakes it for.
PERSON = ["PERSON"], ["ORG"]
ORG = ["ORG"], ["PERSON", "GPE", "FAC", "PRODUCT"]
PLACE = ["GPE", "LOC"], ["FAC", "ORG", "PERSON"]
EMPLOYER = ["ORG"], ["GPE", "FAC", "LOC", "PRODUCT"]
PARTY = ["ORG", "NORP"], []
COUNTRY = ["GPE"], []
REGION = ["GPE", "LOC"], []
DATE = ["DATE"], []

_ARGUMENTS = {
    "WORKS_FOR": (PERSON, EMPLOYER),
    "CEO_OF": (PERSON, EMPLOYER),
    "FOUNDED": (PERSON, EMPLOYER),
    "STUDIED_AT": (PERSON, EMPLOYER),
    "PARTY_MEMBER_OF": (PERSON, PARTY),
    "NATIONAL_OF": (PERSON, COUNTRY),
    "LIVES_IN": (PERSON, REGION),
    "BORN_IN": (PERSON, PLACE),
    "BORN_ON": (PERSON, DATE),
    "DIED_ON": (PERSON, DATE),
    "MARRIED_TO": (PERSON, PERSON),
    "CHILD_OF": (PERSON, PERSON),
    "BASED_IN": (ORG, REGION),
    "SUBSIDIARY_OF": (ORG, ORG),
    "FOUNDED_ON": (ORG, DATE),
    "ACQUIRED": (ORG, ORG),
    "LOCATED_IN": (REGION, REGION),
}
# One argument of a relation may have a mistaken type, but not both.
TYPES = {
    label: [list(pair) for pair in (*product(a, b), *product(a, not_b), *product(not_a, b))]
    for label, ((a, not_a), (b, not_b)) in _ARGUMENTS.items()
}
LABELS = sorted(TYPES)
SYMMETRIC = "MARRIED_TO"
DETAILS = {"WORKS_FOR": "title", "FOUNDED": "date", "ACQUIRED": "date"}

IMPLIED = {"CEO_OF": "WORKS_FOR"}
# Where a pair has the first label, readers differ on the others, so they are left unjudged.
DOUBTFUL = {
    "FOUNDED": ("WORKS_FOR",),
    "PARTY_MEMBER_OF": ("WORKS_FOR",),
    "ACQUIRED": ("SUBSIDIARY_OF",),
    "BORN_IN": ("LIVES_IN", "NATIONAL_OF"),
    "NATIONAL_OF": ("LIVES_IN",),
}
