# What each feature in anaphora/choice.py adds to a candidate's log odds against linking nothing.
personal: {bias: 1.0, salience: 1.0, frequency: 0.3, distance: -0.5, rank: -0.5, topic: 0.7,
  governs: 1.2, owns: 1.0, reports: 0.5, continues: 0.7, agrees: 1.0, unnamed: -0.5, aside: -0.8,
  quoted: -1.0, speaker: 1.0, ahead: 2.0}
neuter: {bias: -1.0, salience: 0.8, frequency: 0.2, distance: -1.0, rank: -0.3, topic: 0.7,
  governs: 1.0, owns: 2.0, reports: 2.5, continues: 1.0, unnamed: -0.3, aside: -1.0, quoted: -1.5,
  speaker: 2.0, ahead: 1.5, place: -0.7, possessive: 1.0, object: -1.5, copula: -1.0, acts: 1.5}
description: {bias: 1.2, salience: 1.2, frequency: 0.3, distance: -0.5, rank: -0.4, topic: 0.8,
  governs: 0.5, reports: 1.0, continues: 0.5, agrees: 3.0, aside: -0.8, quoted: -0.3, speaker: 1.0}
description_elsewhere: {bias: 0.8, salience: 0.6, frequency: 0.3, distance: -0.5, rank: -0.6,
  topic: 0.3, governs: -1.5, agrees: 2.0, aside: -0.5, quoted: -0.3}
