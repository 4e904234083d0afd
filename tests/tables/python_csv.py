"""python_csv.py [TABLES]: tables that Python's csv module writes must be read back equal.

No option says how they were written. An error is right only where a second separator also gives
rows of one width.
"""
import csv
import io
import itertools
import json
import random
import subprocess
import sys

SEPARATORS = ",;\t|"
PIECES = list(SEPARATORS) + ['"', '""', "\n", "\r\n", "\n\t", " ", "\\", "#", "é", "7", "word", "x"]
SAMPLED_ROWS = 100
LONGEST_CELL = 50_000


def make_cell(rng, pieces, may_be_long):
    if may_be_long and rng.random() < 0.05:
        line = "".join(rng.choices(pieces, k=20))
        return (line * LONGEST_CELL)[: rng.randint(1, LONGEST_CELL)]
    return "".join(rng.choices(pieces, k=rng.choice([0, 1, 3, 10, 40])))


def make_table(rng):
    # A few kinds of piece give the regular cells that look like another table.
    pieces = rng.sample(PIECES, rng.choice([2, 3, 5, len(PIECES)]))
    width = rng.randint(2, 5)
    is_odd = rng.random() < 0.3
    header = [f"c{i}" + (make_cell(rng, pieces, False) if is_odd else "") for i in range(width)]
    may_be_long = rng.random() < 0.15
    count = rng.choice([1, 2, 3, rng.randint(4, 200)])
    return [header] + [[make_cell(rng, pieces, may_be_long) for _ in header] for _ in range(count)]


def is_filled(row):
    return any(cell.strip(" \t\r\n") for cell in row)


def is_consistent(text, separator):
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        widths = {len(row) for row in itertools.islice(filter(is_filled, rows), SAMPLED_ROWS)}
    except csv.Error:
        return False
    return len(widths) == 1 and widths != {1}


def check(seed):
    """Whether the table was read; it is an error if it was misread, or refused without cause."""
    rng = random.Random(seed)
    table = make_table(rng)
    separator = SEPARATORS[seed % len(SEPARATORS)]
    out = io.StringIO(newline="")
    quoting = rng.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL])
    line_end = rng.choice(["\r\n", "\n"])
    # With LF line ends, Python does not quote a cell for a CR alone, which a cut CRLF would leave.
    table = [[cell.rstrip("\r") for cell in row] for row in table]
    csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=line_end).writerows(table)
    text = out.getvalue()
    run = subprocess.run(["deepmap", "cat", "-f", "csv"], input=text.encode(), capture_output=True)
    if run.returncode != 0:
        rivals = [other for other in SEPARATORS if other != separator and is_consistent(text, other)]
        assert run.returncode == 1 and rivals and b"-d" in run.stderr, (seed, run.stderr, text[:300])
        return False
    expected = [dict(zip(table[0], row)) for row in table[1:] if is_filled(row)]
    assert [json.loads(line) for line in run.stdout.splitlines()] == expected, (seed, text[:300])
    return True


def check_tsv(seed):
    """The same as TSV, where a refusal must name --quoted, and that must then read it."""
    table = make_table(random.Random(seed))
    table = [[cell.replace("\r", "") for cell in row] for row in table]
    out = io.StringIO(newline="")
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(table)
    command, text = ["deepmap", "cat", "-f", "tsv"], out.getvalue().encode()
    run = first = subprocess.run(command, input=text, capture_output=True)
    if first.returncode != 0:
        assert b"--quoted" in first.stderr, (seed, first.stderr, text[:300])
        run = subprocess.run([*command, "--quoted"], input=text, capture_output=True)
    expected = [dict(zip(table[0], row)) for row in table[1:] if is_filled(row)]
    assert [json.loads(line) for line in run.stdout.splitlines()] == expected, (seed, text[:300])
    return first.returncode == 0


csv.field_size_limit(sys.maxsize)
tables = int(sys.argv[1]) if len(sys.argv) > 1 else 300
read = sum(map(check, range(tables)))
assert read > tables * 0.9, f"only {read} of {tables} tables were read"
assert sum(map(check_tsv, range(tables))) > tables * 0.9, "too much TSV needs --quoted"
print(f"{read} of {tables} tables were read, and the others are ambiguous")
