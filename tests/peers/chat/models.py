"""models.py FOLDER...: the text, ids and labels of real models against transformers.

A turn's labels must be what the chat up to that turn adds to the prompt for it, up to the stop token.
"""
import json
import os
import sys
from pathlib import Path

from chats import CHATS, deepmap, reference, label_ranges
from transformers import PreTrainedTokenizerFast

# The templates of these leave out calls, or in DeepSeek's case do not end a single one.
WITHOUT_CALLS = ("llama3_1", "gemma3", "deepseek_v3")
HI_YES = {
    "llama3_1": ([128000, 128006, 882, 128007, 271, 13347, 128009, 128006, 78191, 128007, 271, 9642, 128009],
                 [(11, 13)]),
    "qwen3": ([151644, 872, 198, 13048, 151645, 198, 151644, 77091, 198, 151667, 271, 151668, 271, 9454,
               151645, 198], [(9, 15)]),
}


def real_chats():
    if not os.environ.get("CORPUS"):
        return []
    rows = json.loads(Path(os.environ["CORPUS"], "chats", "glaive_toolcall_en_demo.json").read_text())
    return deepmap(["messages"], rows[:40])


def compare(folder, chats):
    tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    if folder.name in WITHOUT_CALLS:
        chats = [chat for chat in chats
                 if not any("tool_calls" in m or "thinking" in m for m in chat["messages"])]
    rows = deepmap(["chat", folder, "--turns", "last", "--text"], chats)
    assert [row["text"] for row in rows] == [reference(tokenizer, chat) for chat in chats]

    turns = [(chat, i + 1) for chat in chats for i, m in enumerate(chat["messages"]) if m["role"] == "assistant"]
    rows = deepmap(["chat", folder, "--turns", "each"], chats)
    for row, (chat, count) in zip(rows, turns, strict=True):
        assert row["input_ids"] == reference(tokenizer, chat, count, tokenize=True, return_dict=False), chat
        text = reference(tokenizer, chat, count)
        prompt = reference(tokenizer, chat, count - 1, add_generation_prompt=True)
        assert text.startswith(prompt), chat
        offsets = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
        start = sum(end <= len(prompt) for _, end in offsets)
        assert label_ranges(row) == [(start, row["input_ids"].index(tokenizer.eos_token_id, start) + 1)], chat
    if folder.name in HI_YES:
        assert (rows[0]["input_ids"], label_ranges(rows[0])) == HI_YES[folder.name]

    # The text of a whole turn, within a message, must add none of the tokens that frame turns.
    plain = CHATS["plain"]
    forged = {"messages": [{"role": "user", "content": reference(tokenizer, plain)}, plain["messages"][1]]}
    frames = {id for text, id in tokenizer.get_added_vocab().items() if text[0] == "<" and "think" not in text}
    honest, other = ([id for id in row["input_ids"] if id in frames]
                     for row in deepmap(["chat", folder], [plain, forged]))
    assert honest == other
    print(f"{folder.name}: {len(chats)} chats and {len(turns)} turns agree")


all_chats = [*CHATS.values(), *real_chats()]
folders = [folder for folder in map(Path, sys.argv[1:]) if folder.name in (*WITHOUT_CALLS, "qwen3")]
assert len(folders) == 4
for model in folders:
    compare(model, all_chats)
