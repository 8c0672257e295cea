# German cues for `fact_qualifier`. cues_en.yml says what each list does.
# A verb is given as its infinitive, and `endings` makes its regular forms. A separable verb is
# also given as "verb particle".
endings: {"": [e, en, n, s], en: [e, t, et, te, ten, ete, eten], n: [t, te, ten]}

cues:
  negators: [nicht, nicht mehr, nie, niemals, keineswegs, keinesfalls, nirgends, zu keinem zeitpunkt,
    zu keiner zeit]
  negative_determiners: [kein, keine, keinem, keinen, keiner, keines, keinerlei, niemand, nichts,
    weder]
  negative_prepositions: [ohne, statt, anstatt, anstelle, außer]
  negative_predicates: [unabhängig von, unbeteiligt]
  near_misses: [beinahe, fast]
  modals: [könnte, könnten, dürfte, dürften, soll, sollen, sollte, sollten, müsste, müssten, mag,
    hätte, hätten, wäre, wären]
  firm_modals: [will, wollen, wollte, wollten, möchte, möchten, würde, würden, wird, werden, werde]
  hedges: [angeblich, angebliche, angeblichen, angeblicher, vermutlich, wahrscheinlich,
    möglicherweise, vielleicht, womöglich, eventuell, offenbar, anscheinend, wohl, mutmaßlich,
    mutmaßliche, mutmaßlichen, mutmaßlicher, voraussichtlich, mögliche, möglichen, möglicher,
    geplante, geplanten, künftige, künftigen, gerüchten zufolge, gerüchteweise, laut gerüchten,
    unbestätigten]
  conditions: [wenn, falls, sofern, ob, vorausgesetzt, angenommen]

  denials: [bestreiten, bestritt, bestritten, dementieren, dementi, leugnen, geleugnet, verneinen,
    widerlegen, widersprechen, widerspricht, widersprach, abstreiten, abgestritten, streiten ab,
    stritt ab, zurückweisen, zurückgewiesen, weisen zurück, wies zurück, wiesen zurück, ablehnen,
    abgelehnt, lehnen ab, weigern, geweigert, verweigern, verzichten, versäumen, scheitern,
    gescheitert, verhindern, untersagen, verbieten, verbot, verboten, absagen, abgesagt, sagen ab,
    aufgeben, aufgegeben, gab auf, gibt auf, aufhören, aufgehört, hören auf, falsch, unwahr,
    unmöglich, haltlos, gescheiterte, gescheiterten, geplatzte]
  exclusions: [ausschließen, ausgeschlossen, schließen aus, schloss aus]
  failures: [scheitern, gescheitert, platzen, geplatzt]
  suppositions: [gerücht, gerüchte, spekulation, spekulieren, vermuten, vermutung, verdacht,
    verdächtigen, behaupten, behauptung, vorwurf, vorwürfe, vorwerfen, vorgeworfen, werfen vor,
    wirft vor, warf vor, beschuldigen, annehmen, nehmen an, befürchten, unklar, ungewiss, fraglich,
    unwahrscheinlich, möglichkeit, munkeln, gemunkelt]
  plans: [planen, geplant, plan, pläne, beabsichtigen, absicht, erwägen, erwog, erwogen, prüfen,
    hoffen, versuchen, versuch, anstreben, streben an, verhandeln, verhandlung, gespräche,
    versprechen, verspricht, versprach, drohen, erwarten, glauben, denken, scheinen, möglich,
    wahrscheinlich, bereit, vorhaben, hat vor, haben vor, angebot]
  agreements: [vereinbaren, vereinbarung, zustimmen, zugestimmt]
  doubts: [zweifel, zweifeln, bezweifeln, zweifelhaft]
  proofs: [beweis, beleg, hinweis, anzeichen, anhaltspunkt, nachweis, stimmen, wahr, richtig,
    zutreffen, trifft zu, finden, fand, gefunden, gelingen, gelang, gelungen, schaffen, geschafft,
    stattfinden, stattgefunden, findet statt, fand statt, zustande, kam, kommt, gibt, gab]
  reports: [sagen, gesagt, bestätigen, mitteilen, teilen mit, berichten, bericht, beweisen,
    bewiesen, belegen, sicher, klar, bekannt]
  givens: [bereuen, bedauern, zögern]
  inquiries: [untersuchen, prüfen, analysieren]
  effects: [wirkung, rolle, einfluss, beteiligung, verbindung, zusammenhang]

  intentions: [wird, werden, werde, planen, geplant, geplante, beabsichtigen, künftige]
  formers: [ehemalige, ehemaligen, ehemaliger, ehemals, frühere, früheren, früherer, ex, nicht mehr]

  pseudo: [nicht nur, nicht bloß, nicht allein, nicht zuletzt, nicht erst, nicht weniger,
    nicht das erste, nicht der erste, nicht die erste, nicht das einzige, nicht der einzige,
    nicht die einzige, kein geheimnis, kein wunder, keine überraschung, ohne zweifel, auch wenn,
    wenn auch, als ob]

grammar:
  contrasts: [aber, sondern, doch]
  complementizers: [zu, dass, wonach]
  complement_prepositions: [von, für, über, auf, an, zu, zur, mit]
  question_words: [warum, wie, wann, wo, was, wer, weshalb, wieso]
  whethers: [ob]
  neithers: [weder]
  nors: [noch]
  sources: [laut, zufolge]
  falsities: [fälschlich, fälschlicherweise, irrtümlich]
  relatives: [ehemann, ehefrau, gatte, gattin, sohn, vater, bruder, schwester]
  # "Beweise dafür, dass" has one of these between the governor and its clause.
  correlates: [es, dafür, darauf, davon, daran, darüber]
  inversions: [hätte, sollte, wäre]
  # These form the future with an infinitive, but the passive with a participle.
  passives: [wird, werden, werde]
