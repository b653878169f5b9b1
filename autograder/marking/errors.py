"""Put the usual exceptions into plain words, at the student's own line."""

import ast
import builtins
import keyword
import re
import sys
import unicodedata
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from autograder.result import Location
from autograder.sandbox.call import STOPS, Error, Frame
from autograder.sandbox.instruments import common_numpy_names
from autograder.submission.blocks import UNPARSABLE, Block, parse
from autograder.submission.syntax import without_comments
from autograder.wording import Phrase, phrase

# The first pattern that is found chooses the explanation. It is looked for in "Type: text", and
# in the student's line, which follows after a line break.
EXPLANATIONS = {
    r"^InputCalled": "input",
    r"^SystemExit": "exit",
    r"^NotImplementedError": "stub-left",
    r"^timeout: endless": "endless",
    r"^SyntaxError: f-string": "f-string",
    r"^SyntaxError: invalid (decimal|imaginary) literal": "number-then-name",
    r"^SyntaxError: .*(indent|outside function|tabs and spaces)": "indentation",
    r"^SyntaxError: .*(never closed|unmatched|does not match)": "unbalanced",
    r"^SyntaxError: (unterminated string|invalid syntax.*\n[^'\"]*(\w\w|[A-Z)])')": "quote",
    r"^SyntaxError: cannot assign to": "not-a-name",
    r"^SyntaxError: invalid syntax\n.*:=": "walrus",
    r"^SyntaxError: invalid syntax\n.*\d ?%\s*([:)]|$|and|or)": "percent",
    r"^SyntaxError: invalid syntax\n": "syntax",
    r"np\.\S+ is not available|\bmT\b": "numpy-name",
    r"bitwise_xor|for \^": "caret",
    r"solve1?: ": "solve",
    r"not aligned|mismatch in its core dimension|not have enough dimensions": "not-aligned",
    r"broadcast together with shapes \((?:\d+,)?(\d+),?\) \(\1,.*\n.*[^*]\*[^*]": "star",
    r"could not (be )?broadcast|non-broadcastable": "broadcast",
    r"^UnboundLocalError": "unbound",
    r"list assignment index": "empty-list",
    r"only integers|indices must be": "whole-number",
    r"cannot be interpreted as an integer": "count",
    r"^IndexError": "index",
    r"inhomogeneous": "ragged",
    r"with a sequence": "array-for-entry",
    r"converted to one number": "array-for-number",
    r"truth value of an array": "truth",
    r"function_or_method|'(method|function)'": "not-called",
    r"'NoneType'": "none",
    r"(operand type.*|AttributeError: )'tuple'|concatenate tuple": "tuple",
    r"can't multiply sequence|can only concatenate|(operand type.*|AttributeError: )'list'": "list",
    r"(positional argument|number of arguments).*\n.": "arguments",
    r"positional argument": "def-line",
    r"not callable": "not-callable",
    r"not subscriptable": "not-subscriptable",
    r"(to unpack|cannot unpack).*\n.*\bfor \(?\w+, ?\w+": "unpack-loop",
    r"not iterable": "not-iterable",
    r"to unpack|cannot unpack": "unpack",
    r"data type": "data-type",
    r"Cannot cast ufunc": "integer-array",
    r"empty sequence|iterable argument is empty|zero-size array": "empty",
    r"^(ModuleNotFound|Import)Error": "import",
    r"^(Permission|FileNotFound)Error": "file",
    r"^RecursionError": "recursion",
    r"^ZeroDivisionError": "zero",
    r"Singular matrix": "singular",
    r"^LinAlgError": "square",
}
# What MATLAB, R, C or Java write, and Python's way.
OTHER_LANGUAGES = {
    **{r"\(:.*?\)|\([^(]*:\)": "[ ]", r"\.\^": "**", r"(?<!\d)\.\*": "*", r"(?<!\d)\./": "/"},
    **{r"%\*%": "@", "<- ": "=", r"\+\+(?!.*\))": "+= 1", "&&": "and", r"\|\|": "or", "~=": "!="},
    **{r"else ?if": "elif", r"for \(.*;.*\)|for \w+ ?=.*": "for i in range(...):", "^//": "#"},
}
UNSPOKEN = {"InputCalled", "SystemExit", *STOPS}
# Chinese keyboards and pasted formulas bring these, and Unicode gives them no ASCII twin.
ASCII_TWINS = {
    **dict(zip("。、“”‘’【】《》−–—×·∗÷", ".,\"\"''[]<>---***/", strict=True)),
    **{"²": "**2", "ᵀ": ".T", "≤": "<=", "≥": ">=", "≠": "!=", "\u200b": ""},
}


def as_ascii(character: str) -> str:
    """What was probably meant by a character that Python cannot read."""
    meant = ASCII_TWINS.get(character, unicodedata.normalize("NFKC", character))
    return meant if meant.isascii() else character


