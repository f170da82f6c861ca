"""XML in which any name stays text, and the file stays well-formed."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, indent, tostring

from backcourt_offline.reports.overwriting import write_output

NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
"""Control characters, which XML has no way to write."""


def write_xml(path: Path, root: Element) -> None:
    """Write a document. Raises InputError if the file cannot be written, or holds data."""
    indent(root)
    text = NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    write_output(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode())
