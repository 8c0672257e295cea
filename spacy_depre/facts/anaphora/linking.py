"""One pass through a document, which links each anaphor to a referent that came before."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from spacy.tokens import Span

from ...annotations.anaphors import AnaphorKind
from ..names import country_of, is_anaphoric, kind_of, read_name, word_list, word_union
from ..parse import SUBJECTS, Parse, describing_nouns, owner
from .choice import Context, probabilities
from .quotations import Quotation, Quotations
from .referents import NEVER, Referent, noun_gender

# Below this probability, nothing is linked.
THRESHOLD = 0.55
# An anaphor is compared with so many referents that agree with it, of the latest so many.
MAX_CANDIDATES = 5
MAX_RECENT = 30
# "It" may mean a name of the last few sentences, or one of the last few nouns.
MAX_THING_SENTENCES = 3
MAX_NOUNS = 3
MAX_NOUN_DISTANCE = 40
# The most words in a description or a title.
MAX_PHRASE = 6
# The parse and the names are wrong too often for any link to be surer.
MAX_SCORE = 0.97
# The scores of links that rules make.
SPEAKER = 0.97
SAME_SPEAKER = 0.85
SPEAKERS_EMPLOYER = 0.85
SPEAKER_AMONG_OTHERS = 0.65

_ARGUMENTS = (*SUBJECTS, "dobj", "attr")
_PEOPLE = ("male_nouns", "female_nouns", "person_nouns", "posts")
_ORGANIZATIONS = ("company_nouns", "trade_nouns", "body_nouns")
_PLACES = ("place_nouns", "country_nouns")
_THIRD_PERSON = ("male_pronouns", "female_pronouns", "neuter_pronouns", "plural_pronouns")
_FIRST_PERSON = ("speaker_pronouns", "speakers_group_pronouns")


def pronoun_kinds(pronoun: str) -> tuple[str, ...]:
    """The kinds of entity that a pronoun could stand for."""
    if pronoun in word_list("neuter_pronouns"):
        return "organization", "place"
    if pronoun in word_list("plural_pronouns"):
        return "person", "organization"
    return ("organization",) if pronoun in word_list("speakers_group_pronouns") else ("person",)


def _may_be_called(organization: Referent, noun: str) -> bool:
    """Any business is "the company" or "the airline", unless it is known as a court or the like."""
    if noun in word_list("body_nouns"):
        return False
    if not organization.nouns.isdisjoint(
        word_union("company_nouns", "trade_nouns", "firm_endings")
    ):
        return organization.nouns.isdisjoint(("university", "institute", "association"))
    return organization.nouns.isdisjoint(word_list("body_nouns"))


class Link(NamedTuple):
    """The words from `start` to `end` mean `referent`, whose latest name was `antecedent`."""

    start: int
    end: int
    kind: AnaphorKind
    referent: Referent
    antecedent: Span
    score: float


class Linker:
    """`entities` has each entity's mentions, which may include anaphors that others have linked.

    `referents` has the Referent of each entity. `unlinked` has the pronouns that were not linked.
    """

    def __init__(self, parse: Parse, entities: Iterable[Sequence[Span]]) -> None:
        self.parse, self.quotations = parse, Quotations(parse)
        self.referents: list[Referent] = []
        self.links: dict[int, Link] = {}
        self.unlinked: list[int] = []
        self._at: dict[int, Referent] = {}
        self._mentions: dict[int, tuple[int, int, Span | None]] = {}
        self._named: set[int] = set()
        self._describing: set[int] = set()
        self._nouns: dict[int, list[int]] = {}
        self._recent: dict[str, dict[Referent, None]] = defaultdict(dict)
        self._protagonists: dict[str | None, Referent] = {}
        self._things_at: dict[int, Referent] = {}
        for mentions in entities:
            self._add_entity(mentions)
        for root, (start, _, name) in sorted(self._mentions.items()):
            if name is not None and self._at[root].kind in ("person", "organization", "place"):
                self._describe(self._at[root], start, root)

    def run(self) -> None:
        words, tags = self.parse.words, self.parse.tags
        pronouns = word_union(*_THIRD_PERSON)
        nouns = word_union(*_PEOPLE, *_ORGANIZATIONS, *_PLACES)
        known = word_union(*_THIRD_PERSON, *_PEOPLE, *_ORGANIZATIONS, *_PLACES)
        cues = {word for word, text in enumerate(words) if text in known} - self._named
        for word in sorted({*cues, *self._mentions}):
            if word in self._mentions:
                self._read_mention(word)
            elif words[word] in pronouns and tags[word].startswith("PRP"):
                self._read_pronoun(word)
            elif words[word] in nouns and tags[word] in ("NN", "NNP"):
                self._read_noun(word)
        self._link_speakers()

    def choose(
        self, model: str, context: Context, candidates: Sequence[tuple[Referent, bool]]
    ) -> tuple[Referent, float] | None:
        """The likeliest of the candidates, each of which is given with whether it surely agrees."""
        if not candidates:
            return None
        features = [context.features(r, rank, sure) for rank, (r, sure) in enumerate(candidates)]
        scores = probabilities(model, features)
        return candidates[scores.index(max(scores))][0], max(scores)

    def _add_entity(self, mentions: Sequence[Span]) -> None:
        names = [span for span in mentions if span.label and not is_anaphoric(span.text)]
        referent = Referent(kind_of(names[0].label_), names[0]) if names else Referent("other")
        self.referents.append(referent)
        if not names and len(mentions) == 1:
            return
        for span in mentions:
            start, end = self.parse.place(span)
            is_name = bool(span.label) and not is_anaphoric(span.text)
            if is_name:
                self._named.update(range(start, end))
                name = read_name(span.text, span.label_)
                referent.learn_name(name)
                referent.is_country |= referent.kind == "place" and bool(country_of(name))
            if start < end and referent.kind != "value":
                root = self.parse.root(start, end)
                self._at[root] = referent
                self._mentions[root] = start, end, span if is_name else None

    def _describe(self, referent: Referent, start: int, root: int) -> None:
        words = self.parse.words
        for noun in describing_nouns(self.parse, start, root):
            if noun not in self._named and referent.may_be(words[noun]):
                referent.learn_noun(words[noun])
                self._describing.add(noun)
                self._nouns.setdefault(root, []).append(noun)
                self._at[noun] = referent

    def _read_mention(self, word: int) -> None:
        referent, (start, end, name) = self._at[word], self._mentions[word]
        if name is not None:
            referent.name, referent.certainty = name, 1.0
            if word in self._nouns:
                self._find_holders(referent, start, word)
        elif referent.name is not None:
            is_pronoun = self.parse.tags[word].startswith("PRP")
            kind: AnaphorKind = "pronoun" if is_pronoun else "description"
            self.links[word] = Link(start, end, kind, referent, referent.name, 1.0)
        elif self.parse.tags[word].startswith("PRP"):
            self.unlinked.append(word)
        self._remember(referent, word, by_anaphor=name is None)

    def _remember(self, referent: Referent, word: int, *, by_anaphor: bool = False) -> None:
        self._at[word] = referent
        referent.mention(self.parse, word, by_anaphor=by_anaphor)
        for group in (referent.kind, "person" if referent.kind == "person" else "thing"):
            self._recent[group].pop(referent, None)
            self._recent[group][referent] = None
        if referent.kind == "person" and referent.name is not None:
            rival = self._protagonists.get(referent.gender)
            if rival is None or referent.mentions > rival.mentions:
                self._protagonists[referent.gender] = referent

    def _latest(self, group: str, context: Context) -> Iterator[Referent]:
        latest = islice(reversed(self._recent[group]), MAX_RECENT)
        return (referent for referent in latest if referent not in context.excluded)

    def _context(self, word: int) -> Context:
        return Context(self.parse, self.quotations, self._at, word)

    def _link(
        self, start: int, word: int, kind: AnaphorKind, choice: tuple[Referent, float] | None
    ) -> bool:
        if choice is None or choice[1] < THRESHOLD or choice[0].name is None:
            return False
        referent, score = choice
        assert referent.name is not None
        # A doubtful link makes the next one look surer than it is.
        referent.certainty = min(score * (1 + referent.certainty) / 2, MAX_SCORE)
        link = Link(start, word + 1, kind, referent, referent.name, round(referent.certainty, 3))
        self.links[word] = link
        return True

    def _read_pronoun(self, word: int) -> None:
        text, gender = self.parse.words[word], None
        if text in word_list("neuter_pronouns"):
            if text == "it" and self._is_pleonastic(word):
                return
            nouns, context = self._nouns_before(word), self._context(word)
            choice = self.choose("neuter", context, self._things(context, nouns))
        elif text in word_list("plural_pronouns"):
            choice = self._plural(self._context(word))
        else:
            gender = "male" if text in word_list("male_pronouns") else "female"
            context = self._context(word)
            choice = self.choose("personal", context, self._people(context, gender))
        if not self._link(word, word, "pronoun", choice):
            self.unlinked.append(word)
        if choice and choice[1] > THRESHOLD / 2:
            if choice[1] >= THRESHOLD:
                choice[0].gender = choice[0].gender or gender
            self._remember(choice[0], word, by_anaphor=True)

    def _people(self, context: Context, gender: str) -> list[tuple[Referent, bool]]:
        fitting = (r for r in self._latest("person", context) if r.gender in (None, gender))
        found = list(islice(fitting, MAX_CANDIDATES))
        for other in (self._protagonists.get(gender), *context.governors):
            fits = other and other.kind == "person" and other.gender in (None, gender)
            if other and fits and other not in found and other not in context.excluded:
                found.append(other)
        return [(referent, referent.gender == gender) for referent in found]

    def _things(self, context: Context, nouns: list[Referent]) -> list[tuple[Referent, bool]]:
        latest = islice(self._latest("thing", context), MAX_CANDIDATES - 1)
        found = [r for r in latest if context.sentence - r.sentence <= MAX_THING_SENTENCES]
        found += [r for r in nouns if r not in found]
        found.sort(key=lambda referent: -referent.word)
        found += [r for r in context.governors if r and r.kind != "person" and r not in found]
        singular = (r for r in found if not (r.name and r.name.label_ == "NORP"))
        return [(referent, False) for referent in singular if referent not in context.excluded]

    def _nouns_before(self, word: int) -> list[Referent]:
        """Common nouns are too many to follow, so they become referents only before an "it"."""
        parse, found = self.parse, []
        for noun in range(word - 1, max(word - MAX_NOUN_DISTANCE, -1), -1):
            if parse.tags[noun] in ("NN", "NNP") and parse.deps[noun] in _ARGUMENTS:
                if parse.sentences[word] - parse.sentences[noun] > 1:
                    break
                if noun not in self._at:
                    self._at[noun] = self._things_at[noun] = Referent("other")
                    self._at[noun].mention(parse, noun)
                if noun in self._things_at:
                    found.append(self._at[noun])
        return found[:MAX_NOUNS]

    def _plural(self, context: Context) -> tuple[Referent, float] | None:
        """Only as in "Orvane said they ..." and "Orvane sold their ...", with no plural before."""
        parse, referent = self.parse, next(iter(context.governors), None)
        if not referent or referent.kind != "organization" or referent in context.excluded:
            return None
        subject = context.subjects[0]
        between = parse.tags[max(subject, context.word - MAX_NOUN_DISTANCE) + 1 : context.word]
        if subject > context.word or {"NNS", "NNPS", "CC"} & set(between):
            return None
        return (referent, 0.8) if context.is_possessive or referent in context.reporters else None

    def _is_pleonastic(self, word: int) -> bool:
        """As in "it seems", "it is hard to say", "it is said that" and "made it clear"."""
        parse, verb = self.parse, self.parse.heads[word]
        if parse.deps[word] not in SUBJECTS:
            return False
        if parse.words[verb] in word_list("impersonal_verbs") or parse.tags[verb] == "JJ":
            return True
        clause = parse.child(verb, "ccomp", "xcomp")
        if clause is None or clause < verb:
            return False
        is_passive = parse.deps[word] == "nsubjpass" and parse.deps[clause] == "ccomp"
        return is_passive or parse.child(verb, "acomp", "attr") is not None

    def _read_noun(self, word: int) -> None:
        parse = self.parse
        noun, dep = parse.words[word], parse.deps[word]
        is_predicate = dep in ("attr", "oprd", "appos") or parse.words[parse.heads[word]] == "as"
        if word in self._describing or is_predicate or dep in ("compound", "nmod", "amod"):
            return
        determiner = parse.child(word, "det", "poss")
        article = "" if determiner is None else parse.words[determiner]
        is_person = noun in word_union(*_PEOPLE)
        kind = (
            "person" if is_person else "place" if noun in word_union(*_PLACES) else "organization"
        )
        choice = None
        if determiner is not None and article not in ("a", "an", "another", "any", "no", "each"):
            context = self._context(word)
            model = "description" if context.is_subject else "description_elsewhere"
            choice = self.choose(model, context, self._described(context, kind, determiner))
        if choice and choice[1] >= THRESHOLD:
            assert determiner is not None
            inside = range(determiner, word)
            is_plain = len(inside) < MAX_PHRASE and parse.deps[determiner] == "det"
            start = determiner if is_plain and self._named.isdisjoint(inside) else word
            if start == word and noun in word_list("posts"):
                start = self._title_start(word)
            self._link(
                start, word, "title" if noun in word_list("posts") else "description", choice
            )
            choice[0].learn_noun(noun)
            self._remember(choice[0], word, by_anaphor=True)
        elif determiner is not None and kind != "place":
            stranger = Referent(kind, gender=noun_gender(noun), nouns={noun})
            if (holder := owner(parse, word)) is not None:
                stranger.holders[noun] = holder
            self._remember(stranger, word)

    def _described(
        self, context: Context, kind: str, determiner: int
    ) -> list[tuple[Referent, bool]]:
        """The referents that "the firm", "her lawyer" or "Orvane's chairman" could be."""
        parse, word = self.parse, context.word
        noun, holder = parse.words[word], owner(parse, word)
        modifiers = [child for child in parse.children(word) if determiner < child < word]
        if any(parse.words[m] in word_list("contrasting_words") for m in modifiers):
            return []
        # "The firm that owns it" and "the Tessel unit" say themselves which one is meant.
        clause = parse.child(word, "relcl", "acl")
        is_restricted = clause is not None and parse.words[word + 1] != ","
        if is_restricted or any(
            m in self._named and parse.deps[m] == "compound" for m in modifiers
        ):
            return []
        found = []
        for referent in self._latest(kind, context):
            described = noun in referent.nouns
            if holder is not None:
                theirs = self._at.get(referent.holders.get(noun, NEVER))
                fits = theirs not in (None, referent) and theirs is self._at.get(holder)
            elif kind == "organization":
                fits = described or _may_be_called(referent, noun)
            elif kind == "place":
                is_near = context.sentence - referent.sentence <= 2
                fits = is_near and referent.is_country == (noun in word_list("country_nouns"))
            else:
                fits = described
            if fits:
                found.append((referent, described))
                if len(found) == MAX_CANDIDATES:
                    break
        return found

    def _title_start(self, post: int) -> int:
        start = post
        while post - start < MAX_PHRASE and start - 1 not in self._named:
            if self.parse.words[start - 1] not in word_union("post_modifiers", "posts"):
                break
            start -= 1
        while self.parse.words[start] in ("and", "-"):
            start += 1
        return start

    def _find_holders(self, referent: Referent, start: int, root: int) -> None:
        """Note whose chairman, wife or rival a name is. A title with no owner implies one."""
        parse = self.parse
        for noun in self._nouns[root]:
            text = parse.words[noun]
            is_post = referent.kind == "person" and text in word_list("posts")
            first = self._title_start(noun) if is_post else noun
            holder = owner(parse, noun)
            if holder is None and noun == start - 1:
                holder = parse.child(root, "poss")
            if holder is None and is_post and first - 1 in self._named:
                holder = first - 1
            if holder is not None:
                referent.holders[text] = holder
            elif is_post and noun < start and self._is_bare(first, noun):
                context = self._context(noun)
                firms = (r for r in self._latest("organization", context) if r.name is not None)
                candidates = [(r, False) for r in islice(firms, MAX_CANDIDATES)]
                choice = self.choose("description", context, candidates)
                if self._link(first, noun, "employer", choice):
                    referent.holders[text] = self.links[noun].referent.word

    def _is_bare(self, first: int, post: int) -> bool:
        """Not so "President Brenn", who may lead a country, nor "film director Brenn"."""
        parse = self.parse
        if parse.words[post] in word_list("doubtful_posts") and parse.words[post - 1] not in (
            word_list("business_modifiers")
        ):
            return False
        return not parse.tags[first - 1].startswith(("NN", "JJ", "POS", "PRP$", "-RRB-", "HYPH"))

    def _link_speakers(self) -> None:
        """A quotation with no speaker, right after another or after "Brenn said", goes on."""
        parse = self.parse
        speakers: dict[Quotation, tuple[Referent | None, float]] = {}
        last: tuple[Referent | None, float] = None, 0.0
        reached = NEVER
        for quotation in self.quotations.all:
            if (word := quotation.speaker) is not None:
                link = self.links.get(word)
                is_known = link or word in self._mentions or word in self._describing
                last = self._at.get(word) if is_known else None, link.score if link else 1.0
                speakers[quotation] = last[0], last[1] * SPEAKER
            elif parse.sentences[quotation.start] - reached <= 1:
                speakers[quotation] = last[0], last[1] * SAME_SPEAKER
            else:
                continue
            reached = parse.sentences[max(quotation.end - 1, word or 0)]
        pronouns = word_union(*_FIRST_PERSON)
        for word in [word for word, text in enumerate(parse.words) if text in pronouns]:
            if parse.tags[word].startswith("PRP") and word not in self._mentions:
                speaker, score = speakers.get(self.quotations.at.get(word), (None, 0.0))
                choice = speaker and self._meant_by(speaker, parse.words[word], score)
                if not self._link(word, word, "pronoun", choice):
                    self.unlinked.append(word)

    def _meant_by(
        self, speaker: Referent, pronoun: str, score: float
    ) -> tuple[Referent, float] | None:
        """An officer's "we" is the organisation."""
        if pronoun in word_list("speaker_pronouns"):
            return (speaker, score) if speaker.kind == "person" else None
        if speaker.kind == "organization":
            return speaker, score
        for noun, word in speaker.holders.items():
            employer = self._at.get(word)
            if noun in word_list("posts") and employer and employer.kind == "organization":
                return employer, score * SPEAKERS_EMPLOYER
        return (speaker, score * SPEAKER_AMONG_OTHERS) if speaker.kind == "person" else None