def explain_error(
    error: Error, blocks: Mapping[str, Block], passing: Collection[str]
) -> tuple[list[Phrase], Location | None]:
    """`blocks` are by a frame's file. In an exercise that is `passing`, the call is at fault."""
    frames = [(frame, blocks[frame.file]) for frame in error.frames if frame.file in blocks]
    own = [(frame, block) for frame, block in frames if block.binds.isdisjoint(passing)]
    if not own:
        return _in_words(error), None
    loops = [(frame, block, line) for frame, block in own if (line := _loop_around(frame, block))]
    if error.type == "timeout" and loops:
        return _in_words(error), loops[-1][1].location(loops[-1][2])
    frame, block = own[-1]
    location = block.location(frame.line)
    details = _in_words(error, block.text, location.text.partition("#")[0])
    if inside := sorted(frames[-1][1].binds.intersection(passing)):
        # What went wrong in there is no more than a symptom.
        details[1:] = [phrase("error.inside", name=inside[0])]
    if frame.variables and not re.match("NameError|Unbound|NotImpl|Zero|library", error.type):
        details.append(phrase("error.variables", variables=frame.variables))
    return details, location


def _loop_around(frame: Frame, block: Block) -> int:
    try:
        loops = [
            node for node in ast.walk(parse(block.text)) if isinstance(node, ast.While | ast.For)
        ]
    except UNPARSABLE:
        return 0
    around = [loop for loop in loops if loop.lineno <= frame.line <= (loop.end_lineno or 0)]
    return max(((isinstance(loop, ast.While), loop.lineno) for loop in around), default=(0, 0))[1]


def _in_words(error: Error, code: str = "", line: str = "") -> list[Phrase]:
    if error.type == "library":
        return [phrase("error.library", name=error.text)]
    # Python counts these lines from the start of the function, not of the file.
    text = re.sub(r" \(detected at line \d+\)| on line \d+$", "", error.text)
    said = f"{error.type}: {text}".removesuffix(": ")
    quoted = [] if error.type in UNSPOKEN else [phrase("detail.python-says", error=said)]
    if found := re.search(r"invalid .*character.*U\+([0-9A-F]{4})\b", text):
        typed = chr(int(found[1], 16))
        if (meant := as_ascii(typed)) != typed:
            is_wide = unicodedata.east_asian_width(typed) in "WF"
            entry = "error.full-width" if is_wide else "error.pasted"
            return [phrase(entry, typed=typed, meant=meant), *quoted]
    if found := re.match(r"NameError: name '(\w+)'", said):
        return [*quoted, _undefined(found[1], code)]
    if (found := re.match(r"(np\.\S+) is not available", text)) and (
        like := _numpy_name_like(found[1], 0.75)
    ):
        return [phrase("error.misspelt", name=found[1], like=like)]
    if re.search("not callable|^Unbound", said) and (name := _hidden(said, code, line)):
        return [*quoted, phrase("error.hidden", name=name)]
    for pattern, meant in OTHER_LANGUAGES.items() if error.type == "SyntaxError" else ():
        if found := re.search(pattern, line):
            return [*quoted, phrase("error.other-language", typed=found[0].strip(), meant=meant)]
    fitting = (id for pattern, id in EXPLANATIONS.items() if re.search(pattern, f"{said}\n{line}"))
    entry = next(fitting, "")
    return quoted + ([phrase(f"error.{entry}")] if entry else [])


def _hidden(said: str, code: str, line: str) -> str:
    """A function that the line calls, and whose name the code gives to a variable."""
    called = re.findall(r"(?<![\w.])(\w+)\(", line)
    functions = (name for name in called if hasattr(builtins, name) or f"variable '{name}'" in said)
    return next((name for name in functions if re.search(rf"(?m)^\s*{name} *=[^=]", code)), "")


def _undefined(name: str, code: str) -> Phrase:
    """A homework may have words for one name, such as a symbol of its formulas."""
    if name in sys.stdlib_module_names:
        return phrase("error.not-imported", name=name)
    if keyword.iskeyword(name.capitalize()):
        return phrase("error.misspelt", name=name, like=name.capitalize())
    words = {w.lower(): w for w in re.findall(r"(?<![\w.])[^\W\d]\w*", without_comments(code))}
    like = get_close_matches(name.lower(), [w for w in words if words[w] != name], 1, 0.8)
    if len(name) > 2 and like:
        return phrase("error.misspelt", name=name, like=words[like[0]])
    if f"{name}(" in code and (in_numpy := _numpy_name_like(name, 1)):
        return phrase("error.misspelt", name=name, like=in_numpy)
    return phrase(f"undefined.{name}", name=name)


def _numpy_name_like(name: str, likeness: float) -> str:
    wanted, names = name.rpartition(".")[2], common_numpy_names()
    exact = [each for each in (wanted, f"linalg.{wanted}") if each in names]
    near = get_close_matches(wanted, [each for each in names if "." not in each], 1, likeness)
    like = (
        exact or near or get_close_matches(name.removeprefix("np."), names, 1, max(likeness, 0.85))
    )
    return f"np.{like[0]}" if like else ""
