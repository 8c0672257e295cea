title: spacy_depre on public corpora
description: >-
  Each workflow converts a corpus, trains on it and scores the result, as in
  `python -m spacy project run scierc . --vars.component eawgcn_relex`.
  docs/workflows.md gives the corpora's credits and licences.

vars:
  # The sentence component. Documents always take mrgcn_relex, and events dbrnn_events.
  component: dpgcn_relex
  corpora: assets/corpora
  parser: en_core_web_lg
  seed: 0
  gpu: -1
  # A Hugging Face model to encode with, if any. With 0 epochs, they are fitted to the data. Neither is for nary.
  transformer: ""
  epochs: 0
  # More flags for init-config, such as --bfloat16 or --no-parse.
  flags: ""
  # How many seeds the cdr workflow averages.
  members: 3
  # The Hugging Face model in the teacher of scierc-distill, and more flags for distill.
  teacher: FacebookAI/roberta-base
  distill_flags: ""
  # An ending for the run's name. Add --force to repeat a run.
  tag: ""

  # The steps that the commands share. spacy_depre/workflow.py says what each runs.
  python: python -m spacy_depre.workflow python
  convert: python -m spacy_depre.workflow convert --parser '${vars.parser}'
  train: >-
    python -m spacy_depre.workflow train --parser '${vars.parser}' --seed ${vars.seed} --gpu-id ${vars.gpu}
    --transformer '${vars.transformer}' --epochs ${vars.epochs} ${vars.flags}

directories: [corpus, metrics, training]

workflows:
  semeval: [convert-semeval, train-semeval]
  scierc: [convert-scierc, train-scierc]
  scierc-raw: [convert-scierc-raw, train-scierc-raw]
  scierc-distill: [convert-scierc-raw, convert-agenda, train-scierc-teacher, distill-scierc]
  acquisitions: [convert-acquisitions, train-acquisitions]
  knowledgenet: [train-knowledgenet]
  names: [train-names]
  general: [calibrate-general, train-general]
  tacred: [convert-tacred, train-tacred]
  spouse: [convert-spouse, train-spouse]
  cdr: [convert-cdr, train-cdr]
  cdr-raw: [convert-cdr, train-cdr-raw]
  nary: [train-nary]
  cg: [convert-cg, train-cg]
  cg-raw: [convert-cg, train-cg-raw]
  genia: [convert-genia, train-genia]
  phee: [convert-phee, train-phee]
  ace05: [convert-ace05, train-ace05]
  redocred: [convert-redocred, train-redocred]
  prodigy: [convert-prodigy, splits]
  syntax: [convert-scierc, syntax-study]
  curve: [convert-scierc, learning-curve]
  ablations: [convert-scierc, convert-cdr, convert-cg, ablate]

