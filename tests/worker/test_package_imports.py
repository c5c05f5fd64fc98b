"""The modules of python/firesteel import one another without a circle."""

import ast
import graphlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2] / "python"


def names_in(source):
    """All that may name a module: imports anywhere, also in functions or only for types, and texts for importlib."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from ((f"{node.module}.{alias.name}", node.module) for alias in node.names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and "." in node.value:
            yield node.value, None


def import_graph(sources):
    """`from a import b` names the module a.b if there is one, and otherwise a."""
    return {
        module: {name if name in sources else holder for name, holder in names_in(source)} & sources.keys()
        for module, source in sources.items()
    }


def test_the_package_has_no_import_circle():
    sources = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path.read_text("utf-8")
        for path in ROOT.rglob("*.py")
    }
    order = list(graphlib.TopologicalSorter(import_graph(sources)).static_order())
    assert order.index("firesteel.channel") < order.index("firesteel.rdd.lineage") < order.index("firesteel.sessions")


@pytest.mark.parametrize(
    "source",
    ["def f():\n  from p import a", "if TYPE_CHECKING:\n  from p.a import Thing", "import_module('p.a')"],
    ids=["in a function", "for types", "by name"],
)
def test_a_hidden_import_counts(source):
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(import_graph({"p.a": "import p.b", "p.b": source})).prepare()
