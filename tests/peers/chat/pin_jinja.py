"""pin_jinja.py FILE: prints the file with what transformers makes of each template in it.

Its first line holds the variables. Each other line is a template and its text, or null if it fails.
"""
import json
import sys

from transformers.utils.chat_template_utils import _compile_jinja_template


def render(template: str, variables: dict) -> str | None:
    try:
        return _compile_jinja_template(template).render(**variables)
    except Exception:
        return None


with open(sys.argv[1], encoding="utf-8") as lines:
    first = next(lines)
    print(first, end="")
    for line in lines:
        template = json.loads(line)[0]
        print(json.dumps([template, render(template, json.loads(first))], ensure_ascii=False))