commands:
  - name: convert-semeval
    help: Parse SemEval-2010 Task 8, holding a seeded tenth of train out as dev.
    script:
      - ${vars.convert} "${vars.corpora}/semeval2010" corpus/semeval --format semeval --include "TRAIN_FILE.TXT*" --split 0.9,0.1
      - ${vars.convert} "${vars.corpora}/semeval2010/TEST_FILE_FULL.TXT" corpus/semeval-test.spacy --format semeval
    deps: ["${vars.corpora}/semeval2010"]
    outputs: [corpus/semeval, corpus/semeval-test.spacy]

  - name: train-semeval
    help: Train a sentence component, and score it on test.
    script:
      - >-
        ${vars.train} --run semeval-${vars.component}${vars.tag} --component ${vars.component}
        --corpus corpus/semeval --test corpus/semeval-test.spacy --mentions given

  - name: convert-scierc
    help: Parse SciERC.
    script:
      - ${vars.convert} "${vars.corpora}/scierc/{part}.json" corpus/scierc/{part}.spacy --format dygie
    deps: ["${vars.corpora}/scierc"]
    outputs: [corpus/scierc]

  - name: train-scierc
    help: Train a sentence component, and score it on test.
    script:
      - >-
        ${vars.train} --run scierc-${vars.component}${vars.tag} --component ${vars.component}
        --corpus corpus/scierc --mentions given

  - name: convert-scierc-raw
    help: Parse SciERC in the parser's own tokens, as raw text will be.
    script:
      - ${vars.convert} "${vars.corpora}/scierc/{part}.json" corpus/scierc-raw/{part}.spacy --format dygie --retokenize
    deps: ["${vars.corpora}/scierc"]
    outputs: [corpus/scierc-raw]

  - name: train-scierc-raw
    help: Learn the mentions too, and tune on dev. The scores from raw text are under raw_text.
    script:
      - >-
        ${vars.train} --run scierc-raw-${vars.component}${vars.tag} --component ${vars.component}
        --corpus corpus/scierc-raw --tune

  - name: convert-agenda
    help: Turn AGENDA into plain abstracts, without the one that shares a sentence with SciERC's test set.
    script:
      - >-
        ${vars.python} scripts/agenda.py "${vars.corpora}/agenda" corpus/agenda.jsonl
        --apart-from corpus/scierc-raw/dev.spacy --apart-from corpus/scierc-raw/test.spacy
    deps: ["${vars.corpora}/agenda", corpus/scierc-raw]
    outputs: [corpus/agenda.jsonl]

  - name: train-scierc-teacher
    help: Fine-tune a transformer on SciERC's raw text. This takes an hour or more, and is done once for all students.
    script:
      - >-
        python -m spacy_depre.workflow train --run scierc-teacher --component eawgcn_relex --corpus corpus/scierc-raw --tune
        --parser "${vars.parser}" --gpu-id ${vars.gpu} --transformer "${vars.teacher}" --epochs 8 ${vars.flags}
    deps: [corpus/scierc-raw]
    outputs: [metrics/scierc-teacher.json]

  - name: distill-scierc
    help: Have the teacher label AGENDA, and train a student. Another seed reuses the labels, and a tag keeps its scores apart.
    script:
      - >-
        ${vars.python} -m spacy depre distill training/scierc-teacher/model-best corpus/agenda.jsonl
        training/scierc-distill-${vars.component} --component ${vars.component}
        --data corpus/scierc-raw/train.spacy --dev corpus/scierc-raw/dev.spacy --parser "${vars.parser}"
        --seed ${vars.seed} --epochs ${vars.epochs} --gpu-id ${vars.gpu} ${vars.distill_flags}
      - >-
        python -m spacy depre evaluate training/scierc-distill-${vars.component}/model-best
        corpus/scierc-raw/test.spacy --output metrics/scierc-distill-${vars.component}${vars.tag}.json --gpu-id ${vars.gpu}

  - name: convert-acquisitions
    help: Parse the corporate acquisitions corpus, in our own fixed split.
    script:
      - >-
        ${vars.convert} "${vars.corpora}/acquisitions" corpus/acquisitions/{part}.spacy --format acquisitions
        --include "docs/*" --include "anskeys/*" --part {part}
    deps: ["${vars.corpora}/acquisitions"]
    outputs: [corpus/acquisitions]

  - name: train-acquisitions
    help: Learn deals and their details, and score each test article's deals and prices from raw text.
    script:
      - >-
        ${vars.train} --run acquisitions-${vars.component}${vars.tag} --component ${vars.component}
        --corpus corpus/acquisitions --mentions parser --tune
      - >-
        ${vars.python} -m benchmarks.acquisitions training/acquisitions-${vars.component}${vars.tag}/model-best
        "${vars.corpora}/acquisitions" --part test --gpu-id ${vars.gpu}
        --output metrics/acquisitions-${vars.component}${vars.tag}.json

  - name: train-knowledgenet
    help: Train a sentence component with and without syntax, and score the fourth fold from raw text.
    script:
      - >-
        ${vars.python} -m scripts.general.knowledgenet "${vars.corpora}" knowledgenet-${vars.component}${vars.tag}
        --component ${vars.component} --seed ${vars.seed} --epochs ${vars.epochs} --gpu-id ${vars.gpu} --syntax
      - >-
        ${vars.python} -m scripts.general.knowledgenet "${vars.corpora}" knowledgenet-${vars.component}-no-syntax${vars.tag}
        --component ${vars.component} --seed ${vars.seed} --epochs ${vars.epochs} --gpu-id ${vars.gpu} --no-syntax

  - name: train-names
    help: Have spaCy's NER and a transformer label open text, train name_finder on that, and put it into spacy_depre/ready/names.
    script:
      - ${vars.python} -m scripts.general.names "${vars.corpora}" --seed ${vars.seed} --epochs ${vars.epochs} --gpu-id ${vars.gpu} ${vars.flags}

  - name: calibrate-general
    help: Train the ready model without KnowledgeNet's third fold, and fit its scores and thresholds on that fold and on news.
    script:
      - ${vars.python} -m scripts.general.train "${vars.corpora}" training/general-dev --seed ${vars.seed} --epochs ${vars.epochs} --gpu-id ${vars.gpu} --no-third-fold
      - ${vars.python} -m scripts.general.calibrate "${vars.corpora}" training/general-dev

  - name: train-general
    help: Train it again with the third fold, put it into spacy_depre/ready/general, and score the fourth fold.
    script:
      - ${vars.python} -m scripts.general.train "${vars.corpora}" training/general --seed ${vars.seed} --epochs ${vars.epochs} --gpu-id ${vars.gpu} --third-fold
      - ${vars.python} -m scripts.general.package training/general training/general-dev/calibration.json
      - ${vars.python} -m scripts.general.score "${vars.corpora}" training/general-dev/calibration.json metrics/general.json

  - name: convert-tacred
    help: Read your licensed copy of TACRED, from tacred/{train,dev,test}.json.
    script:
      - ${vars.convert} "${vars.corpora}/tacred/{part}.json" corpus/tacred/{part}.spacy --format tacred --mask-entities
    deps: ["${vars.corpora}/tacred"]
    outputs: [corpus/tacred]

  - name: train-tacred
    help: Train a sentence component, and score it on test.
    script:
      - >-
        ${vars.train} --run tacred-${vars.component}${vars.tag} --component ${vars.component}
        --corpus corpus/tacred --mentions given

  - name: convert-spouse
    help: Parse SPOUSE, split by document. This is not the official split, whose dev and test texts are not in the archive.
    script:
      - ${vars.convert} "${vars.corpora}/spouse" corpus/spouse --format spouse --split 0.8,0.1,0.1
    deps: ["${vars.corpora}/spouse"]
    outputs: [corpus/spouse]

  - name: train-spouse
    help: Train a sentence component, and score it on our own test split.
    script:
      - >-
        ${vars.train} --run spouse-${vars.component}${vars.tag} --component ${vars.component}
        --corpus corpus/spouse --mentions given --tune

  - name: convert-cdr
    help: Parse BioCreative V CDR.
    script:
      - ${vars.convert} "${vars.corpora}/cdr/CDR_TrainingSet.PubTator.txt.gz" corpus/cdr/train.spacy --format pubtator
      - ${vars.convert} "${vars.corpora}/cdr/CDR_DevelopmentSet.PubTator.txt.gz" corpus/cdr/dev.spacy --format pubtator
      - ${vars.convert} "${vars.corpora}/cdr/CDR_TestSet.PubTator.txt.gz" corpus/cdr-test.spacy --format pubtator
    deps: ["${vars.corpora}/cdr"]
    outputs: [corpus/cdr, corpus/cdr-test.spacy]

  - name: train-cdr
    help: Pick MrGCN's epochs and threshold on dev, retrain on train plus dev, and score on test.
    script:
      - >-
        ${vars.python} scripts/retrain.py mrgcn_relex corpus/cdr training/cdr-mrgcn_relex${vars.tag}
        --parser "${vars.parser}" --seed ${vars.seed} --gpu-id ${vars.gpu} --members ${vars.members}
        --setting model.head.competition=3.0 --setting model.head.entity_attention=false
        --transformer "${vars.transformer}" --epochs ${vars.epochs} ${vars.flags}
      - >-
        python -m spacy depre evaluate training/cdr-mrgcn_relex${vars.tag}/model-best
        corpus/cdr-test.spacy --output metrics/cdr-mrgcn_relex${vars.tag}.json --gpu-id ${vars.gpu}

  - name: train-cdr-raw
    help: Learn the mentions too, and group them with no ids. Tune on dev, and score test from raw text.
    script:
      - >-
        ${vars.train} --run cdr-raw-mrgcn_relex${vars.tag} --component mrgcn_relex
        --corpus corpus/cdr --test corpus/cdr-test.spacy --tune

  - name: train-nary
    help: Cross-validate MrGCN on the five folds of the drug, gene and mutation corpus.
    script:
      - >-
        ${vars.python} -m benchmarks.nary "${vars.corpora}/nary" metrics/nary-mrgcn_relex${vars.tag}.json
        --parser "${vars.parser}" --seed ${vars.seed} --gpu-id ${vars.gpu}

  - name: convert-cg
    help: Parse Cancer Genetics 2013. Its test answers are not public, so its dev set is our test set.
    script:
      - >-
        ${vars.convert} "${vars.corpora}/bionlp2013_cg/bionlp-st-2013-cg.tar.gz" corpus/cg
        --format brat --include "*/original-data/train/*" --split 0.9,0.1
      - >-
        ${vars.convert} "${vars.corpora}/bionlp2013_cg/bionlp-st-2013-cg.tar.gz" corpus/cg-test.spacy
        --format brat --include "*/original-data/devel/*"
    deps: ["${vars.corpora}/bionlp2013_cg"]
    outputs: [corpus/cg, corpus/cg-test.spacy]

  - name: train-cg
    help: Train dbRNN, tune it on a held-out tenth of train, and score it on the official dev set.
    script:
      - >-
        ${vars.train} --run cg-dbrnn_events${vars.tag} --component dbrnn_events
        --corpus corpus/cg --test corpus/cg-test.spacy --mentions given --tune

  - name: train-cg-raw
    help: Learn the entities too. Tune on a tenth of train, and score the official dev set from raw text.
    script:
      - >-
        ${vars.train} --run cg-raw-dbrnn_events${vars.tag} --component dbrnn_events
        --corpus corpus/cg --test corpus/cg-test.spacy --tune

  - name: convert-genia
    help: Parse GENIA 2011. Its test answers are not public, so its dev set is our test set.
    script:
      - >-
        ${vars.convert} "${vars.corpora}/genia2011/bionlp-st-2011-ge.tar.gz" corpus/genia
        --format brat --include "*/original-data/train/*" --split 0.9,0.1
      - >-
        ${vars.convert} "${vars.corpora}/genia2011/bionlp-st-2011-ge.tar.gz" corpus/genia-test.spacy
        --format brat --include "*/original-data/devel/*"
    deps: ["${vars.corpora}/genia2011"]
    outputs: [corpus/genia, corpus/genia-test.spacy]

  - name: train-genia
    help: Train dbRNN, tune it on a held-out tenth of train, and score it on the official dev set.
    script:
      - >-
        ${vars.train} --run genia-dbrnn_events${vars.tag} --component dbrnn_events
        --corpus corpus/genia --test corpus/genia-test.spacy --mentions given --tune

  - name: convert-phee
    help: Parse PHEE, which has no entity mentions.
    script:
      - ${vars.convert} "${vars.corpora}/phee/eeqa" corpus/phee/{part}.spacy --format dygie --include "{part}.json*"
    deps: ["${vars.corpora}/phee"]
    outputs: [corpus/phee]

  - name: train-phee
    help: Train dbRNN, tune it on dev, and score it on test.
    script:
      - >-
        ${vars.train} --run phee-dbrnn_events${vars.tag} --component dbrnn_events
        --corpus corpus/phee --mentions given --tune

  - name: convert-ace05
    help: Parse your licensed copy of ACE 2005, from ace05/{train,dev,test}.oneie.json.
    script:
      - ${vars.convert} "${vars.corpora}/ace05/{part}.oneie.json" corpus/ace05/{part}.spacy --format oneie
    deps: ["${vars.corpora}/ace05"]
    outputs: [corpus/ace05]

  - name: train-ace05
    help: Train dbRNN, tune it on dev, and score it on test.
    script:
      - >-
        ${vars.train} --run ace05-dbrnn_events${vars.tag} --component dbrnn_events
        --corpus corpus/ace05 --mentions given --tune

  - name: convert-redocred
    help: Parse Re-DocRED's dev file, and split it by document. This is not the official split.
    script:
      - ${vars.convert} "${vars.corpora}/redocred" corpus/redocred --format docred --split 0.8,0.1,0.1
    deps: ["${vars.corpora}/redocred"]
    outputs: [corpus/redocred]

  - name: train-redocred
    help: Train MrGCN with several labels a pair, and score it on our own test split.
    script:
      - >-
        ${vars.train} --run redocred-mrgcn_relex${vars.tag} --component mrgcn_relex
        --corpus corpus/redocred --mentions given --tune

  - name: convert-prodigy
    help: Parse the annotations of spaCy's relation tutorial.
    script:
      - ${vars.convert} "${vars.corpora}/prodigy_rel" corpus/prodigy.spacy
    deps: ["${vars.corpora}/prodigy_rel"]
    outputs: [corpus/prodigy.spacy]

  - name: splits
    help: Score five random splits of those annotations, beside a baseline.
    script:
      - python -m benchmarks.splits corpus/prodigy.spacy --component ${vars.component} --parser ${vars.parser}

  - name: syntax-study
    help: Compare a sentence component with its twin without syntax, on all of SciERC and on a fifth.
    script:
      - python -m benchmarks.syntax corpus/scierc --component ${vars.component} --parser ${vars.parser}
      - python -m benchmarks.syntax corpus/scierc --component ${vars.component} --parser ${vars.parser} --share 0.2

  - name: learning-curve
    help: Train on 25, 50, 100 and 350 of SciERC's documents.
    script:
      - python -m benchmarks.curve corpus/scierc --component ${vars.component} --parser ${vars.parser}

  - name: ablate
    help: Switch off each named part of each model, and table the change on dev.
    script:
      - python -m benchmarks.ablations corpus --parser ${vars.parser}

