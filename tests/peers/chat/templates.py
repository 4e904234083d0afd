"""templates.py FOLDER...: every .jinja file in the folders against transformers. V=1 lists refusals.

Each template gets a tokeniser with an id for each byte and for each tag in the template. The text
must be transformers', or be refused for leaving out data that transformers' text lacks too. Each
turn's labels must hold what the assistant says and nothing that others say. Where a template has
generation markers, they must agree, but for the prompt, white space and stop tokens.
"""
import json
import os
import re
import sys
import tempfile
from collections import Counter
from datetime import date
from pathlib import Path

from chats import CHATS, Refused, deepmap, reference, label_ranges
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

TAG = re.compile(r"<[^\s<>'\"]+>|\[[/|A-Za-z_]*[A-Z|]{2}\]")
STOPS = """</s> <|im_end|> <|eot_id|> <|eom_id|> <|eot|> <|eom|> <end_of_turn> <turn|> <|tool_response> <|end|>
    <|return|> <|call|> <|END_OF_TURN_TOKEN|> <｜end▁of▁sentence｜> [|endofturn|] <end_of_utterance>""".split()


def make_model(folder, template):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    inner = Tokenizer(models.BPE({byte: id for id, byte in enumerate(alphabet)}, []))
    inner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    inner.decoder = decoders.ByteLevel()
    inner.add_tokens(sorted({*TAG.findall(template), *STOPS} - {"<think>", "</think>"}))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=inner, bos_token="<s>", eos_token="</s>",
                                        chat_template=template)
    tokenizer.save_pretrained(folder)
    return tokenizer


def sayings(message):
    texts = [message["content"], message.get("thinking", "")]
    for call in message.get("tool_calls", []):
        texts += [call["function"]["name"], call["function"]["arguments"]["city"]]
    return [word for text in texts for word in re.findall(r"\w{2,}", re.sub("</?think>", "", text))]


def has_all(text, messages):
    needed = Counter(word for message in messages for word in sayings(message))
    return all(text.count(word) >= count for word, count in needed.items())


def check_labels(tokenizer, chat, row):
    ids = row["input_ids"]
    answers = [message for message in chat["messages"] if message["role"] == "assistant"]
    ours = [tokenizer.decode(ids[start:end]) for start, end in label_ranges(row)]
    assert len(ours) == len(answers), ours
    own = {word for message in answers for word in sayings(message)}
    others = {word for message in chat["messages"] for word in sayings(message)} - own
    for text, message in zip(ours, answers):
        assert has_all(text, [message]) and text.endswith(tuple(STOPS)), text
        assert not others & set(re.findall(r"\w+", text)), text
    if not re.search(r"\{%-?\s*generation", tokenizer.chat_template):
        return 0
    mask = reference(tokenizer, chat, tokenize=True, return_dict=True, return_assistant_tokens_mask=True)
    prompts = [reference(tokenizer, chat, i, add_generation_prompt=True)[-80:]
               for i, message in enumerate(chat["messages"]) if message["role"] == "assistant"]
    for id, label, flag in zip(ids, row["labels"], mask["assistant_masks"]):
        # transformers marks only the first byte of the last character.
        text = tokenizer.decode([id]).strip().strip("\ufffd")
        if flag and label == -100:
            assert text in STOPS or any(text in prompt for prompt in prompts), (text, ours)
        elif label != -100 and not flag:
            assert text in ("", *STOPS), (text, ours)
    return 1


def check_forgery(tokenizer, command, chat, row):
    """A special token in every text, name and key of the data must add no such id."""
    words = "city|weather|brief|colour|Green|warm|Add|degrees|Unit|Hours|call12345"
    forged = json.loads(re.sub(words, r"\g<0><s>", json.dumps(chat)))
    ids = deepmap(command, [forged])[0]["input_ids"]
    assert ids.count(tokenizer.bos_token_id) == row["input_ids"].count(tokenizer.bos_token_id), tokenizer.decode(ids)


def compare(tokenizer, folder, name, tally):
    chat = CHATS[name]
    try:
        expected = reference(tokenizer, chat)
    except Exception:
        tally["chats that transformers does not render"] += 1
        return
    command = ["chat", folder, "--date", date.today()]
    try:
        text = deepmap([*command, "--text", "--turns", "last"], [chat])[0]["text"]
    except Refused as refusal:
        assert re.search("leaves out|drops text|no place for reasoning", str(refusal)) and not has_all(expected, chat["messages"]), refusal
        tally["chats refused for data that is left out"] += 1
        raise
    if text != expected:
        # The one difference that is meant: a form of the data that this template needs.
        plain = [{**message, "thinking": ""} for message in chat["messages"]]
        assert not has_all(expected, plain) and has_all(text, plain), (text, expected)
        tally["texts with data that transformers leaves out"] += 1
        return
    tally["texts the same"] += 1
    command += [f"--stop={stop}" for stop in STOPS]
    try:
        row = deepmap(command, [chat])[0]
    except Refused:
        tally["labels refused"] += 1
        raise
    assert row["input_ids"] == reference(tokenizer, chat, tokenize=True, return_dict=False)
    tally["labels that agree with markers too"] += check_labels(tokenizer, chat, row)
    tally["labels right"] += 1
    if name in ("system", "result", "think"):
        check_forgery(tokenizer, command, chat, row)
        tally["forged tokens that stay text"] += 1


def main():
    tally = Counter()
    for path in sorted(path for folder in sys.argv[1:] for path in Path(folder).glob("*.jinja")):
        tally["templates"] += 1
        with tempfile.TemporaryDirectory() as folder:
            tokenizer = make_model(folder, path.read_text())
            for name in CHATS:
                try:
                    compare(tokenizer, folder, name, tally)
                except Refused as refusal:
                    if os.environ.get("V"):
                        print(f"{path}, {name}: {refusal}")
                except (AssertionError, ValueError) as fault:
                    tally["WRONG"] += 1
                    print(f"WRONG: {path}, {name}: {fault!r}")
    for what, count in sorted(tally.items()):
        print(f"{count:6} {what}")
    sys.exit(tally["WRONG"] > 0 or tally["texts the same"] == 0)


main()
