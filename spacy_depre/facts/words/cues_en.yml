# English cues for `fact_qualifier`.
# A verb or a noun is given once: `endings` makes its regular forms.
endings: {"": [s, es, ed, ing], e: [ed, ing], y: [ies, ied], n: [nned, nning], p: [pped, pping],
  t: [tted, tting], l: [lled, lling], r: [rred, rring]}

cues:
  # Each of these denies its own clause or phrase.
  negators: [not, n't, n’t, never, no longer, nor, at no point, at no time, in no way,
    by no means, under no circumstances]
  negative_determiners: ["no", neither, none, nobody, no one, nothing, little or no]
  negative_prepositions: [without, instead of, rather than, far from, short of,
    as opposed to, negative for, free of, except, except for]
  negative_predicates: [unrelated, unconnected, unaffiliated, uninvolved, unaffected, unchanged,
    unaltered, untreated, uninfected, undifferentiated, unstimulated, unmarried, ineffective,
    nonresponsive, unimpaired, undetectable, unresponsive, insensitive, independent of,
    independently of, unmethylated]
  # Denies an event of which it is the trigger, unless the label has such a word too.
  negative_triggers: [deficient, deficiency, "null", absence, absent, lack, lacking, negative,
    independent]
  # Denies the verb that follows.
  near_misses: [nearly, almost]
  # Each of these hedges its own clause or phrase. A firm modal does not, if that is denied.
  modals: [may, might, should, must, ought, shall]
  firm_modals: [could, would, will, "'ll", ’ll, wo]
  hedges: [allegedly, reportedly, supposedly, purportedly, possibly, probably, perhaps, maybe,
    presumably, apparently, seemingly, potentially, conceivably, likely, ostensibly, reputedly,
    hopefully, alleged, supposed, purported, possible, probable, potential, putative, presumed,
    suspected, rumoured, rumored, planned, proposed, prospective, pending, hypothetical, future,
    unconfirmed, would - be, incoming, intended]
  conditions: [if, unless, whether, provided that, providing that, assuming, supposing, in case,
    as long as, so long as, on condition, in the event]

  # The next lists govern a clause or a noun. A denial denies it.
  denials: [deny, denial, refute, reject, dismiss, dispute, disprove, debunk, rebut, contradict,
    retract, refuse, refusal, decline, fail, failure, neglect, forget, forgot, avoid, refrain,
    abandon, drop, scrap, shelve, cancel, call off, withdraw, withdrew, withdrawn, back out,
    pull out, walk away, give up, gave up, given up, turn down,
    decide against, vote against, veto, block,
    prevent, bar, ban, prohibit, forbid, forbade, forbidden, stop, cease, quit, has yet, have yet,
    had yet, unable, inability, incapable, unwilling, impossible, "false", untrue, wrong, incorrect,
    baseless, unfounded, groundless, myth, hoax, lack, absence, absent, failed, aborted,
    unsuccessful, came close to, come close to, terminate, termination, broke off, broken off,
    break off, rebuff, spurn, ended]
  # Denies it, and hedges it when denied.
  exclusions: [rule out, exclude]
  # Denies its own subject.
  failures: [fail, collapse, fall through, fell through, fallen through, fall apart, fell apart,
    break down, broke down]
  # Hedges it.
  suppositions: [allege, allegation, rumour, rumor, speculate, speculation, suspect, suspicion,
    accuse, accusation, claim, hypothesize, hypothesise, hypothesis, postulate, assume, assumption,
    presume, suppose, guess, wonder, fear, worry, hint, theory, possibility, chance, risk, prospect,
    unclear, uncertain, unknown, unconfirmed, unproven, unverified, unlikely, tipped, purport,
    predict, forecast, speculative, word is, imagine,
    reported to have, reported to be, rumour has it, rumor has it,
    neither confirmed nor denied, neither confirm nor deny, neither confirms nor denies,
    confirm or deny, confirmed or denied]
  # Hedges it, and denies it when denied.
  plans: [plan, intend, intention, aim, hope, want, wish, seek, sought, try, attempt, propose,
    proposal, offer, bid, prepare, consider, weigh, mull, explore, contemplate, discuss, negotiate,
    negotiation, talks, promise, pledge, vow, threaten, urge, advise, recommend, ask, expect,
    anticipate, believe, belief, think, thought, suggest, suggestion, seem, appear, likely,
    possible, probable, poised, is set to, are set to, looks set to,
    about to, going to, close to, scheduled, slated,
    ready, willing, keen, eager, interested, looking to, option, need, has to, have to]
  # Makes it planned, and denies it when denied.
  agreements: [agree, agreement, deal, accord, pact, contract, intent, in principle]
  # Hedges it, unless denied.
  doubts: [doubt, doubtful, question]
  # Denies it when denied.
  proofs: [evidence, proof, sign, indication, record, trace, truth, basis, reason, "true", correct,
    the case, known to, show, shown, find, found, detect, detectable, observe, see, saw, seen, demonstrate,
    reveal, exhibit, display, indicate, mean, meant, manage, succeed, able, capable, ability,
    happen, occur, take place, took place, taken place, go ahead, went ahead, go through,
    went through, materialise, materialize, complete, close, have, has, had, make, made, undergo,
    underwent, evident, apparent, present]
  # Hedges it when denied.
  reports: [say, said, confirm, confirmation, announce, state, report, prove, proven, verify,
    establish, admit, acknowledge, clear, certain, sure, known]
  # Never changes it.
  givens: [regret, hesitate, wait, mind, apologize, apologise, remember, mention, enjoy]
  # An inquiry hedges an effect, which may not exist.
  inquiries: [investigate, examine, study, test, analyse, analyze, assess, evaluate, determine,
    explore, elucidate, address, measure, compare, understand, clarify, define, characterize,
    characterise, monitor, probe, assay, quantify]
  effects: [effect, role, involvement, influence, impact, contribution, ability, capacity, link,
    connection, relationship, requirement, importance]

  # What one of these hedges is planned, and not just possible.
  intentions: [will, "'ll", ’ll, would, shall, plan, intend, intention, is set to, are set to,
    about to, going to, scheduled, slated, pending, incoming]
  # These make a relation former: by themselves, as a verb of leaving, or as a state in the past.
  formers: [former, formerly, ex, then, onetime, one - time, erstwhile, retired, ousted, previous,
    late, no longer, used to, ceased, ceases, stopped]
  departures: [resign, retire, quit, left, leave, step down, stepped aside, stood down, stand down,
    depart, oust, sack, fire, divorce]
  states: [worked, served, owned, headed, led, ran, chaired, lived, resided, managed, employed,
    coached, played for, taught, belonged]

  # A cue that is part of one of these is none.
  pseudo: [not only, n't only, not just, n't just, not merely, not simply, not least, not until,
    not because, not to mention, not the only, not the first, not the last, not alone,
    not surprisingly, not long, no fewer, no less, no more than, no later, no sooner, no matter,
    no wonder, no secret, no surprise, no stranger, no ., none other, nothing but, if not,
    led to, ran into, ran for, ran against, headed to, headed for, headed into, worked out,
    as if, not help but, without doubt, without a doubt, without delay, never before,
    # Authors state their own work in these words.
    we propose, paper proposes, is proposed, proposed method, proposed approach, proposed model,
    proposed algorithm, proposed system, proposed framework, promising]