assets:
  - dest: assets/corpora/semeval2010/TRAIN_FILE.TXT
    url: https://raw.githubusercontent.com/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus/SemEval2010_task8_training/TRAIN_FILE.TXT
    checksum: "00313246d2c0987371ec18478a69ebdc"
  - dest: assets/corpora/semeval2010/TEST_FILE_FULL.TXT
    url: https://raw.githubusercontent.com/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus/SemEval2010_task8_testing_keys/TEST_FILE_FULL.TXT
    checksum: "992ced37aa4d4da04eba94ad29639b18"
  - dest: assets/corpora/scierc/train.json
    url: https://raw.githubusercontent.com/dertilo/scisci_nlp/94cec0750ea908140766e64e7fddf84b8549cbad/data/scierc_data/json/train.json
    checksum: "2b61bfa738078d000dd79e0e154079d4"
  - dest: assets/corpora/scierc/dev.json
    url: https://raw.githubusercontent.com/dertilo/scisci_nlp/94cec0750ea908140766e64e7fddf84b8549cbad/data/scierc_data/json/dev.json
    checksum: "07993722c007cc000cc3f6d5327a10f9"
  - dest: assets/corpora/scierc/test.json
    url: https://raw.githubusercontent.com/dertilo/scisci_nlp/94cec0750ea908140766e64e7fddf84b8549cbad/data/scierc_data/json/test.json
    checksum: "2849b54dfa900d4f55c35dca791c4d61"
  - dest: assets/corpora/cdr/CDR_DevelopmentSet.PubTator.txt.gz
    url: https://raw.githubusercontent.com/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr/CDR_DevelopmentSet.PubTator.txt.gz
    checksum: "e26ac94e22d5aa679061d29a0887c41f"
    extra: true
  - dest: assets/corpora/cdr/CDR_TestSet.PubTator.txt.gz
    url: https://raw.githubusercontent.com/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr/CDR_TestSet.PubTator.txt.gz
    checksum: "cd70f4039634d8eb75a38f2d7dd0d538"
    extra: true
  - dest: assets/corpora/cdr/CDR_TrainingSet.PubTator.txt.gz
    url: https://raw.githubusercontent.com/patverga/bran/32378da8ac339393d9faa2ff2d50ccb3b379e9a2/data/cdr/CDR_TrainingSet.PubTator.txt.gz
    checksum: "b9505452e350172e663d32b6f4a52d96"
    extra: true
  - dest: assets/corpora/nary/bin_mul/0/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/0/test.json
    checksum: "e382d38ca10183688356313ddeaacf78"
    extra: true
  - dest: assets/corpora/nary/bin_mul/1/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/1/test.json
    checksum: "e06226ea464627a808a2c72cfd8034c7"
    extra: true
  - dest: assets/corpora/nary/bin_mul/2/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/2/test.json
    checksum: "cd34e4643a08bb45f604f2fcbb744ea2"
    extra: true
  - dest: assets/corpora/nary/bin_mul/3/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/3/test.json
    checksum: "67c5209ca72ec08fc16987aa4d5e108d"
    extra: true
  - dest: assets/corpora/nary/bin_mul/4/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Binary/dataset/bin_mul/4/test.json
    checksum: "25d917932c5286bc7bfeb7a27c71c614"
    extra: true
  - dest: assets/corpora/nary/ter_mul/0/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/0/test.json
    checksum: "8cb8a7c5372a63e32453f0269ee3e1dc"
    extra: true
  - dest: assets/corpora/nary/ter_mul/1/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/1/test.json
    checksum: "cf4674dc5373e314e8d7040953f847e2"
    extra: true
  - dest: assets/corpora/nary/ter_mul/2/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/2/test.json
    checksum: "27d97c91c7486fbd139167fba9ce0268"
    extra: true
  - dest: assets/corpora/nary/ter_mul/3/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/3/test.json
    checksum: "551957566f2db3d76a5b975f2c6e4b44"
    extra: true
  - dest: assets/corpora/nary/ter_mul/4/test.json
    url: https://raw.githubusercontent.com/Cartus/AGGCN/395c63ca0cb4952c711fbf9cf5e05376df2c3743/PubMed/Tenary/dataset/ter_mul/4/test.json
    checksum: "a7735b3bb85a8a6526ace8474c174784"
    extra: true
  - dest: assets/corpora/phee/eeqa/dev.json
    url: https://raw.githubusercontent.com/ZhaoyueSun/PHEE/41489b08675d0b63a1eb7cd4f2d1946952833eb1/data/eeqa/dev.json
    checksum: "65fa638db6c8a8ae7bb2a89984df66be"
    extra: true
  - dest: assets/corpora/phee/eeqa/test.json
    url: https://raw.githubusercontent.com/ZhaoyueSun/PHEE/41489b08675d0b63a1eb7cd4f2d1946952833eb1/data/eeqa/test.json
    checksum: "ced287e3e5551ba3c9ac797da146ec7c"
    extra: true
  - dest: assets/corpora/phee/eeqa/train.json
    url: https://raw.githubusercontent.com/ZhaoyueSun/PHEE/41489b08675d0b63a1eb7cd4f2d1946952833eb1/data/eeqa/train.json
    checksum: "caf7431a97b35d005db83fba654bee38"
    extra: true
  - dest: assets/corpora/agenda/preprocessed.val.tsv
    url: https://raw.githubusercontent.com/rikdz/GraphWriter/f228420aa48697dfb7a1ced3a62f955031664ed3/data/preprocessed.val.tsv
    checksum: "7c5f82b848015c5fc98c6399c5f505f5"
    extra: true
  - dest: assets/corpora/agenda/preprocessed.test.tsv
    url: https://raw.githubusercontent.com/rikdz/GraphWriter/f228420aa48697dfb7a1ced3a62f955031664ed3/data/preprocessed.test.tsv
    checksum: "f15242a0226856de8116d10b002cf977"
    extra: true
  - dest: assets/corpora/spouse/brat_spouse.zip
    url: https://raw.githubusercontent.com/snorkel-team/snorkel/28dcd1741e103c7ef39cda7353c346d964600037/tutorials/intro/data/brat_spouse.zip
    checksum: "7cb968575d777ffce55b9fe96f64af4b"
    extra: true
  - dest: assets/corpora/spouse/gold_labels.tsv
    url: https://raw.githubusercontent.com/snorkel-team/snorkel/bbaa3ce22e62d95a73fa24fd1108c27a281b7b6d/tutorials/intro/data/gold_labels.tsv
    checksum: "63823a08bd7560428b615635c4d8d4a6"
    extra: true
  - dest: assets/corpora/prodigy_rel/annotations.jsonl
    url: https://raw.githubusercontent.com/explosion/projects/504e1e428238a08fb038c04af04ea4b3b34756af/tutorials/rel_component/assets/annotations.jsonl
    checksum: "82bb4d1828057a91dd86085f70fb4991"
    extra: true
  - dest: assets/corpora/redocred/dev_revised.json
    url: https://raw.githubusercontent.com/tonytan48/Re-DocRED/ccfb54f5ddf5836027c87badda10f6dfc56efaac/data/dev_revised.json
    checksum: "99f5fda2cd7c32fcd974a623fe3b9bcb"
    extra: true
  - dest: assets/corpora/knowledgenet/human_readable-v10-notest.zip
    url: https://raw.githubusercontent.com/diffbot/knowledge-net/abc4ed3ebb88bfde8c1f02709371324ae6347ba0/human_readable-v10-notest.zip
    checksum: "c1fcc3731a9ec3b4a04d6e885f1f150b"
    extra: true
  - dest: assets/corpora/knowledgenet/test-no-facts.json
    url: https://raw.githubusercontent.com/diffbot/knowledge-net/abc4ed3ebb88bfde8c1f02709371324ae6347ba0/dataset/test-no-facts.json
    checksum: "33d88725d3a84c12a0b20d9e792f507d"
    extra: true
  # These four archives are made on request, and have no fixed checksum.
  # Their addresses at github.com would be rewritten by `project assets` into ones that do not exist.
  - dest: assets/corpora/bionlp2013_cg/bionlp-st-2013-cg.tar.gz
    url: https://codeload.github.com/openbiocorpora/bionlp-st-2013-cg/tar.gz/b4a603dee25bd6ac5636017c2be41fd2edc52a3e
    extra: true
  - dest: assets/corpora/acquisitions/acquisitions.tar.gz
    url: https://codeload.github.com/gabekudirka/corporate-acquisition-event-extraction-nlp/tar.gz/0575d84c17e024669e96a23f7e3de3d14a521c94
    extra: true
  - dest: assets/corpora/gum/gum.tar.gz
    url: https://codeload.github.com/amir-zeldes/gum/tar.gz/72ce5ac14978a324c2fd18d49484e65292cbe316
    extra: true
  - dest: assets/corpora/genia2011/bionlp-st-2011-ge.tar.gz
    url: https://codeload.github.com/openbiocorpora/bionlp-st-2011-ge/tar.gz/8d588346aecbaff4d3400e095ba969d697cdb8a7
    extra: true
