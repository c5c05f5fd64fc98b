"""What the shell prints on a terminal, and how it ends. Each shell here exits by itself, and must exit cleanly."""

import os

import pytest
from test_shell import PROMPT, Terminal


def exit_status(terminal, keys):
    os.write(terminal.descriptor, keys.encode())
    status = os.waitpid(terminal.process, 0)[1]
    os.close(terminal.descriptor)
    return os.waitstatus_to_exitcode(status)


@pytest.fixture
def terminal(firesteel):
    opened = Terminal(firesteel)
    yield opened
    assert exit_status(opened, "QUIT;\n") == 0


def test_the_end_of_input_ends_the_shell(firesteel):
    terminal = Terminal(firesteel)
    terminal.wait_until_reading()
    assert exit_status(terminal, "\x04") == 0


def test_an_error_is_underlined_and_the_shell_goes_on(terminal):
    assert "    SELECT 1 + nothing\n               ^^^^^^^\n" in terminal.type("SELECT 1 + nothing;\n")
    assert "\n2\n" in terminal.type("SELECT 2 AS n;\n")


def test_the_prompt_names_the_current_database(terminal):
    terminal.type("CREATE DATABASE sales;\n")
    assert terminal.type("USE sales;\n").endswith("firesteel (sales)> ")


def test_a_semicolon_in_an_open_string_does_not_end_the_statement(terminal):
    terminal.type("SELECT length('a;\n", until=" > ")
    assert "\n4\n" in terminal.type("b') AS n;\n")


def test_an_empty_result_shows_its_header(terminal):
    assert "id │ s\n───┼──\n" in terminal.type("SELECT id, 'a' AS s FROM range(0);\n")


def test_widths_are_fixed_by_the_first_thousand_rows(terminal):
    printed = terminal.type("SELECT if(id < 1500, 'a', 'longer') AS s, id FROM range(0, 1501, 1, 1);\n")
    assert "\na │   0\n" in printed
    assert "\nlonger │ 1500\n" in printed


def test_a_long_value_is_not_cut_and_pads_its_column_to_sixty(terminal):
    printed = terminal.type("SELECT repeat('x', n) AS s, n FROM VALUES (100), (1) t(n);\n")
    assert f"\n{'x' * 100} │ 100\n{'x':60} │   1\n" in printed


def test_escape_sequences_and_invalid_bytes_do_not_reach_the_terminal(terminal):
    assert "\n␛[2J\ufffd\n" in terminal.type("SELECT string(X'1B5B324AFF') AS s;\n")


def test_completion_finds_the_tables_and_columns_of_another_database(terminal):
    terminal.type("CREATE DATABASE warehouse_one;\n")
    terminal.type("CREATE TABLE warehouse_one.shipments USING parquet AS SELECT 'delivered' AS whereabouts;\n")
    assert "\ndelivered\n" in terminal.type("FROM warehouse_one.shipm\t SELECT wherea\t;\n")


def test_a_keyword_is_completed_in_the_case_that_it_was_begun_in(terminal, firesteel):
    terminal.type("SELEC\t disti\t 1;\n")
    history = (firesteel.folder / ".firesteel_history").read_text()
    assert "SELECT" in history and "distinct" in history


def test_the_next_shell_recalls_the_history(firesteel):
    first = Terminal(firesteel)
    first.type("SELECT 6 * 7 AS n;\n")
    first.type("SELECT 1;\n")
    first.wait_until_reading()
    assert exit_status(first, "\x04") == 0
    second = Terminal(firesteel)
    assert "\n42\n" in second.type("\x1b[A\x1b[A\n", until=rf"Time taken.*{PROMPT}")
    assert exit_status(second, "EXIT;\n") == 0
