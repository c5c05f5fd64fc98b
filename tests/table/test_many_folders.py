"""Hundreds of folders are listed on all threads, with the same outcome as on one."""

import shutil

import pytest

DAYS = 200
MASTERS = ["local[1]", "local[3]"]


@pytest.fixture
def table(firesteel):
    folder = firesteel.folder / "days"
    for day in range(DAYS):
        (folder / f"day={day}").mkdir(parents=True)
        (folder / f"day={day}" / "rows.csv").write_text(f"{day}\n")
    firesteel.sql(
        f"CREATE TABLE t (v INT, day INT) USING csv PARTITIONED BY (day) LOCATION '{folder}'; MSCK REPAIR TABLE t"
    )
    return folder


@pytest.mark.parametrize("master", MASTERS)
def test_each_file_is_found_in_its_partition(firesteel, table, master):
    shutil.rmtree(table / "day=7")
    (table / "day=8/rows.csv").unlink()
    (table / "day=9/more.csv").write_text("9\n")
    (table / "day=10/_hidden.csv").write_text("0\n")
    statements = f"""
        SELECT count(*), count_if(v = day), sum(v) FROM t;
        SELECT count(*), count_if(_c0 = day), sum(int(_c0)) FROM csv.`{table}`"""
    expected = f"{DAYS - 1}\t{DAYS - 1}\t{sum(range(DAYS)) - 7 - 8 + 9}"
    assert firesteel.sql(statements, "--master", master) == [expected, expected]


@pytest.mark.parametrize("master", MASTERS)
def test_a_folder_that_cannot_be_listed_is_named(firesteel, table, master):
    (table / "day=150/loop").symlink_to("loop")
    assert "day=150" in firesteel.error("SELECT count(*) FROM t", "--master", master)
