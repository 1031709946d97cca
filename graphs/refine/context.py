"""What the nodes work with: settings, models, and what is kept from one run to the next."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version

from cachetools import LRUCache

from ...agents.extractor import Extractor
from ...core.calls import digest
from ...core.plugins import is_plugin, plugin_revision
from ...core.records import Claim, Observation, Source
from ...core.release import release
from ...core.settings import Settings
from ...storage.store import Store
from ...tools.evidence.index import SourceIndex
from ...tools.facts.claims import find_claims
from ...tools.looking.gallery import Gallery
from ...tools.looking.respelling import respell
from ...tools.models.pool import Models
from ...tools.perception.perceive import perceive, perceiving_roles
from ...tools.scoring.calibrated import CalibratedScorer
from ...tools.scoring.head import Head, choose_head, digest_heads
from ...tools.scoring.media import MediaScorer, words_only
from ...tools.scoring.paper import PaperScorer
from ...tools.scoring.plugged import PluggedScorer
from ...tools.scoring.scorer import Scorer
from ..recording import OnCall
from .state import DraftSide, State

# Sources kept in memory, counted in passages: a few long documents, or a few hundred short ones.
KEPT_PASSAGES = 60_000


class Workbench:
    """Shared by all the runs of one set of settings."""

    def __init__(self, settings: Settings, models: Models, store: Store | None) -> None:
        self.settings, self.models, self.store = settings, models, store
        self._observed: LRUCache[str, Observation] = LRUCache(
            KEPT_PASSAGES, lambda kept: min(len(kept.passages) + 200 + 100 * len(kept.frames), KEPT_PASSAGES)
        )
        self._indexes: LRUCache[str, SourceIndex] = LRUCache(
            KEPT_PASSAGES, lambda kept: min(len(kept.passages) + 400, KEPT_PASSAGES)
        )

    @cached_property
    def head(self) -> Head:
        return choose_head(self.models.entailment.fingerprint, self.settings.head)

    @cached_property
    def head_digest(self) -> str:
        return digest_heads(self.settings.head)

    @cached_property
    def _extraction_setup(self) -> object:
        name = self.settings.extractor
        by_model = name == "llm" and (
            self.models.weights["language"].describe(),
            self.settings.prompt_lookup,
            self.settings.prompts,
        )
        by_model = by_model or (name, is_plugin(name) and plugin_revision(name))
        return release(), version("spacy"), self.models.parser.version, by_model

    def observe(self, source: Source, run_id: str | None = None) -> Observation:
        """What is extracted is saved only for a run, so that it can be deleted with that run."""
        key = digest(self._extraction_setup, self._perception_setup(source), source.model_dump(exclude={"path"}))
        if key not in self._observed:
            saved = self.store and self.store.recall(key)
            observation = Observation.model_validate(saved) if saved else self._extract(source, key, run_id)
            # A model that failed this time may not the next.
            if source.sha256 and observation.gap:
                return observation
            self._observed[key] = observation
        return self._observed[key]

    def _perception_setup(self, source: Source) -> object:
        roles, models = perceiving_roles([source]), self.models
        if not source.sha256:
            return None
        heard = "sound" in roles and (models.sounds if isinstance(models.sounds, str) else models.describe("sound"))
        named = [models.weights[role].describe() for role in roles if role != "sound"]
        return named, heard, version("rapidocr"), version("silero-vad"), self.settings.frames

    def _extract(self, source: Source, key: str, run_id: str | None) -> Observation:
        if len(source.text) > 100_000:
            self.models.notify(f"Reading {source.id}")
        observation = perceive(source, self.settings, self.models)
        if self.settings.extractor != "spacy":
            observation = Extractor(self.settings, self.models).observation(observation)
        if self.store and run_id and not (source.sha256 and observation.gap):
            self.store.remember(key, observation, run_id)
        return observation

    def index(self, sources: Sequence[Source], observations: Sequence[Observation] | None = None) -> SourceIndex:
        varies = any(source.sha256 for source in sources) or any(each.gap for each in observations or ())
        key = digest(sources, observations if varies else None)
        if key not in self._indexes:
            self._indexes[key] = SourceIndex(
                sources, observations or [self.observe(source) for source in sources], self.models.encoder
            )
        return self._indexes[key]


@dataclass
class Context:
    """One run's runtime context."""

    bench: Workbench
    on_call: OnCall = lambda step, node, call: None
    run_id: str | None = None
    _index: SourceIndex | None = None
    _gallery: Gallery | None = None
    _scorer: Scorer | None = None
    _extracted: dict[str, Claim] = field(default_factory=dict)

    def index(self, state: State) -> SourceIndex:
        """What can be read in words. The paper's scorer takes a picture's facts as words too."""
        if self._index is None:
            observations = respell(state.observations, state.draft or state.text or "")
            if self.bench.settings.scorer != "paper":
                observations = list(map(words_only, observations))
            index = self.bench.index(state.sources, observations)
            # Until there is a draft, its spellings are not known.
            self._index = index if state.text is not None else None
            return index
        return self._index

    def scorer(self, state: State) -> Scorer:
        self._scorer = self._scorer or self._make_scorer(state)
        return self._scorer

    def gallery(self, state: State) -> Gallery:
        self._gallery = self._gallery or Gallery(state.sources, state.observations, self.bench.models)
        return self._gallery

    def _make_scorer(self, state: State) -> Scorer:
        bench, index = self.bench, self.index(state)
        if bench.settings.scorer == "paper":
            return PaperScorer(index, bench.settings)
        if is_plugin(bench.settings.scorer):
            by_text = PluggedScorer(index, bench.settings)
        else:
            by_text = CalibratedScorer(index, bench.models, bench.head, bench.settings)
        if not perceiving_roles(state.sources):
            return by_text
        return MediaScorer(by_text, index, self.gallery(state), state.observations, bench.models, bench.settings)

    def claims(self, side: DraftSide) -> list[Claim]:
        models, settings = self.bench.models, self.bench.settings
        claims = find_claims(side.text, models.parser, question=side.question, citable=side.citable)
        if settings.extractor == "spacy":
            return claims
        new = {claim.key: claim for claim in claims if claim.key not in self._extracted}
        self._extracted |= zip(new, Extractor(settings, models).claims(list(new.values())), strict=True)
        place = {"start", "end", "pieces"}
        return [
            self._extracted[claim.key].model_copy(update={name: getattr(claim, name) for name in place})
            for claim in claims
        ]
