"""How many of a teacher's own facts `extract --verify` keeps, for a share of its questions.

Only labels that both pipelines have count, and the teacher is asked for no details. Its answers
are kept in `--answers` for the next benchmark, but every run counts them as new.
"""

import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.vocab import Vocab

from spacy_depre.bulk.annotator import Annotator
from spacy_depre.bulk.job import Job
from spacy_depre.bulk.judge import Judge
from spacy_depre.bulk.verification import Budget, Verification
from spacy_depre.export.table import READER_FACTS
from spacy_depre.inputs.documents import DocumentSource
from spacy_depre.inputs.results import RESULTS, read_results
from spacy_depre.pipeline.interfaces import extractor_names
from spacy_depre.tables import open_tables
from spacy_depre.teachers.answers import AnswerMemory, AnswerStore
from spacy_depre.teachers.zeroshot import QUESTIONS_A_CALL, REMEMBERED

from .schema_facts import only

SHARES = (0.0, 0.05, 0.1, 0.2, 0.4)


def lines_of(annotator: Annotator, job: Job) -> str:
    results = (each for batch in job.batches(0) for each in annotator.annotate(batch))
    return "".join(f"{each.line}\n" for each in results if not each.failed)


def facts_of(results: Path, labels: set[str]) -> set[str]:
    with open_tables(read_results(results, Vocab())) as tables:
        return {fact.id for fact in tables.facts(READER_FACTS) if fact.label in labels}


def main(
    model: str,
    teacher: Annotated[str, typer.Argument(help="A pipeline with a zeroshot_relex.")],
    documents: Path,
    answers: Path = Path("answers.sqlite"),
) -> None:
    source = DocumentSource([documents])
    job = Job(model, source, 128, facts=True, proposes=True)
    fast, slow = job.annotator(), Annotator(teacher, facts=True)
    pipe: Any = slow._nlp.get_pipe("zeroshot_relex")
    extractors: list[Any] = [fast._nlp.get_pipe(name) for name in extractor_names(fast._nlp)]
    labels = {label for each in extractors for label in each.labels} & set(pipe.labels)
    pipe.use(only(pipe.schema.without_details(), sorted(labels)))
    pipe.keep_answers(store := AnswerStore(answers))
    kept = partial(store.ask, pipe.model_key, answer=pipe.entailment, at_a_time=QUESTIONS_A_CALL)
    pipe.entailment, pipe.answers = kept, AnswerMemory(REMEMBERED)
    judge = Judge(Job(teacher, source, 128))
    judge.nlp.get_pipe("zeroshot_relex").entailment = kept  # type: ignore[attr-defined]

    with store, tempfile.TemporaryDirectory() as scratch:
        results = Path(scratch, RESULTS)
        results.write_text(lines_of(slow, job), encoding="utf-8")
        wanted, questions = facts_of(results, labels), pipe.answers.asked
        print(f"The teacher alone finds {len(wanted)} facts with {questions} questions.")
        proposed = lines_of(fast, job)
        for share in SHARES:
            results.write_text(proposed, encoding="utf-8")
            budget = Budget(minutes=600, questions=int(share * questions))
            verify = Verification(judge, Path(scratch, str(share)), budget, None, lambda _: None)
            verify(results)
            found, asked = facts_of(results, labels), verify.tally.questions
            print(
                f"{asked:5} questions ({asked / questions:4.0%}): {len(found):4} facts, with "
                f"{len(found & wanted) / len(wanted):.1%} of the teacher's; "
                f"{len(found & wanted) / max(len(found), 1):.1%} are the teacher's"
            )
            if not verify.tally.waiting:
                break


if __name__ == "__main__":
    typer.run(main)
