"""spaCy's English pipeline, fetched once if it is not installed."""

import asyncio
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import spacy
from cachetools import LRUCache
from platformdirs import user_cache_path
from spacy.tokens import Doc
from tenacity import retry, stop_after_attempt, wait_exponential
from thinc.api import NumpyOps
from threadpoolctl import ThreadpoolController

from ...core.errors import ModelLoadError, first_line

PIPELINE = "en_core_web_sm"
VERSION = "3.8.0"


class _NumpyProducts(NumpyOps):
    """NumPy's BLAS is faster than spaCy's own. It gets one thread, since its idle ones would spin against torch's."""

    def __init__(self) -> None:
        super().__init__(use_blis=False)
        self._blas = ThreadpoolController().select(user_api="blas")

    def gemm(self, *arguments: Any, **options: Any) -> Any:
        with self._blas.limit(limits=1):
            return super().gemm(*arguments, **options)


class Parser:
    def __init__(self, notify: Callable[[str], None]) -> None:
        self._nlp = spacy.load(PIPELINE if spacy.util.is_package(PIPELINE) else _fetch(notify))
        products = _NumpyProducts()
        for _, component in self._nlp.pipeline:
            for layer in model.walk() if (model := getattr(component, "model", None)) else ():
                layer.ops = products
        self._parsed: LRUCache[str, Doc] = LRUCache(maxsize=6000)
        self.version: str = self._nlp.meta["version"]

    def tokenize(self, text: str) -> Doc:
        return self._nlp.tokenizer(text)

    def parse(self, sentences: Sequence[str]) -> list[Doc]:
        """Parse a draft's sentences. They come back each round, so their parses are kept."""
        known = {sentence: self._parsed[sentence] for sentence in sentences if sentence in self._parsed}
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in known]
        known.update(zip(new, self.stream(new, whole=True), strict=True))
        self._parsed.update(known)
        return [known[sentence] for sentence in sentences]

    def stream(self, sentences: Iterable[str], *, whole: bool = False) -> Iterator[Doc]:
        """Parse each text as one sentence, keeping nothing. Only a `whole` parse has entities and lemmas."""
        skipped = [] if whole else ["ner", "lemmatizer"]
        return self._nlp.pipe(map(self._one_sentence, sentences), disable=skipped, batch_size=128)

    def _one_sentence(self, text: str) -> Doc:
        doc = self.tokenize(text)
        for token in doc:
            token.is_sent_start = token.i == 0
        return doc


def on_disk() -> bool:
    return spacy.util.is_package(PIPELINE) or _folder().exists()


def _folder() -> Path:
    return user_cache_path("factrace") / f"{PIPELINE}-{VERSION}"


def _fetch(notify: Callable[[str], None]) -> Path:
    folder = _folder()
    if folder.exists():
        return folder
    notify(f"Downloading spaCy's {PIPELINE}")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch, ThreadPoolExecutor(1) as thread:
            # The caller may be inside an event loop, as a notebook is.
            thread.submit(asyncio.run, _download(Path(scratch))).result()
            if not folder.exists():
                (Path(scratch) / "site-packages" / PIPELINE / folder.name).rename(folder)
    except Exception as error:  # rattler's errors share no base class.
        raise ModelLoadError(
            f"Can't download spaCy's {PIPELINE} from conda-forge; the first use needs a network ({first_line(error)})."
        ) from error
    return folder


@retry(stop=stop_after_attempt(2), wait=wait_exponential(), reraise=True)
async def _download(destination: Path) -> None:
    from rattler import Client, Gateway
    from rattler.package_streaming import download_and_extract

    wanted = f"spacy-model-{PIPELINE} =={VERSION}"
    found = await Gateway().query(["conda-forge"], ["noarch"], [wanted], recursive=False)
    package = next(record for records in found for record in records)
    await download_and_extract(Client(), package.url, destination, package.sha256)
