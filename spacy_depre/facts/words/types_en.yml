# English words that show `name_corrector` what a name is, in lower case.

# A firm's name ends in one of these, or in a legal form.
firm_endings: >-
  group holding holdings industries technologies systems pharmaceuticals motors airlines airways
  bank bancorp insurance partners enterprises resources petroleum electronics communications
  securities robotics university institute association foundation
# Legal forms that are no other word, so that a name may be stretched over them.
sure_legal_forms: >-
  inc inc. corp corp. corporation ltd ltd. plc llc llp gmbh ag asa nv n.v. s.a. co co. pty oyj
sons: jr jr. sr sr. jnr snr ii iii

# "X's profits", "X shares"
firm_belongings: >-
  shareholders stockholders board directors ceo executive chairman chairwoman founder profit profits
  revenue revenues sales subsidiary subsidiaries unit units division headquarters customers
  creditors workforce operations
# "X shares", but not "X's shares", which a person may own
firm_compounds: shares stock employees bosses executives
# "Shares in X", "a takeover of X"
firm_parts: >-
  shares stake shareholder shareholders subsidiary unit division takeover acquisition ceo executive
  chairman chairwoman founder employee employees analyst board merger
# Organisations do these to each other.
firm_verbs: >-
  acquire acquires acquired acquiring merge merges merged bought buys buy employs manufactures
  headquartered
# People do these to organisations, directly or with "at" or "for".
staff_verbs: founded co-founded cofounded joined joins work works worked working runs chairs heads
# "X's wife"
person_belongings: >-
  wife husband mother father son daughter brother sister parents girlfriend boyfriend widow death
  birthday childhood marriage funeral
person_verbs: born died married marries wed divorced graduated
# "The drug X", "X, a smartphone"
product_nouns: >-
  product drug medicine vaccine phone smartphone handset tablet console device gadget car sedan suv
  jet airliner plane aircraft chip processor software browser app game camera drink
# A name after one of these is a place, if the recogniser says so.
place_prepositions: in to from near at across outside around into throughout

currencies: >-
  dlr dlrs cts stg usd eur gbp rs dollar dollars euro euros yen yuan rupees francs pounds crowns
  kroner cents lire marks guilders pesetas pesos pence roubles
# These are money only after a word such as "million", or where the recogniser says so.
doubtful_currencies: pounds marks crowns
sum_endings: m mn mln bn bln k thousand million billion trillion crore lakh
magnitudes: m mn mln bn bln k million billion trillion crore lakh us u.s. a c hk

# Alone, these are no names. Nor are the titles and posts of the other lists.
no_names: >-
  ph.d. phd msc msc. bsc mba m.a. b.a. officer head financial operating prime vice chief deputy
  monday tuesday wednesday thursday friday saturday sunday january february march july september
  october november december christmas easter god age inc corp co ltd llc plc
# A person's name has none of these.
english_small_words: of the and for in on at & 's ’s

months: >-
  january february march april may june july august september october november december
  jan feb mar apr jun jul aug sep sept oct nov dec
