"""Categories: which spellings are one level, and the order of the levels."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from treeviz.engine.arrays import Ints, ints
from treeviz.engine.data import arrow
from treeviz.engine.data.cells import Distinct
from treeviz.engine.data.limits import MAX_LEVELS
from treeviz.engine.data.table import MISSING_CODE, Column, Field, Kind, Notation, Remark
from treeviz.engine.errors import TreevizError
from treeviz.engine.watch import current_watch, stretches
from treeviz.engine.wording import listed, suggestion

MOST_COMPARED = 20_000  # a column with more distinct texts holds names or codes, whose case may matter
_STRAY_SHARE = 1 / 6
_SEARCHED_AT_ONCE = 50_000
_GENOTYPE = re.compile(r"(?:([a-z])/?\1)+")
_PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---")
_SCALES = [
    scale.split("<")
    for scale in (
        "none<very low<lowest<low<lower<med<mid<medium<moderate<middle<normal<high<higher<vhigh<very high<highest",
        "none<tiny<very small<small<med<medium<big<large<very large<huge",
        "xxs<xs<s<m<l<xl<xxl",
        "much worse<very poor<very bad<worse<poor<bad<fair<average<ok<good<better<very good<much better<excellent",
        "strongly disagree<disagree<somewhat disagree<neutral<somewhat agree<agree<strongly agree",
        "very dissatisfied<dissatisfied<neutral<satisfied<very satisfied",
        "never<rarely<seldom<sometimes<often<usually<always",
        "none<absent<mild<moderate<severe<critical",
        "cold<cool<mild<warm<hot",
        "bronze<silver<gold<platinum",
        "monday<tuesday<wednesday<thursday<friday<saturday<sunday",
        "mon<tue<wed<thu<fri<sat<sun",
        "january<february<march<april<may<june<july<august<september<october<november<december",
        "jan<feb<mar<apr<may<jun<jul<aug<sep<oct<nov<dec",
    )
]


def tidy(text: str) -> str:
    """A text without the differences that cannot be seen."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def folded(text: str) -> str:
    """What is left of a text without letter case, width, curly quotes and a final full stop."""
    plain = text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)
    plain = " ".join(plain.casefold().split())
    return plain.removesuffix(".") or plain


def spelling_groups(levels: Iterable[str]) -> list[list[str]]:
    """The sets of levels that may be spellings of one thing."""
    groups: dict[str, list[str]] = {}
    for level in levels:
        groups.setdefault(folded(level), []).append(level)
    return [group for group in groups.values() if len(group) > 1]


def read_levels(
    name: str,
    distinct: Distinct,
    missing: Collection[str],
    merge: bool | None = None,
    labels: Mapping[str, str] | None = None,
) -> Column:
    """`merge` joins all spellings, or none; by default, only strays join the usual spelling."""
    if len(distinct.texts) > MOST_COMPARED and not labels:
        return _many_levels(name, distinct, missing)
    texts = arrow.to_texts(distinct.texts)
    counts: dict[str, int] = {}
    shown: dict[str, str] = {}  # by tidy text, its commonest spelling
    names: dict[str, str] = {}
    for i in np.argsort(-distinct.counts, kind="stable").tolist():
        text, count = texts[i], int(distinct.counts[i])
        if count and text not in missing:
            written = labels.get(text, text) if labels else text
            level = shown.setdefault(
                tidy(written), unicodedata.normalize("NFC", written).replace("\xa0", " ")
            )
            names[text], counts[level] = level, counts.get(level, 0) + count
    merged, kept = _merges(counts, merge)
    levels = tuple(sorted(counts.keys() - merged.keys()))
    code = {level: i for i, level in enumerate(levels)}
    codes = [code[merged.get(names[t], names[t])] if t in names else MISSING_CODE for t in texts]
    remarks = []
    if merged:
        pairs = listed([f"“{stray}” as “{level}”" for stray, level in merged.items()], 3)
        remarks.append(Remark("merged spellings", f"in “{name}”, read {pairs}"))
    if kept and merge is None:
        spellings = listed([f"“{level}”" for level in sorted(kept[0])])
        remarks.append(
            Remark("similar spellings", f"in “{name}”, {spellings} are kept apart but can be merged")
        )
    gaps = sorted(
        {text for text, count in zip(texts, distinct.counts, strict=True) if count and text in missing}
    )
    aliases = {**{text: label for text, label in (labels or {}).items() if label in code}, **merged}
    notation = Notation(missing=tuple(gaps), aliases=tuple(aliases.items()))
    field = Field(name, Kind.CATEGORICAL, levels, notation)
    return Column(field, distinct.spread(ints(codes)), remarks=tuple(remarks))


