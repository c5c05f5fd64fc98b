"""XML that declares entities is a malformed record: no entity is expanded, and no file that one names is read."""

import pytest

SECRET = "the contents of a private file"


@pytest.mark.parametrize("definition", ['"expanded"', 'SYSTEM "private.txt"'], ids=["internal", "external"])
def test_from_xml_gives_no_entitys_text(firesteel, definition):
    (firesteel.folder / "private.txt").write_text(SECRET)
    document = f"<!DOCTYPE r [<!ENTITY e {definition}>]><r><a>&e;</a></r>"
    assert firesteel.sql(f"SELECT from_xml('{document}', 'a STRING').a") == ["NULL"]
    failing = f"SELECT from_xml('{document}', 'a STRING', map('mode', 'FAILFAST'))"
    assert "MALFORMED_RECORD_IN_PARSING" in firesteel.error(failing)


def test_xpath_does_not_read_the_file_that_an_entity_names(firesteel):
    (firesteel.folder / "private.txt").write_text(SECRET)
    document = '<!DOCTYPE r [<!ENTITY e SYSTEM "private.txt">]><r>&e;</r>'
    result = firesteel.attempt(f"SELECT xpath_string('{document}', 'r')")
    assert result.returncode in (0, 1) and SECRET not in result.stdout + result.stderr


def test_predefined_entities_and_character_references_are_read(firesteel):
    assert firesteel.sql("SELECT from_xml('<r><a>&lt;&amp;&#233;&#x41;</a></r>', 'a STRING').a") == ["<&éA"]
