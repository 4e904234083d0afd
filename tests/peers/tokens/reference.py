"""Hugging Face tokenizers as the reference, with its slow results kept in the cache folder."""
import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import batched
from pathlib import Path

import tokenizers

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "feedmill"


@lru_cache(maxsize=1)
def load(path: Path) -> tokenizers.Tokenizer:
    tokenizer = tokenizers.Tokenizer.from_file(str(path))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


@lru_cache(maxsize=1)
def load_without_specials(path: Path) -> tokenizers.Tokenizer:
    """The reference's Unigram and WordLevel find special tokens in a text even when told not to."""
    saved = json.loads(path.read_text(encoding="utf-8"))
    model = saved["model"]
    if not isinstance(model["vocab"], list) and model.get("type") != "WordLevel":
        return load(path)
    special = [token for token in saved["added_tokens"] if token["special"]]
    hidden = {token["content"]: f"\U0010fffe{token['id']}\U0010fffe" for token in special}
    if isinstance(model["vocab"], list):
        model["vocab"] = [[hidden.get(text, text), score] for text, score in model["vocab"]]
    else:
        model["vocab"] = {hidden.get(text, text): id for text, id in model["vocab"].items()}
        model["unk_token"] = hidden[model["unk_token"]]
    tokenizer = tokenizers.Tokenizer.from_str(json.dumps(saved))
    # The added tokens must keep their ids, so only the model is taken.
    whole = tokenizers.Tokenizer.from_file(str(path))
    whole.model = tokenizer.model
    return whole


def encode(path: Path, texts: Sequence[str], special: str, bare: bool = False) -> list[list[int]]:
    """The ids that deepmap promises: the reference's, but for the two rules on special tokens."""
    tokenizer = load(path) if special == "token" else load_without_specials(path)
    tokenizer.encode_special_tokens = special == "text"
    specials = {id for id, token in tokenizer.get_added_tokens_decoder().items() if token.special}
    lists = []
    for found in tokenizer.encode_batch_fast(texts, add_special_tokens=not bare):
        ids, added = found.ids, found.special_tokens_mask
        start = added.index(0) if 0 in added else 0
        if special == "token" and start > 0 and ids[start] in specials.intersection(ids[:start]):
            del ids[start]
        lists.append(ids)
    return lists


def spell(ids: Iterable[int]) -> str:
    return "[" + ",".join(map(str, ids)) + "]"


def digest(line: str) -> str:
    return hashlib.sha256(line.encode()).hexdigest()[:16]


def digests(path: Path, records: Path) -> list[str]:
    """A digest of the ids of each record's text."""
    key = hashlib.sha256(tokenizers.__version__.encode())
    key.update(path.read_bytes())
    key.update(records.read_bytes())
    kept = CACHE / "token-digests" / key.hexdigest()[:32]
    if not kept.exists():
        tokenizer = load(path)
        tokenizer.encode_special_tokens = False
        with records.open(encoding="utf-8", newline="\n") as lines:
            found = [
                digest(spell(encoding.ids))
                for batch in batched(lines, 200)
                for encoding in tokenizer.encode_batch_fast([json.loads(b)["text"] for b in batch])
            ]
        kept.parent.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(f".{os.getpid()}")
        partial.write_text("\n".join(found))
        partial.replace(kept)
    return kept.read_text().split()
