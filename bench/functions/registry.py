"""The calls to time: one for each signature that the engine lists, unless `calls/` has others for the function."""

import re
from pathlib import Path

from bench.functions.calls import SPECIAL_CALLS
from bench.functions.calls.call import Call
from bench.job import Settings
from bench.scripts import run_script, sql_command

USAGE = re.compile(r"Usage: (?P<name>[^(]+)\((?P<parameters>[^)]*)\)")

# The columns that a kind of parameter is given, in turn.
COLUMNS = {
    "boolean": ["flag", "flag2"],
    "int": ["small", "small2"],
    "integral": ["small", "small2"],
    "bigint": ["big", "big2"],
    "float": ["float(unit)", "float(amount)"],
    "double": ["unit", "amount"],
    "decimal": ["price", "price2"],
    "string": ["phrase", "word2", "word"],
    "binary": ["bytes"],
    "date": ["date1", "date2"],
    "timestamp": ["ts", "ts2"],
    "timestamp_ntz": ["ntz", "ntz2"],
    "year_month": ["make_ym_interval(small, small2)"],
    "day_time": ["(ts - ts2)"],
    "array": ["numbers", "numbers2"],
    "map": ["lookup"],
    "struct": ["record"],
    "lambda": ["x -> x > 9"],
}
# A signature with one of these is called once with each kind.
CLASSES = {"numeric": ["bigint", "double", "decimal"], "any": ["bigint", "decimal"], "T": ["bigint", "string"]}


def signatures(settings: Settings) -> dict[str, list[list[str]]]:
    """The required parameters of each signature, by the function's name."""
    command = sql_command(settings)
    names = run_script(command, Path(), ["SHOW FUNCTIONS"]).stdout.splitlines()
    described = run_script(command, Path(), [f"DESCRIBE FUNCTION `{name}`" for name in names]).stdout
    found: dict[str, list[list[str]]] = {name: [] for name in names}
    for usage in USAGE.finditer(described):
        parameters = usage["parameters"].replace("...", "").split(", ")
        found[usage["name"]].append([kind for kind in parameters if kind and not kind.startswith("[")])
    return found


def written(name: str, kinds: list[str]) -> str:
    arguments = [COLUMNS[kind][kinds[:at].count(kind) % len(COLUMNS[kind])] for at, kind in enumerate(kinds)]
    if name[0].isalpha():
        return f"{name}({', '.join(arguments)})"
    return f"({f' {name} '.join(arguments)})" if len(arguments) == 2 else f"({name} {arguments[0]})"


def calls_of(name: str, parameter_lists: list[list[str]]) -> list[Call]:
    if name in SPECIAL_CALLS:
        return [Call(call) if isinstance(call, str) else call for call in SPECIAL_CALLS[name]]
    texts = []
    for parameters in parameter_lists:
        kinds = next((CLASSES[parameter] for parameter in parameters if parameter in CLASSES), [""])
        texts += [written(name, [kind if one in CLASSES else one for one in parameters]) for kind in kinds]
    return [Call(text) for text in dict.fromkeys(texts)]