# Small words that shape a cue's scope.
grammar:
  contrasts: [but, yet]
  complementizers: [to, that]
  complement_prepositions: [of, from, about, for, on, to, in, into, over, with]
  question_words: [why, how, when, where, what, which, who]
  whethers: [whether]
  untils: [until, till]
  sources: [according]
  inversions: [had, should, were]
  futures: [is, are, due]
  falsities: [wrongly, falsely, erroneously, incorrectly, mistakenly]
  relatives: [husband, wife, spouse, fiancé, fiancée, boyfriend, girlfriend, widow, son, daughter,
    father, mother, brother, sister]
  # "These results suggest that" is how authors state a conclusion.
  conclusions: [suggest, suggests, suggested]
  results: [results, result, data, findings, observations, experiments]
  hearsay: [said]
  neithers: [neither]
  nors: [nor]
  unreals: [would]
  light_verbs: [has, have, had, is, are, was, were, found]
  # After "nearly", these are on their way, and were not missed.
  degrees: [completed, finished, doubled, tripled, halved, done]
  matter_prepositions: [to, for, "on"]
  # "Did not marry him for love" denies the motive, but "did not pay him for his work" the payment.
  dids: [did]
  motive_prepositions: [for]
  motives: [love, money, nothing, fun, convenience]
  verbs_with_for: [pay, sue, blame, charge, bill, compensate, reimburse, credit, ask, thank, punish,
    fine, prosecute, forgive, praise, criticise, criticize, reward, arrest, use, choose, pick,
    select, hire, treat, test, receive, take, need, give, get]
  # Nouns that tie a person to a body.
  posts: [executive, ceo, cfo, coo, cto, chairman, chairwoman, chair, president, director, officer,
    chief, head, boss, founder, cofounder, manager, partner, spokesman, spokeswoman, spokesperson,
    editor, analyst, economist, secretary, minister, treasurer, counsel, adviser, advisor, employee,
    member, leader, professor, coach, governor, mayor, senator, owner, engineer, lawyer, aide]
  # Parts of labels for what, once it has happened, cannot stop being so.
  lasting: [found, born, birth, died, death, child, parent, sibling, studi, educat, acqui, bought,
    buy, purchas, sold, sell, sued, sues, merg, invent, creat, wrote, author]
  # Parts of labels for what holds until someone leaves.
  standing: [work, employ, member, ceo, lead, runs, married, spouse, live]
  under_way: [buying, acquiring, selling, purchasing, merging, joining]
  completions: [completed, completes, closed, closes, completion, finalized, finalised, consummated]
  perfects: [had]
  parts: [subsidiary, unit, division, affiliate, parent, arm]
  pasts: [was, were, had]
  presents: [now, current, currently, new, present]
  only_before_nouns: [then, late, previous, retired, ousted]
  capacities: [as, from]
  destinations: [for, to, in, with, after, at]
