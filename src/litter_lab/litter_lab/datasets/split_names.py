"""The names of a data set's parts, as tools spell them and people misspell them."""

import difflib
import re
import unicodedata

SPLITS = ("train", "val", "test")
SPELLINGS = {"training": "train", "valid": "val", "validation": "val", "testing": "test"}


def plain_split(name: str) -> str:
    """`Valid` is `val`, and so is COCO's `val2017`."""
    word = re.sub(r"(?<=[a-z])20\d\d$", "", unicodedata.normalize("NFKC", name).strip(" .").lower())
    return SPELLINGS.get(word, word)


def names_split(stem: str, split: str) -> bool:
    """Whether a file such as `instances_dive_2` or `instances_val_trashcan` is of that split."""
    whole, part = ("_".join(map(plain_split, re.split(r"[_.-]", one))) for one in (stem, split))
    return f"_{part}_" in f"_{whole}_"


def meant_split(name: str) -> str | None:
    """The usual split that `name` misspells. `test_2` and `trainval` are names of their own."""
    if name in (*SPLITS, "trainval", "eval") or not name.isalpha():
        return None
    close = difflib.get_close_matches(name, [*SPLITS, *SPELLINGS], n=1, cutoff=0.65)
    return plain_split(close[0]) if close else None
