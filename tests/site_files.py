"""Writing a site's configuration files."""

import os


def properties(values):
    return "".join(f"<property><name>{key}</name><value>{value}</value></property>" for key, value in values.items())


def configuration(content):
    """`content` is the properties by name, or the XML between the root's tags."""
    inner = content if isinstance(content, str) else properties(content)
    return f"<?xml version='1.0'?><configuration xmlns:xi='http://www.w3.org/2001/XInclude'>{inner}</configuration>"


def make_site(firesteel, files, **variables):
    """Writes the files, and gives the options for a run in which each variable names a folder among them."""
    for name, content in files.items():
        path = firesteel.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            content = (configuration(content) if name.endswith(".xml") else content).encode()
        path.write_bytes(content)
    variables = variables or {"SPARK_CONF_DIR": "conf"}
    return {"env": os.environ | {name: str(firesteel.folder / folder) for name, folder in variables.items()}}
