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


ROW_BY_ROW = ", useLegacyXMLParser 'true'"


def test_rows_are_found_and_their_types_inferred(firesteel):
    (firesteel.folder / "books.xml").write_text(BOOKS)
    assert firesteel.sql(view(ROW_BY_ROW) + "SELECT _id, _note, title, `x:tag`, price, _corrupt_record FROM v") == [
        '1\ta > b\tR & D\t["p","q"]\t{"_VALUE":null,"_unit":null}\tNULL',
        '2\tNULL\t</book>\t["r"]\t{"_VALUE":2.5,"_unit":"EUR"}\tNULL',
        "3\tNULL\tNULL\tNULL\tNULL\tNULL",
        'NULL\tNULL\tNULL\tNULL\tNULL\t<book id="4"><title>torn</book>',
    ]
    assert firesteel.sql(view(", mode 'DROPMALFORMED'") + "SELECT sum(_id), count(*) FROM v") == ["6\t3"]
    assert "line 5" in firesteel.error(view(", mode 'FAILFAST'"))
    assert "XML_ROW_TAG_MISSING" in firesteel.error("SELECT * FROM xml.`books.xml`")


def test_a_document_ends_where_it_stops_being_well_formed(firesteel):
    document = "<a><book><n>1</n></book><book><n>2</book><book><n>3</n></book></a>"
    (firesteel.folder / "books.xml").write_text(document)
    rows = firesteel.sql(view(", mode 'PERMISSIVE'") + "SELECT n, _corrupt_record FROM v")
    assert rows == ["1\tNULL", f"NULL\t{document}"]


def test_the_wildcard_column_takes_the_elements_that_have_no_column(firesteel):
    row = '<r id="1"><n>1</n><b k="2">x</b><c><d>1</d></c><e/></r>'
    query = f"SELECT from_xml('{row}', 'n INT, xs_any ARRAY<STRING>')"
    assert firesteel.sql(query) == ['{"n":1,"xs_any":["x","<d>1</d>",""]}']


def test_inference_follows_its_options_and_ignores_case(firesteel):
    row = '<r xmlns:y="v"><N>1</N><m><n>2.5</n></m><n>3</n></r>'
    assert firesteel.sql(f"SELECT schema_of_xml('{row}'), schema_of_xml('{row}', map('inferSchema', 'false'))") == [
        "STRUCT<N: BIGINT, `_xmlns:y`: STRING, m: STRUCT<n: DOUBLE>>\t"
        "STRUCT<N: STRING, `_xmlns:y`: STRING, m: STRUCT<n: STRING>>"
    ]


def test_a_bad_value_spoils_no_column_of_a_query_that_does_not_read_it(firesteel):
    (firesteel.folder / "books.xml").write_text("<a><book><n>x</n><m>5</m></book></a>")
    assert firesteel.sql(view().replace("v USING", "v (n INT, m INT) USING") + "SELECT m FROM v") == ["5"]


def test_line_ends_and_entities_are_decoded(firesteel):
    text = "<a><book k='&amp;&#65;'><t>a\r\nb<![CDATA[&\r\nc]]>&lt;</t></book></a>"
    (firesteel.folder / "books.xml").write_bytes(text.encode())
    assert firesteel.sql(view() + "SELECT _k, replace(t, '\\n', '/') FROM v") == ["&A\ta/b&/c<"]


def test_a_setting_names_the_corrupt_record_column(firesteel):
    (firesteel.folder / "books.xml").write_text("<a><book><n>1</n></book><book>")
    statements = "SET spark.sql.columnNameOfCorruptRecord=bad; " + view() + "SELECT n, length(bad) FROM v"
    assert firesteel.sql(statements)[1:] == ["1\tNULL", "NULL\t30"]


def test_a_declared_entity_is_never_expanded(firesteel):
    (firesteel.folder / "outside.txt").write_text("outside")
    document = '<!DOCTYPE a [<!ENTITY e SYSTEM "outside.txt"><!ENTITY f "x">]><a><book><t>{}</t></book></a>'
    (firesteel.folder / "books.xml").write_text(document.format("plain"))
    assert firesteel.sql(view() + "SELECT t FROM v") == ["plain"]
    for reference in "&e;", "&f;":
        (firesteel.folder / "books.xml").write_text(document.format(reference))
        assert "not defined" in firesteel.error(view())


def test_the_option_encoding_outranks_the_declaration_and_is_checked(firesteel):
    document = '<?xml version="1.0" encoding="UTF-8"?>\n<book><t>é</t></book>'
    (firesteel.folder / "books.xml").write_text(document, encoding="cp1252")
    assert firesteel.sql(view(", encoding 'cp1252'") + "SELECT t FROM v") == ["é"]
    assert "line 2" in firesteel.error(view(", encoding 'US-ASCII'"))


def test_what_xml_cannot_hold_is_refused(firesteel):
    assert "U+0001" in firesteel.error("SELECT to_xml(named_struct('a', string(X'01')))")
    assert "_LEGACY_ERROR_TEMP_3238" in firesteel.error("SELECT to_xml(named_struct('a', INTERVAL 1 DAY))")


def test_xpath_spells_numbers_without_an_exponent(firesteel):
    paths = ["99999999999", "1 div 100000", "-123456789.125", "10000000000000 * 10000000000000", "-0"]
    query = "SELECT " + ", ".join(f"xpath_string('<a/>', '{path}')" for path in paths)
    assert firesteel.sql(query)[0].split() == ["99999999999", "0.00001", "-123456789.125", "1" + "0" * 26, "0"]


def test_written_files_are_read_back(firesteel):
    rows = "SELECT id AS _id, array('<', string(id)) AS tag, named_struct('n', 1) AS part FROM range(0, 5000, 1, 1)"
    create = f"CREATE TABLE t USING xml OPTIONS (rowTag 'item', rootTag 'all') AS {rows}"
    assert firesteel.sql(f"{create}; SELECT count(*) FROM (TABLE t INTERSECT ALL {rows})") == ["5000"]
    root = ElementTree.parse(next(firesteel.warehouse.glob("t/*.xml"))).getroot()
    assert (root.tag, len(root), root[7].get("id"), root[7].findtext("tag")) == ("all", 5000, "7", "<")


def test_a_binary_file_is_one_row_with_its_path_length_and_content(firesteel):
    (firesteel.folder / "a.bin").write_bytes(b"\0\xff" * 10)
    query = "SELECT endswith(path, '/a.bin'), length, hex(substr(content, 19)) FROM binaryFile.`a.bin`"
    assert firesteel.sql(query) == ["true\t20\t00FF"]
