# Words that matter in names. English and German share one file, since a JSONL record does not
# say what language it is in. Write them in lower case, without full stops.

# Mention types, in upper case. Only these kinds of name are shortened to some of their words.
person_types: [PER, PERSON, PERS, PEOPLE, PEOP]
organization_types: [ORG, ORGANIZATION, ORGANISATION, COMPANY, CORPORATION, FIRM, GROUP,
  INSTITUTION, AGENCY, TEAM, VENDOR, INVESTOR]
place_types: [GPE, LOC, LOCATION, PLACE, COUNTRY, CITY]
value_types: [DATE, TIME, MONEY, PERCENT, QUANTITY, CARDINAL, ORDINAL, NUM, NUMBER, VALUE, AMOUNT]

articles: [the, der, die, das, dem, den, des]
determiners: [a, an, this, that, these, those, its, his, her, their, our, my, your, such, both,
  ein, eine, einem, einen, einer, eines, dieser, diese, dieses, diesem, diesen, sein, seine,
  seinem, seinen, seiner, ihr, ihre, ihrem, ihren, ihrer]
pronouns: [i, me, my, we, us, our, you, your, he, him, his, she, her, it, its, they, them, their,
  himself, herself, itself, themselves, this, that, these, those, who, whom, whose, which, one,
  both, others, someone, ich, wir, uns, er, ihn, ihm, sie, ihr, ihre, ihnen, es, sich, sein, seine,
  dieser, diese, dieses, der, die, das, dessen, deren]
# Alone, or after an article, these name nothing outside their document.
common_nouns: [company, firm, group, business, corporation, bank, startup, organization,
  organisation, agency, ministry, department, government, administration, court, committee, board,
  council, commission, university, party, team, club, unit, subsidiary, buyer, seller, purchaser,
  customer, supplier, defendant, plaintiff, man, men, woman, women, couple, official, spokesman,
  spokeswoman, president, minister, author, actor, attacker, victim, country, city, state, method,
  approach, system, model, tool, malware, drug, former, latter, unternehmen, firma, konzern,
  konzerns, gruppe, gesellschaft, hersteller, behörde, regierung, gericht, partei, verein, käufer,
  mann, frau, sprecher, sprecherin, stadt, land]
# Initials may skip these, and a short name does not end in one.
small_words: [of, the, and, for, in, on, to, at, a, "&", de, la, del, di, du, der, des, für, und,
  von, van, zu]

# Each legal form, with its other spellings.
legal_forms: {inc: [incorporated], corp: [corporation], co: [company], ltd: [limited], llc: [],
  llp: [], lp: [], plc: [], pty: [], pte: [], gmbh: [], mbh: [], ag: [aktiengesellschaft], se: [],
  kg: [], kgaa: [], ohg: [], ev: [], sa: [], sas: [], sarl: [], spa: [], srl: [], nv: [], bv: [],
  ab: [], asa: [], oy: [], oyj: [], kk: []}
# Writers drop these from the end of a name, even before they have given it in full.
designators: [group, holding, holdings, international, industries, technologies, technology,
  systems, labs, laboratories, partners, enterprises, pharmaceuticals, motors, capital, ventures,
  management, associates, university, fc, gruppe, konzern]
place_designators: [province, prefecture, islands, republic of, kingdom of, people s republic of,
  federal republic of, islamic republic of, city of, republik, bundesrepublik, königreich]

# Brackets after a firm's name often say where its shares are traded.
exchanges: [nyse, nasdaq, amex, lse, tsx, tse, asx, nse, bse, jse, otc, aim, sgx, hkex]

male_titles: [mr, sir, lord, herr, herrn]
female_titles: [mrs, ms, miss, dame, lady, frau]
titles: [dr, prof, professor, president, senator, sen, rep, gov, governor, mayor, judge, justice,
  gen, general, col, capt, captain, rev, minister, chancellor, chairman, chairwoman, ceo,
  präsident, präsidentin, kanzler, kanzlerin, ministerin]
# Before one of these, the given name is the main one: "Ivan the Terrible", "Leonardo da Vinci".
byname_words: [the, bin, binti, ibn, da, of]
generations: [jr, sr, junior, senior, i, ii, iii, iv, v, vi, vii, viii]

# What stands between two names of one entity. `alias_fillers` may come first, in any number.
alias_phrases: [known as, known simply as, known locally as, known informally as, aka, a k a,
  alias, referred to as, referred to simply as, name was changed to, changed its name to, translated,
  translated as, common name, real name, stage name, pen name, brand name, trade name, spelt as,
  spelled as, renamed as, tracked as, dubbed, nicknamed, renamed, renamed to, rebranded as, abbreviated,
  abbreviated as, abbreviated to, short for, stands for, doing business as, dba, d b a, trading as,
  marketed as, sold as, known by the name, known by the stage name, known by his stage name,
  known by her stage name, goes by, hereinafter, hereafter, spelled, spelt,
  bekannt als, bekannt unter dem namen, kurz, abgekürzt]
# These count only after a filler: a bare "called" may be the verb of the sentence.
filled_alias_phrases: [called, named, titled, written, styled, genannt]
# These count only between names of one type, and before a punctuation mark.
weak_alias_phrases: [formerly, previously, now, born, née, officially, also, or simply, ehemals,
  früher, vormals, geboren, geborene]
alias_fillers: [also, better, best, widely, commonly, more, formerly, previously, otherwise, now,
  later, then, often, sometimes, popularly, professionally, officially, originally, which, who, is,
  initially, informally, alternatively, simply, but, he, she, it, its, or,
  was, are, were, and, auch, besser, früher, ehemals, ist]
list_words: [and, or, und, oder]
