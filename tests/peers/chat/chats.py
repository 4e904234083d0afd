"""The chats that are compared, and the way to run deepmap on them."""
import json
import subprocess


def user(text):
    return {"role": "user", "content": text}


def assistant(text, **more):
    return {"role": "assistant", "content": text, **more}


def call(name, **arguments):
    return {"id": "call12345", "type": "function", "function": {"name": name, "arguments": arguments}}


def result(text):
    return {"role": "tool", "name": "weather", "tool_call_id": "call12345", "content": text}


SYSTEM = {"role": "system", "content": "Be brief."}
TOOLS = [{"type": "function", "function": {
    "name": "weather", "description": "Today's weather, in °C",
    "parameters": {"type": "object", "required": ["city"], "properties": {
        "city": {"type": "string", "description": 'A "city"'},
        "unit": {"type": "string", "description": "Unit", "enum": ["C", "F"], "default": "C"},
        "hours": {"type": "array", "description": "Hours", "items": {"type": "number"}}}}}}]
ASK = [user("Is Köln warm?"), assistant("", tool_calls=[call("weather", city="Köln", hours=[9, 9.5])])]

CHATS = {
    "plain": {"messages": [user("Hi"), assistant("Yes")]},
    "system": {"messages": [SYSTEM, user("Name a colour."), assistant("Green.")]},
    "spaces": {"messages": [user(" 你好 <b>\\\r\n{{ x }}\n\n"), assistant("\n <p>Ça va 😀\u3000\n")]},
    "turns": {"messages": [SYSTEM, user("Yes"), assistant("Yes"), user("And now?"),
                           assistant("<table> now"), user("Bye"), assistant("Bye")]},
    "long": {"messages": [message for i in range(20)
                          for message in (user(f"Say {i}."), assistant(f"Said {i}."))]},
    "unused tools": {"messages": [user("Hello"), assistant("Good day")], "tools": TOOLS},
    "call": {"messages": ASK, "tools": TOOLS},
    "result": {"messages": [*ASK, result('{"degrees": 21}'), assistant("Quite warm.")], "tools": TOOLS},
    "two calls": {"tools": TOOLS, "messages": [
        user("Compare."), assistant("", tool_calls=[call("weather", city="Rom"), call("weather", city="Ulm")]),
        result("thirty"), result("twenty"), assistant("Rom wins."), user("Thanks"), assistant("Welcome")]},
    "think": {"messages": [user("2+2?"), assistant("<think>\nAdd them.\n</think>\n\nFour")]},
    "reasoning": {"messages": [
        user("2+2?"), assistant("Four", reasoning_content="Add them.", thinking="Add them."),
        user("3+3?"), assistant("Six", reasoning_content="Again.", thinking="Again.")]},
    "no thinking": {"messages": [user("Hi"), assistant("Hello"), user("More"), assistant("Sure")],
                    "chat_template_kwargs": {"enable_thinking": False}},
}


class Refused(Exception):
    pass


def deepmap(arguments, records):
    text = "".join(json.dumps(record) + "\n" for record in records)
    done = subprocess.run(["deepmap", *map(str, arguments)], input=text.encode(), capture_output=True)
    if done.returncode == 1:
        raise Refused(done.stderr.decode().strip())
    done.check_returncode()
    return [json.loads(line) for line in done.stdout.splitlines()]


def reference(tokenizer, chat, count=None, tokenize=False, **options):
    """Some templates fail on a call with no content, and deepmap gives those an empty one too."""
    messages = [{**message, "content": message.get("content", "")} for message in chat["messages"][:count]]
    return tokenizer.apply_chat_template(messages, tools=chat.get("tools") or None, tokenize=tokenize,
                                         **chat.get("chat_template_kwargs", {}), **options)


def label_ranges(row):
    """Where each run of labels starts and ends."""
    flags = [False, *(label != -100 for label in row["labels"]), False]
    edges = [i for i in range(len(flags) - 1) if flags[i] != flags[i + 1]]
    assert all(label in (-100, id) for label, id in zip(row["labels"], row["input_ids"], strict=True))
    return list(zip(edges[::2], edges[1::2]))
