import spacy
from spacy.language import Language

from spacy_depre.annotations.finders import entity_finders, found_types, mention_finders


@Language.component("corrects_names", requires=["doc.ents"], assigns=["doc.ents"])
def corrects_names(doc):
    return doc


def test_a_reader_has_the_finders_before_it_that_write_where_it_reads():
    nlp = spacy.blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Norvik"}])
    nlp.add_pipe("span_ruler").add_patterns([{"label": "DRUG", "pattern": "zelvatin"}])
    nlp.add_pipe("corrects_names")
    nlp.add_pipe("eawgcn_relex", "on_ents")
    nlp.add_pipe("eawgcn_relex", "on_spans", config={"spans_key": "ruler"})
    nlp.add_pipe("span_ruler", "late", config={"annotate_ents": True})
    assert mention_finders(nlp) == ["entity_ruler", "span_ruler", "late"]
    assert entity_finders(nlp) == ["entity_ruler", "late"]
    assert mention_finders(nlp, "on_ents") == ["entity_ruler"]
    assert mention_finders(nlp, "on_spans") == ["span_ruler"]
    assert found_types(nlp, ["entity_ruler", "span_ruler"]) == {"ORG", "DRUG"}
    assert found_types(nlp, ["entity_ruler", "late"]) is None
