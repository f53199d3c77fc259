"""Which of a column's words are one word, written in several ways."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from lrcore.reading.distinct import Distinct, folded

SHORT = 2  # letters, in which case may well carry a meaning
_SHORT_WORDS = frozenset({"y", "n", "t", "f", "m", "no", "ok", "ja", "si", "sí", "na", "up", "on"})
_GENOTYPE = re.compile(r"(([a-z])\2){2,}")  # such as AaBb


class Spellings(NamedTuple):
    merge: dict[str, str]  # the rarer spellings, each with the commonest
    doubtful: list[str]  # spellings of one word that may well mean different things, as AA, Aa and aa do


def spellings(distinct: Distinct) -> Spellings:
    keys = pc.replace_substring_regex(folded(distinct.texts), r"(\pL)\.$", r"\1")  # a full stop makes no new word
    group = pc.dictionary_encode(keys).indices.to_numpy()
    shared = np.flatnonzero(np.bincount(group)[group] > 1)
    groups: dict[str, dict[str, int]] = {}
    for key, text, count in zip(
        keys.take(shared).to_pylist(), distinct.texts.take(shared).to_pylist(), distinct.counts[shared], strict=True
    ):
        counts = groups.setdefault(key, {})
        counts[text] = counts.get(text, 0) + count  # texts that differed in their spaces are equal by now

    merge: dict[str, str] = {}
    doubtful: list[str] = []
    for key, counts in groups.items():
        commonest = max(counts, key=counts.__getitem__)
        merge |= {text: commonest for text in counts if text != commonest}
        if len(counts) > 1 and not doubtful and _case_may_matter(key):
            doubtful = list(counts)
    return Spellings(merge, doubtful)


def _case_may_matter(word: str) -> bool:
    if not (word.isascii() and word.isalpha()):
        return False
    return (len(word) <= SHORT and word not in _SHORT_WORDS) or bool(_GENOTYPE.fullmatch(word))
