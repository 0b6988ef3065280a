"""The docstrings of a few modules of Python's own library."""

import ast
import inspect
from importlib import import_module

MODULES = ["logging", "mailbox", "statistics", "tarfile", "threading"]
DOCUMENTED = (ast.FunctionDef, ast.ClassDef)


def load():
    return [
        {"docstring": docstring, "module": name}
        for name in MODULES
        for node in ast.walk(ast.parse(inspect.getsource(import_module(name))))
        if isinstance(node, DOCUMENTED) and (docstring := ast.get_docstring(node))
    ]
