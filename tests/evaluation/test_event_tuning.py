"""An event that loses its arguments is dropped, so their threshold moves the triggers too."""

import pytest
import spacy
from evaluation.toy import VOCAB, corpus
from spacy.language import Language

from spacy_depre import Argument, Event, set_events
from spacy_depre.evaluation.curves import Goal
from spacy_depre.evaluation.report import PipelineEvaluation


@Language.factory("scripted_events", assigns=["doc._.events"])
class ScriptedEvents:
    """Every verb is a trigger. Any but "bought" gets a wrong argument with a low score."""

    score_prefix, threshold, argument_threshold = "event", 0.5, 0.1

    def __init__(self, nlp, name):
        self.name = name

    def __call__(self, doc):
        arguments = [Argument("A", doc[2:3], 0.32)]
        if doc[1].text == "bought":
            arguments = [Argument("A", doc[:1]), Argument("B", doc[2:3])]
        kept = [each for each in arguments if each.score >= self.argument_threshold]
        event = Event(doc[1].text.upper(), doc[1:2], kept, source=self.name)
        set_events(doc, [event] if kept else [])
        return doc


@pytest.mark.parametrize(("verb", "expected"), [("sued", 0.1), ("met", 0.5)])
def test_a_gain_on_arguments_must_outweigh_the_loss_of_triggers(verb, expected):
    nlp = spacy.blank("en", vocab=VOCAB)
    nlp.add_pipe("scripted_events")
    result = PipelineEvaluation(nlp, corpus(["bought", verb]), goal=Goal())
    assert result.tuned["scripted_events"]["argument_threshold"] == expected
    assert result.metrics(seed=0)["event_trigger_f"] == 1
