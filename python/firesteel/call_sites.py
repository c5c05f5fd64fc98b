"""What a job calls the DataFrame that it caches: its variable, and the file and line of the call.

The variable is read from the caller's bytecode, which unlike its source is there in a shell or a notebook too.
"""

import dis
import functools
import os
from dataclasses import dataclass
from types import CodeType, FrameType

LIBRARIES = "pyspark", "firesteel"
LOADS = "LOAD_NAME", "LOAD_FAST", "LOAD_GLOBAL", "LOAD_DEREF", "STORE_FAST_LOAD_FAST"
STORES = "STORE_NAME", "STORE_FAST", "STORE_GLOBAL", "STORE_DEREF"
ATTRIBUTES = "LOAD_ATTR", "LOAD_METHOD"


@dataclass(frozen=True)
class Step:
    """An instruction."""

    operation: str
    names: tuple[str, ...]  # Python joins some pairs of instructions in one
    offset: int
    is_jump_target: bool


@functools.lru_cache(maxsize=16)
def steps_of(code: CodeType) -> list[Step]:
    steps = []
    is_jump_target = False
    for instruction in dis.get_instructions(code):
        is_jump_target |= instruction.is_jump_target
        if instruction.opname != "EXTENDED_ARG":
            values = instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
            names = tuple(value if isinstance(value, str) else "" for value in values)
            steps.append(Step(instruction.opname, names, instruction.offset, is_jump_target))
            is_jump_target = False
    return steps


def around_call(frame: FrameType) -> tuple[list[Step], list[Step]]:
    """The steps up to the call that the frame is in, and those after it."""
    steps = steps_of(frame.f_code)
    count = sum(step.offset <= frame.f_lasti for step in steps)
    return steps[:count], steps[count:]


def is_of_library(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] in LIBRARIES


def dotted_name(steps: list[Step]) -> str | None:
    """The `a.b.c` that the last of the steps load, if that is all that they do."""
    attributes: list[str] = []
    for step in reversed(steps):
        if step.operation.startswith(LOADS):
            return ".".join([step.names[-1], *reversed(attributes)])
        if step.operation not in ATTRIBUTES or step.is_jump_target:
            break
        attributes.append(step.names[0])
    return None


def assigned_name(frame: FrameType | None) -> str | None:
    """What the result of the frame's call is assigned to: there, or if it is returned, by the caller."""
    while frame and not is_of_library(frame):
        _, after = around_call(frame)
        if after[0].operation != "RETURN_VALUE":
            return name_stored_by(after[1:] if after[0].operation in ("COPY", "DUP_TOP") else after)
        frame = frame.f_back
    return None


def name_stored_by(steps: list[Step]) -> str | None:
    if steps[0].operation.startswith(STORES):
        return steps[0].names[0]
    if not steps[0].operation.startswith(LOADS):
        return None
    end = next(at for at, step in enumerate(steps) if at > 0 and step.operation not in ATTRIBUTES)
    owner = dotted_name(steps[:end])
    return f"{owner}.{steps[end].names[0]}" if owner and steps[end].operation == "STORE_ATTR" else None


def receiver_name(frame: FrameType, method: str) -> str | None:
    """The variable whose `method` the frame is calling."""
    before, _ = around_call(frame)
    for at in reversed(range(len(before))):
        step = before[at]
        if step.operation in ATTRIBUTES and step.names == (method,):
            return None if step.is_jump_target else dotted_name(before[:at])
        if step.operation.startswith(("STORE_", "POP_TOP")):  # an earlier statement
            break
    return None


def is_telling(name: str | None) -> bool:
    """Tools that rewrite code add variables that no program could name."""
    return name is not None and name != "_" and all(part.isidentifier() for part in name.split("."))


def describe(caller: FrameType, method: str, returns_receiver: bool) -> dict[str, str]:
    """The `call_site` of the call of `method` that `caller` is in, and its `variable` if it has one."""
    frame = caller
    while is_of_library(frame) and frame.f_back:
        frame = frame.f_back
    file = os.path.basename(frame.f_code.co_filename).encode(errors="replace").decode()
    description = {"call_site": f"{file}:{frame.f_lineno}"}
    if frame is caller:
        names = assigned_name(frame), receiver_name(frame, method) if returns_receiver else None
        if variable := next(filter(is_telling, names), None):
            description["variable"] = variable
    return description
