"""What the parts of accuracy.py share."""

ADULT = 18


def show(title, table):
    """Print a table as Markdown."""
    rows = [[title, *table.columns], ["---"] * (1 + table.shape[1]), *table.itertuples()]
    print(*("| " + " | ".join(map(str, row)) + " |" for row in rows), "", sep="\n", flush=True)
