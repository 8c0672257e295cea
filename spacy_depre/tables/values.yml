# The English words of sums and dates, in lower case.

scales:
  1000: [k, thousand]
  100000: [lakh]
  1000000: [m, mm, mn, mln, million, millions]
  10000000: [crore]
  1000000000: [b, bn, bln, billion, billions]
  1000000000000: [tn, trn, trillion]

numbers:
  {a: 1, one: 1, two: 2, three: 3, four: 4, five: 5, six: 6, seven: 7, eight: 8, nine: 9, ten: 10,
   eleven: 11, twelve: 12}

# A dollar is the American one unless another is named. Any ISO code, such as NOK, is known too.
currencies:
  USD: [$, us$, u.s.$, $us, dollar, dollars, dlr, dlrs, us dollars, u.s. dollars, u.s. dlrs]
  CAD: [c$, ca$, can$, canadian dollars, canadian dlrs]
  AUD: [a$, au$, australian dollars, australian dlrs]
  NZD: [nz$, new zealand dollars, new zealand dlrs, n.z. dlrs]
  HKD: [hk$, hong kong dollars, hong kong dlrs, h.k. dlrs]
  SGD: [s$, singapore dollars, singapore dlrs]
  BRL: [r$, reais]
  EUR: [€, euro, euros]
  GBP: [£, pound, pounds, stg, sterling, pounds sterling]
  JPY: [yen]
  CNY: [yuan, renminbi, rmb]
  CHF: [swiss francs, sfr]
  FRF: [french francs]
  BEF: [belgian francs]
  DEM: [marks, dm]
  NLG: [guilders]
  INR: [₹, indian rupees]
  RUB: [₽, roubles, rubles]
  ZAR: [rand]
  SEK: [swedish crowns, swedish kronor]
  NOK: [norwegian crowns, norwegian kroner]
  DKK: [danish crowns, danish kroner]
  # Several countries have these, so the amount is given without a currency.
  "": [¥, francs, crowns, kroner, pesos, rupees, lire]

# These leave a sum or a date what it is, unlike "up to" or "before".
roughly: [about, around, approximately, roughly, some, nearly, almost, only, just, an estimated, estimated]
sum_endings: [cash, in cash]
date_openings: ["on", in, the, early, earlier, late, later, mid]

# A sum that these follow is a rate.
each: [a share, per share, a common share, per common share, apiece, an hour, a month, a year]

days: {today: 0, tonight: 0, yesterday: -1, tomorrow: 1}
steps: {last: -1, this: 0, next: 1}
