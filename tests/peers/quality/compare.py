"""compare.py SOURCE FILE...: deepmap's measures and decisions against datatrove's.

SOURCE is the src folder of a checkout of datatrove, and each FILE is JSON Lines with a "text".
It checks that
- tests/tools/quality_model.py, given spaCy's tokens, decides every text as datatrove does;
- deepmap's measures that need no words equal that model's;
- deepmap ends sentences with datatrove's characters, and counts words by its punctuation.
Then it prints how often deepmap, with its own tokens, decides as datatrove does.
"""
import json
import subprocess
import sys
import unicodedata
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
sys.path[:0] = [sys.argv[1], str(ROOT / "tests/tools")]

from datatrove.data import Document
from datatrove.pipeline import filters
from datatrove.utils.text import PUNCTUATION_SET, TERMINAL_PUNCTUATION, split_into_words
from quality_model import measures_of

LEAST_AGREEMENT = 0.9
FILTERS = {"gopher": [filters.GopherQualityFilter(), filters.GopherRepetitionFilter()],
           "fineweb": [filters.FineWebQualityFilter()]}
RULES = {name: json.loads((ROOT / f"lib/quality/{name}.json").read_text())["properties"]
         for name in FILTERS}
WORDLESS = [name for rules in RULES.values() for name in rules
            if "paragraph" in name or "line" in name and name != "newline_ratio"]


def measure(texts):
    records = "".join(json.dumps({"text": text}) + "\n" for text in texts)
    done = subprocess.run(["deepmap", "measure", "--at", "text"], input=records.encode(),
                          stdout=subprocess.PIPE, check=True)
    return [json.loads(line)["measures"] for line in done.stdout.split(b"\n")[:-1]]


def passes(measures, name):
    return all(rule.get("minimum", 0) <= measures[key] <= rule.get("maximum", float("inf"))
               for key, rule in RULES[name].items())


def check_characters():
    characters = [c for c in map(chr, range(0x20000))
                  if not c.isspace() and unicodedata.category(c) not in ("Cn", "Cs")]
    for character, ours in zip(characters, measure(characters), strict=True):
        assert ours["punctuated_lines"] == (character in TERMINAL_PUNCTUATION), ascii(character)
        assert ours["words"] == (character not in PUNCTUATION_SET), ascii(character)
        assert ours["alpha_words"] == character.isalpha(), ascii(character)


def compare(path):
    with open(path, "rb") as file:
        texts = [text for line in file if (text := json.loads(line)["text"]).strip()]
    agreed, kept = dict.fromkeys(FILTERS, 0), dict.fromkeys(FILTERS, 0)
    for number, (text, ours) in enumerate(zip(texts, measure(texts), strict=True)):
        model = measures_of(text, split_into_words(text), TERMINAL_PUNCTUATION, PUNCTUATION_SET)
        assert all(ours[key] == model[key] for key in WORDLESS), (path, number)
        for name, steps in FILTERS.items():
            theirs = all(step.filter(Document(text, "id")) is True for step in steps)
            assert passes(model, name) == theirs, (path, number, name)
            agreed[name] += passes(ours, name) == theirs
            kept[name] += theirs
    for name, count in agreed.items():
        print(f"{path}: {name}: {count} of {len(texts)} agree ({count / len(texts):.1%}); "
              f"datatrove keeps {kept[name]}")
    return min(agreed.values()) >= LEAST_AGREEMENT * len(texts)


check_characters()
sys.exit(not all([compare(path) for path in sys.argv[2:]]))
