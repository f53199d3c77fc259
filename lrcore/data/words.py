"""From a column of text to a matrix: a 0/1 column for each word, which says whether the message holds it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from lrcore import limits
from lrcore.reading.distinct import spelled

# Ranges, not \w: the pattern must mean the same in the browser, and \w would cut Hindi at every vowel sign.
_LETTER = r"0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u05ff\u0620-\u06d3\u06d5-\u0963\u0966-\u1fff\ua000-\ud7ff"
_CHINESE = r"\u3400-\u9fff" "\U00020000-\U0003ffff"
_SIGNS = r"$\u00a3\u00a5\u20a0-\u20bf\u2600-\u27bf" "\U0001f300-\U0001faff"  # currencies and emoji
_HIRAGANA, _KATAKANA = r"\u3041-\u3096", r"\u30a1-\u30fa\u30fc"
# Chinese and Japanese have no spaces, so each character is a word, and so is each run of one kind of kana.
WORD = f"[{_LETTER}]+(?:'[{_LETTER}]+)*|[{_HIRAGANA}]+|[{_KATAKANA}]+|[{_CHINESE}{_SIGNS}]"
_WORD = re.compile(WORD)


def words_of(message: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", message).replace("’", "'").lower())  # phones type ’


def as_messages(column: pd.Series) -> np.ndarray:
    """A missing cell is a message without words."""
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(spelled, na_action="ignore").astype("str")
    return column.fillna("").to_numpy(object)


@dataclass(frozen=True)
class Vocabulary:
    name: str  # of the column
    words: tuple[str, ...]

    def unknown_in(self, message: str) -> list[str]:
        known = set(self.words)
        return [word for word in dict.fromkeys(words_of(message)) if word not in known]

    def present_in(self, messages: Sequence[str] | np.ndarray) -> sparse.csr_array:
        """A word that is not in the vocabulary counts for nothing."""
        return sparse.csr_array(_counter(vocabulary=self.words).transform(messages))


def learn_vocabulary(name: str, messages: np.ndarray) -> tuple[Vocabulary, sparse.csr_array] | None:
    """The commonest words, and where they are present. None if there is no word at all."""
    if not any(words_of(message) for message in messages):
        return None
    counter = _counter()
    present = sparse.csr_array(counter.fit_transform(messages))
    words = counter.get_feature_names_out()
    if len(words) > limits.WORDS:  # not `max_features`, whose choice among equally common words depends on the machine
        kept = np.sort(np.argsort(-present.sum(axis=0), kind="stable")[: limits.WORDS])
        words, present = words[kept], present[:, kept]
    return Vocabulary(name, tuple(words)), present


def with_words(terms: np.ndarray, words: Sequence[sparse.csr_array]) -> np.ndarray | sparse.csr_array:
    """The other terms, and then each column's words. With any words, the whole is sparse."""
    if not words:
        return terms
    matrix = sparse.hstack([sparse.csr_array(terms), *words], format="csr")
    matrix.sort_indices()
    return matrix


def _counter(**options: object) -> CountVectorizer:
    return CountVectorizer(analyzer=words_of, binary=True, dtype=np.float64, **options)
