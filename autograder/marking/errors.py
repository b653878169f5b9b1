"""Put the usual exceptions into plain words."""

import re
import unicodedata

from autograder.sandbox.call import Error
from autograder.wording import Phrase, phrase

# The first pattern found in "Type: text" chooses the explanation.
EXPLANATIONS = {
    r"^InputCalled": "input",
    r"^SystemExit": "exit",
    r"^NotImplementedError": "stub-left",
    r"bitwise_xor|for \^": "caret",
    r"not aligned|mismatch in its core dimension": "not-aligned",
    r"could not (be )?broadcast|non-broadcastable": "broadcast",
    r"^UnboundLocalError": "unbound",
    r"^NameError": "undefined",
    r"^IndexError": "index",
    r"with a sequence|converted to Python scalars": "array-for-number",
    r"can't multiply sequence|can only concatenate|operand type.*'(list|tuple)'": "list",
    r"'NoneType'": "none",
    r"positional argument": "arguments",
    r"not callable": "not-callable",
    r"values to unpack": "unpack",
    r"^(ModuleNotFound|Import)Error": "import",
    r"^(Permission|FileNotFound)Error": "file",
    r"^RecursionError": "recursion",
    r"^ZeroDivisionError": "zero",
    r"Singular matrix": "singular",
}
UNSPOKEN = {"InputCalled", "SystemExit", "timeout", "out-of-memory", "crash"}
# Chinese keyboards type these too, and Unicode gives them no ASCII twin.
ASCII_TWINS = str.maketrans("。、“”‘’【】《》", ".,\"\"''[]<>")


def explain_error(error: Error) -> list[Phrase]:
    # Python counts these lines from the start of the function, not of the file.
    text = re.sub(r" \(detected at line \d+\)| on line \d+$", "", error.text)
    said = f"{error.type}: {text}".removesuffix(": ")
    details = [] if error.type in UNSPOKEN else [phrase("detail.python-says", error=said)]
    if found := re.search(r"invalid .*character.*U\+([0-9A-F]{4})\b", error.text):
        typed = chr(int(found[1], 16))
        meant = unicodedata.normalize("NFKC", typed.translate(ASCII_TWINS))
        if meant.isascii() and typed >= "\u2018":
            return [phrase("error.full-width", typed=typed, meant=meant), *details]
    if error.type == "SyntaxError":
        return details
    entry = next((id for pattern, id in EXPLANATIONS.items() if re.search(pattern, said)), None)
    return details + ([phrase(f"error.{entry}")] if entry else [])