def _merges(counts: Mapping[str, int], merge: bool | None) -> tuple[dict[str, str], list[list[str]]]:
    """Each stray spelling's level, and the groups of spellings that stay apart."""
    merged: dict[str, str] = {}
    kept = []
    for group in spelling_groups(counts) if merge is not False else ():
        usual, *others = sorted(group, key=lambda level: (-counts[level], level))
        total = sum(counts[level] for level in group)
        rare = all(
            counts[level] <= total * _STRAY_SHARE or counts[level] == 1 < counts[usual] for level in others
        )
        if merge or folded(usual) in ("true", "false") or (rare and not _GENOTYPE.fullmatch(folded(usual))):
            merged |= dict.fromkeys(others, usual)
        else:
            kept.append(group)
    return merged, kept


def as_levels(texts: Sequence[str]) -> tuple[str, ...]:
    """More levels than any model can take are identifiers, and a sequence stands in for their tuple."""
    if len(texts) > MAX_LEVELS:
        return cast(tuple[str, ...], arrow.Texts(arrow.from_texts(texts).cast(pa.string())))
    return tuple(texts)


def _many_levels(name: str, distinct: Distinct, missing: Collection[str]) -> Column:
    """Levels in the order in which they first appear, since sorting a million names would only cost time."""
    gaps = arrow.among(distinct.texts, list(missing))
    used = np.flatnonzero(~gaps & (distinct.counts > 0))
    texts = arrow.take(distinct.texts, used) if len(used) < len(gaps) else distinct.texts
    codes = np.full(len(gaps), MISSING_CODE, np.int32)
    if distinct.trimmed:
        current_watch().check()
        encoded = texts.dictionary_encode()
        texts, codes[used] = encoded.dictionary, arrow.to_numpy(encoded.indices, np.int32)
    else:
        codes[used] = np.arange(len(used), dtype=np.int32)
    levels = as_levels(arrow.Texts(texts))
    notation = Notation(missing=tuple(set(arrow.to_texts(distinct.texts.filter(arrow.from_numpy(gaps))))))
    return Column(Field(name, Kind.CATEGORICAL, levels, notation), distinct.spread(codes))


def number_levels(values: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """The distinct numbers in rising order, and each row's code."""
    low, high = (values.min(), values.max()) if len(values) else (np.nan, np.nan)
    if high - low < 10_000 and abs(low) < 1e9 and ((whole := values.astype(np.int32)) == values).all():
        whole -= int(low)
        present = np.bincount(whole) > 0
        return np.flatnonzero(present) + low, whole if present.all() else ints(np.cumsum(present) - 1)[whole]
    numbers = np.unique(values[~np.isnan(values)])
    codes = np.empty(len(values), np.int32)
    for part in stretches(len(values), _SEARCHED_AT_ONCE):
        codes[part] = np.where(np.isnan(values[part]), MISSING_CODE, np.searchsorted(numbers, values[part]))
    return numbers, codes


def natural_order(levels: Sequence[str]) -> list[str]:
    """Low before high, 2 before 10, and <5 before 5–9."""
    for scale in _SCALES if len(levels) < 20 else ():
        places = [folded(level).replace("_", " ") for level in levels]
        if set(places) <= set(scale):
            return [level for _, level in sorted(zip(map(scale.index, places), levels, strict=True))]

    def key(level: str) -> tuple[str, float, int, str]:
        found = re.search(r"(?:(?<![\w])-)?\d+(?:,\d{3})*(?:\.\d+)?", level)
        if not found:
            return level.casefold(), 0, 0, level
        before = level[: found.start()].casefold()
        side = (
            -1
            if re.search("<|≤|under|less|below|up to", before)
            else int(bool(re.search(">|≥|over|more", before)))
        )
        prefix = "" if side or not re.search(r"\w", before) else before
        return prefix, float(found[0].replace(",", "")), side, level

    return sorted(levels, key=key)


def permuted(column: Column, order: Ints) -> Column:
    """The column with its levels in the order of these codes."""
    codes = np.full(len(order) + 1, MISSING_CODE, np.int32)
    codes[order] = np.arange(len(order))
    levels = as_levels(arrow.Texts(arrow.take(arrow.from_texts(column.field.levels), order)))
    return replace(column, field=replace(column.field, levels=levels), values=codes[ints(column.values)])


def reordered(column: Column, kind: Kind, order: Sequence[str]) -> Column:
    """The column with its levels in this order, which may also name levels that no row has."""
    levels = column.field.levels
    place = {level: i for i, level in enumerate(order)}
    if len(place) < len(order):
        raise TreevizError(f"The order of “{column.name}” names a level twice.")
    if absent := [level for level in levels if level not in place]:
        unknown = [level for level in order if level not in levels]
        hint = f" It has no “{unknown[0]}”. {suggestion(unknown[0], absent)}" if unknown else ""
        left_out = listed([f"“{level}”" for level in absent])
        raise TreevizError(f"The order of “{column.name}” leaves out {left_out}.{hint}")
    codes = ints([*(place[level] for level in levels), MISSING_CODE])
    field = replace(column.field, kind=kind, levels=as_levels(order))
    return replace(column, field=field, values=codes[ints(column.values)])
