"""XML files, and whole files as values."""

import xml.etree.ElementTree as ElementTree

BOOKS = """﻿<?xml version="1.0"?>
<shelf xmlns:x="urn:x"><!-- <book id="0"/> --><books/>
  <book id="1" note="a > b"><title>R &amp; D</title><x:tag>p</x:tag><x:tag>q</x:tag><price/></book>
  <book id="2"><title><![CDATA[</book>]]></title><x:tag>r</x:tag><price unit="EUR">2.5</price></book>
  <book id="3"/><book id="4"><title>torn</book>
</shelf>
"""


def view(options=""):
    return f"CREATE TEMPORARY VIEW v USING xml OPTIONS (path 'books.xml', rowTag 'book'{options}); "


def test_rows_are_found_and_their_types_inferred(firesteel):
    (firesteel.folder / "books.xml").write_text(BOOKS)
    assert firesteel.sql(view() + "SELECT _id, _note, title, `x:tag`, price, _corrupt_record FROM v") == [
        '1\ta > b\tR & D\t["p","q"]\t{"_VALUE":null,"_unit":null}\tNULL',
        '2\tNULL\t</book>\t["r"]\t{"_VALUE":2.5,"_unit":"EUR"}\tNULL',
        "3\tNULL\tNULL\tNULL\tNULL\tNULL",
        'NULL\tNULL\tNULL\tNULL\tNULL\t<book id="4"><title>torn</book>',
    ]
    assert firesteel.sql(view(", mode 'DROPMALFORMED'") + "SELECT sum(_id), count(*) FROM v") == ["6\t3"]
    assert "line 5" in firesteel.error(view(", mode 'FAILFAST'"))
    assert "XML_ROW_TAG_MISSING" in firesteel.error("SELECT * FROM xml.`books.xml`")


def test_written_files_are_read_back(firesteel):
    rows = "SELECT id AS _id, array('<', string(id)) AS tag, named_struct('n', 1) AS part FROM range(0, 5000, 1, 1)"
    create = f"CREATE TABLE t USING xml OPTIONS (rowTag 'item', rootTag 'all') AS {rows}"
    assert firesteel.sql(f"{create}; SELECT count(*) FROM (TABLE t INTERSECT ALL {rows})") == ["5000"]
    root = ElementTree.parse(next(firesteel.warehouse.glob("t/*.xml"))).getroot()
    assert (root.tag, len(root), root[7].get("id"), root[7].findtext("tag")) == ("all", 5000, "7", "<")


def test_whole_files(firesteel):
    (firesteel.folder / "a.bin").write_bytes(b"\0\xff" * 10)
    query = "SELECT endswith(path, '/a.bin'), length, hex(substr(content, 19)) FROM binaryFile.`a.bin`"
    assert firesteel.sql(query) == ["true\t20\t00FF"]
