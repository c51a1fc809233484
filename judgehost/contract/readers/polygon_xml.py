"""Polygon's problem.xml, as keys with values."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from judgehost.contract.faults import Fields
from judgehost.contract.package_files import PackageFiles

FILE = "problem.xml"


def read_xml(files: PackageFiles) -> Element | None:
    text = files.text(FILE)
    try:
        return None if text is None else fromstring(text, forbid_dtd=True)
    except (ParseError, ValueError) as error:
        files.faults.add(FILE, f"cannot be read as XML: {error}")
        return None


def fields_of(files: PackageFiles, element: Element) -> Fields:
    """Its attributes, and the text of its children."""
    texts = {child.tag: (child.text or "").strip() for child in element}
    return Fields(texts | element.attrib, files.faults, FILE, f"<{element.tag}> ")
