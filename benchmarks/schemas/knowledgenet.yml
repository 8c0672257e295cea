# One plain statement for each of KnowledgeNet's properties, chosen on its third fold.
relations:
  WORKS_FOR: {head: [PERSON], tail: [ORG, FAC], statements: ["{head} works or worked for {tail}."]}
  CEO_OF: {head: [PERSON], tail: [ORG], statements: ["{head} is or was the CEO of {tail}."]}
  FOUNDED: {head: [PERSON, ORG], tail: [ORG], statements: ["{head} founded {tail}."]}
  STUDIED_AT: {head: [PERSON], tail: [ORG, FAC], statements: ["{head} studied at {tail}."]}
  PARTY_MEMBER_OF:
    head: [PERSON]
    tail: [ORG, NORP]
    statements: ["{head} belongs to the political party {tail}."]
  NATIONAL_OF: {head: [PERSON], tail: [GPE], statements: ["{head} is from the country {tail}."]}
  LIVES_IN: {head: [PERSON], tail: [GPE, LOC], statements: ["{head} lives or lived in {tail}."]}
  BORN_IN: {head: [PERSON], tail: [GPE, LOC], statements: ["{head} was born in {tail}."]}
  BORN_ON: {head: [PERSON], tail: [DATE], statements: ["{head} was born on {tail}."]}
  DIED_ON: {head: [PERSON], tail: [DATE], statements: ["{head} died on {tail}."]}
  MARRIED_TO:
    head: [PERSON]
    tail: [PERSON]
    symmetric: true
    statements: ["{head} is or was married to {tail}."]
  CHILD_OF: {head: [PERSON], tail: [PERSON], statements: ["{head} is a child of {tail}."]}
  BASED_IN: {head: [ORG], tail: [GPE, LOC], statements: ["{head} is based in {tail}."]}
  SUBSIDIARY_OF: {head: [ORG], tail: [ORG], statements: ["{head} is a subsidiary of {tail}."]}
  FOUNDED_ON: {head: [ORG], tail: [DATE], statements: ["{head} was founded in {tail}."]}
