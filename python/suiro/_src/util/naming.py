"""Names that are derived from others."""

import re


def snake_case(name: str) -> str:
    """The default name of an instance of the class called `name`."""
    name = re.sub(r"(?<=.)(?=[A-Z][a-z0-9])|(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return "private" + name if name.startswith("_") else name
