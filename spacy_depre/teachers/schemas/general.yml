# People, companies and places, in the types of spaCy's English pipelines.
# The names in the examples are fictional.
mentions:
  PERSON: The name of a person.
  ORG: The name of a company, institution, team or other organisation.
  GPE: The name of a country, state, city or town.
  MONEY: A sum of money, with its currency.
  DATE: A day, month or year.
relations:
  WORKS_FOR:
    head: [PERSON]
    tail: [ORG]
    statements: ["{head} works or worked for {tail}."]
    details:
      title:
        description: The person's job title there.
        statements: ["{head} is or was the {title} at {tail}."]
    examples:
      - "[head Ida Brenn] works for [tail Orvane]."
      - "[head Ida Brenn] works at [tail Orvane]."
      - "[head Ida Brenn] joined [tail Orvane] last year."
      - "[head Ida Brenn], a [title director] of [tail Orvane], resigned."
      - "[head Ida Brenn], the [title chief executive] of [tail Orvane], resigned."
      - "[head Ida Brenn], the [title president] of [tail Orvane], resigned."
      - "[head Ida Brenn], an [title analyst] at [tail Orvane], agreed."
      - "[head Ida Brenn], a [title spokesman] for [tail Orvane], agreed."
      - "[head Ida Brenn] is the [title chief executive] of [tail Orvane]."
  FOUNDED:
    head: [PERSON]
    tail: [ORG]
    statements: ["{head} founded {tail}."]
    details:
      date:
        types: [DATE]
        statements: ["{head} founded {tail} in {date}."]
    examples:
      - "[head Ida Brenn] founded [tail Orvane] in [date 2004]."
      - "[tail Orvane] was founded by [head Ida Brenn]."
      - "[head Ida Brenn], who founded [tail Orvane], resigned."
      - "[head Ida Brenn], the founder of [tail Orvane], resigned."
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
      date:
        types: [DATE]
        statements: ["{head} bought or is buying {tail} in {date}."]
    examples:
      - "[head Orvane] acquired [tail Tidewater Robotics] in [date May] for [price $40 million]."
      - "[head Orvane] acquired [tail Tidewater Robotics] from [seller Norvik] on [date Monday]."
      - "[head Orvane] bought [tail Tidewater Robotics] in [date May] for [price $40 million]."
      - "[head Orvane] bought [tail Tidewater Robotics] from [seller Norvik] on [date Monday]."
      - "[tail Tidewater Robotics] was acquired by [head Orvane]."
      - "[tail Tidewater Robotics] was bought by [head Orvane]."
  BASED_IN:
    head: [ORG]
    tail: [GPE]
    statements: ["{head} is based in {tail}."]
    examples:
      - "[head Orvane] is based in [tail Oslo]."
      - "[head Orvane] is headquartered in [tail Oslo]."
      - "[head Tidewater Robotics], based in [tail Oslo], makes cranes."
      - "[head Tidewater Robotics], which is based in [tail Oslo], makes cranes."
  LIVES_IN:
    head: [PERSON]
    tail: [GPE]
    statements: ["{head} lives in {tail}."]
    examples:
      - "[head Ida Brenn] lives in [tail Oslo]."
      - "[head Ida Brenn], who lives in [tail Oslo], agreed."
  BORN_IN:
    head: [PERSON]
    tail: [GPE]
    statements: ["{head} was born in {tail}."]
    examples: ["[head Ida Brenn] was born in [tail Oslo]."]
  LOCATED_IN:
    head: [GPE]
    tail: [GPE]
    statements: ["{head} is located in {tail}."]
    examples:
      - "[head Bergen] is a city in [tail Norway]."
      - "[head Bergen] is located in [tail Norway]."
      - "[head Oslo], the capital of [tail Norway], is growing."
  MARRIED_TO:
    head: [PERSON]
    tail: [PERSON]
    symmetric: true
    statements: ["{head} is married to {tail}."]
    details:
      date:
        types: [DATE]
        statements: ["{head} married {tail} in {date}."]
    examples:
      - "[head Ida Brenn] married [tail Tom Halvorsen] in [date 2004]."
      - "[head Ida Brenn] is married to [tail Tom Halvorsen]."
      - "[head Tom Halvorsen] and his wife, [tail Ida Brenn], agreed."
      - "[head Ida Brenn] and her husband, [tail Tom Halvorsen], agreed."
