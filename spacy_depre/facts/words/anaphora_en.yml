# English words for `anaphora_resolver`, in lower case.

male_pronouns: he him his
female_pronouns: she her hers
neuter_pronouns: it its
plural_pronouns: they them their
speaker_pronouns: i me my
speakers_group_pronouns: we us our
personal_relatives: who whom whose
other_relatives: which that where

speech_verbs: >-
  say says said saying tell tells told telling add adds added adding explain explains explained
  write writes wrote ask asks asked reply replies replied state states stated note notes noted
  continue continues continued claim claims claimed recall recalls recalled admit admits admitted
  tweeted insist insists insisted comment comments commented declare declares declared announce
  announces announced argue argues argued warn warns warned reveal reveals revealed confirm confirms
  confirmed report reports reported remarked joked responded concluded testified acknowledged denied
# "It" refers to nothing as the subject of these: "it seems", "it rained".
impersonal_verbs: >-
  seem seems seemed appear appears appeared turns rain rains rained snowed happens emerged
  transpired

# Nouns for a person. Those with one of `person_endings` need not be listed.
male_nouns: >-
  man boy father dad son brother husband uncle nephew grandfather grandson boyfriend fiance fiancé
  king prince duke emperor pope monk priest bishop archbishop cardinal gentleman guy lad widower
  groom stepfather stepson spokesman businessman congressman policeman gunman councilman frontman
  salesman statesman batsman
female_nouns: >-
  woman girl mother mom mum daughter sister wife aunt niece grandmother granddaughter girlfriend
  fiancee fiancée queen princess duchess empress nun lady widow bride stepmother stepdaughter
  actress waitress heiress mistress spokeswoman businesswoman congresswoman policewoman chairwoman
  councilwoman
person_nouns: >-
  person child baby teenager teen toddler kid friend colleague neighbour neighbor cousin student
  pupil teacher professor doctor surgeon nurse patient lawyer attorney prosecutor judge coroner
  officer official detective soldier pilot driver passenger victim suspect defendant plaintiff
  witness attacker killer resident worker employee owner customer client user reporter editor writer
  author poet painter composer architect engineer designer researcher scholar philosopher historian
  singer rapper actor star presenter host comedian player striker midfielder defender goalkeeper
  quarterback coach captain champion candidate senator governor mayor minister chancellor premier
  secretary ambassador leader lawmaker politician billionaire entrepreneur investor analyst adviser
  advisor consultant expert pastor pontiff monarch farmer chef producer photographer mathematician
  musician physician someone somebody anyone
person_endings: [ologist, icist, alist, ntist, omist, ivist, artist]
# Posts in an organisation: the last word of a title, and the words that may come before it.
posts: >-
  executive ceo cfo coo cto chairman chairwoman chair president director founder cofounder boss
  chief manager spokesman spokeswoman spokesperson treasurer
post_modifiers: >-
  chief executive managing finance financial operating technology general deputy vice senior acting
  interim former new outgoing incoming group company co non - and
# Before a name, these may lead a country, a film or a team, unless they have such a modifier.
doubtful_posts: president chief director manager boss
business_modifiers: managing finance financial technology general executive group company

# "The company" may be any business, and "the airline" likely is the one that the text is about.
company_nouns: company firm business corporation group concern organisation organization
trade_nouns: >-
  bank lender insurer airline carrier retailer chain manufacturer maker carmaker automaker drugmaker
  chipmaker steelmaker shipbuilder builder brewer miner publisher broadcaster operator supplier
  giant conglomerate startup utility studio label thrift broker brokerage partnership
# These need a name that has the word, or that the text has described by it.
body_nouns: >-
  university college school academy institute institution hospital museum church court commission
  committee council agency authority administration department ministry bureau office board
  association federation union society foundation charity party club team band army police force
  navy senate congress parliament government exchange regulator watchdog newspaper magazine network
  fund trust unit subsidiary division venture parent rival centre center league
# "The new company" is not the one that the text is about.
contrasting_words: >-
  new other same combined merged enlarged joint first second third next last only largest biggest
  resulting surviving acquiring target parent holding
place_nouns: city town village capital island province county state
country_nouns: country nation

