"""A text on one line. The command line loads this to print a result, so it imports nothing."""


def shortened(text: str, limit: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"
