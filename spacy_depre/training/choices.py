"""What a user asks of a generated config, and whether the data can give it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec

from spacy.language import Language

from ..annotations import SPANS_KEY
from ..annotations.finders import entity_finders, found_types
from ..annotations.phrases import PHRASE
from ..pipeline.factories import FACTORIES, recipe
from ..pipeline.mentions import look_alike
from ..pipeline.relation_inventory import ANY, AllowedTypes
from .profile import Profile

FINDERS = {"learn": "mention_finder", "ner": "ner", "spancat": "spancat"}
MENTIONS = (*FINDERS, "parser", "given")
# No finder is trained when this share of the documents marks nothing but the pairs that it judges.
PAIRS_ONLY = 0.9
# Advise on the component when this share of relations is beyond its reach.
OUT_OF_REACH = 0.1


@dataclass(frozen=True)
class MentionSource:
    """`finder` is the factory to train, if any. With `stock`, the parser's own NER is kept.

    `note` explains a choice that differs from the user's.
    """

    finder: str | None = None
    stock: bool = False
    spans_key: str | None = None
    type_map: dict[str, str] = field(default_factory=dict)
    note: str | None = None

    @classmethod
    def choose(cls, mentions: str, profile: Profile, parser: Language) -> "MentionSource":
        given = cls(spans_key=SPANS_KEY if profile.hidden else None)
        if mentions == "given" or (mentions in FINDERS and not profile.types):
            return given
        found = found_types(parser, entity_finders(parser)) or set()
        type_map = {
            name: alike[0]
            for name in sorted(found - set(profile.types))
            if len(alike := [own for own in profile.types if look_alike(name, own)]) == 1
            and alike[0] not in found
        }
        missing = sorted(set(profile.types) - found - set(type_map.values()))
        if mentions == "parser":
            note = f"The parser's NER does not find the types {missing}. Use --mentions learn."
            return cls(stock=True, type_map=type_map, note=note if missing else None)
        if profile.pairs_only < PAIRS_ONLY * profile.docs:
            finder = FINDERS[mentions]
            return cls(finder, spans_key=None if finder == "ner" else SPANS_KEY)

        why = (
            "The data marks only the mentions of the pairs that it judges. A finder would learn "
            "that all others are none, so none is trained."
        )
        if not missing:
            note = f"{why} The parser's own NER finds these types, and is used instead."
            return cls(stock=True, type_map=type_map, note=note)
        note = (
            f"{why} The parser's NER does not find the types {missing}, so the pipeline takes "
            f"mentions from its caller, as with --mentions given. For raw text, put an "
            f"entity_ruler or your own component before it, or mark every mention in the data."
        )
        return cls(spans_key=given.spans_key, note=note)


@dataclass(frozen=True)
class Choices:
    """The options of `spacy depre init-config`, whose help describes them.

    `dropout_share` scales the recipes' rates of dropout, for a student with much text.
    """

    components: Sequence[str]
    parser: str = "en_core_web_lg"
    mentions: str = "learn"
    transformer: str | None = None
    freeze_transformer: bool = False
    bfloat16: bool = False
    keep_parser: bool = True
    lemmas: bool = False
    facts: bool = False
    symmetric: Sequence[str] = ()
    allowed_types: AllowedTypes = field(default_factory=dict)
    epochs: int | None = None
    seed: int = 0
    dropout_share: float = 1.0

    def check(self, profile: Profile) -> None:
        """Raise an error for what could not train."""
        if not self.components:
            raise ValueError(f"Choose a --component from {', '.join(FACTORIES)}.")
        for name in self.components:
            if name not in FACTORIES or self.components.count(name) > 1:
                raise ValueError(
                    f"--component is {name!r}. Choose from {', '.join(FACTORIES)}, once each."
                )
            kind = recipe(name)["schedule"]["learns"]
            if not getattr(profile, kind):
                raise ValueError(
                    f"The data has no {kind} for {name} to learn. Choose another --component, or "
                    f"make the data with `spacy depre convert` or `DocBin(store_user_data=True)`."
                )
        if self.mentions not in MENTIONS:
            raise ValueError(f"--mentions is {self.mentions!r}. Choose from {', '.join(MENTIONS)}.")
        if profile.unparsed:
            raise ValueError(
                f"{profile.unparsed} of the data's {profile.docs} Docs have no parse. Parse them "
                f"before saving, or make the data with `spacy depre convert`."
            )
        if not self.keep_parser and (self.lemmas or self.facts):
            raise ValueError("--lemmas and --facts need the parser. Leave out --no-parse.")
        if not self.keep_parser and profile.phrases:
            raise ValueError(
                f"The data's {PHRASE} arguments need the parser. Leave out --no-parse."
            )
        if (self.freeze_transformer or self.bfloat16) and not self.transformer:
            raise ValueError("--freeze-transformer and --bfloat16 need --transformer NAME.")
        if self.transformer and not find_spec("spacy_transformers"):
            raise ImportError(
                '--transformer needs an extra: pip install "spacy_depre[transformers]"'
            )
        types = {name for rows in self.allowed_types.values() for row in rows for name in row}
        for what, named, known in (
            ("label", {*self.symmetric, *self.allowed_types}, profile.relations),
            ("mention type", types - {ANY, PHRASE}, profile.types),
        ):
            if unknown := named - set(known):
                raise ValueError(
                    f"The data has no {what} {min(unknown)!r}. Choose from {sorted(known)}."
                )

    def advice(self, profile: Profile, parser: Language) -> Iterator[str]:
        """What would probably train, but disappoint."""
        total = profile.relations.total()
        recipes = [recipe(name)["schedule"] for name in self.components]
        if any(own["learns"] == "relations" and own["by_sentence"] for own in recipes):
            for count, what in (
                (profile.crossing, "cross sentences"),
                (profile.nary, "have over two arguments"),
            ):
                if count > OUT_OF_REACH * total:
                    yield f"{count / total:.0%} of the relations {what}. Those take mrgcn_relex."
        if profile.events and all(own["learns"] != "events" for own in recipes):
            yield "The data has events too. Add --component dbrnn_events to learn them."
        if self.mentions == "spancat" and profile.pairs_only:
            yield (
                f"{profile.pairs_only:,} documents mark only some mentions, and spancat would "
                f"learn that the others are none. Use --mentions learn."
            )
        own = f"{parser.lang}_{parser.meta['name']}-{parser.meta['version']}"
        if self.keep_parser and (others := sorted(profile.parsers - {own})):
            yield (
                f"The data's parse is from {', '.join(others)}, but raw text will be parsed by "
                f"{own}. Give convert and init-config the same --parser (and convert --reparse)."
            )
        if not parser.vocab.vectors.size and not self.transformer:
            yield f"{self.parser} has no word vectors, which accuracy needs. Prefer an lg pipeline."
