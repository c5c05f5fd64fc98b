"""The calls of `spark.catalog`."""

import pytest
from pyspark import StorageLevel
from pyspark.errors import AnalysisException
from pyspark.sql.types import StructType


@pytest.fixture(scope="module")
def catalog(spark):
    spark.sql("CREATE DATABASE shop COMMENT 'sales'")
    spark.sql(
        "CREATE TABLE shop.orders (id INT COMMENT 'the key', day DATE) USING parquet PARTITIONED BY (day) "
        "CLUSTERED BY (id) INTO 2 BUCKETS COMMENT 'one row for each'"
    )
    spark.sql("CREATE VIEW shop.recent AS SELECT id FROM shop.orders")
    spark.range(3).createTempView("scratch")
    return spark.catalog


def test_there_is_one_catalog(catalog):
    catalog.setCurrentCatalog("spark_catalog")
    assert catalog.currentCatalog() == "spark_catalog"
    assert [found.name for found in catalog.listCatalogs()] == ["spark_catalog"]
    assert catalog.listCatalogs("other*") == []


def test_an_unknown_catalog_cannot_be_made_current(catalog):
    with pytest.raises(Exception, match="CATALOG_NOT_FOUND"):
        catalog.setCurrentCatalog("other")


def test_the_current_database_resolves_plain_names(catalog):
    assert (catalog.currentDatabase(), catalog.tableExists("orders")) == ("default", False)
    catalog.setCurrentDatabase("shop")
    try:
        assert (catalog.currentDatabase(), catalog.tableExists("orders")) == ("shop", True)
    finally:
        catalog.setCurrentDatabase("default")


def test_databases_are_listed_by_pattern(catalog):
    assert [found.name for found in catalog.listDatabases()] == ["default", "shop"]
    assert [found.name for found in catalog.listDatabases("s*")] == ["shop"]


def test_a_database_is_described_by_its_plain_or_qualified_name(catalog):
    shop = catalog.getDatabase("spark_catalog.shop")
    assert shop == catalog.getDatabase("shop")
    assert (shop.name, shop.catalog, shop.description) == ("shop", "spark_catalog", "sales")
    assert shop.locationUri.startswith("file:") and shop.locationUri.endswith("/shop.db")


def test_a_missing_database_does_not_exist_and_cannot_be_described(catalog):
    assert (catalog.databaseExists("shop"), catalog.databaseExists("nowhere")) == (True, False)
    with pytest.raises(AnalysisException, match="SCHEMA_NOT_FOUND"):
        catalog.getDatabase("nowhere")


def test_the_tables_of_a_database_are_listed_with_the_temporary_views(catalog):
    listed = [(table.name, table.namespace, table.tableType, table.isTemporary) for table in catalog.listTables("shop")]
    assert listed == [
        ("orders", ["shop"], "MANAGED", False),
        ("recent", ["shop"], "VIEW", False),
        ("scratch", [], "TEMPORARY", True),
    ]
    assert [table.name for table in catalog.listTables("shop", "r*")] == ["recent"]


def test_a_table_is_described_with_its_comment(catalog):
    orders = catalog.getTable("shop.orders")
    assert (orders.catalog, orders.database, orders.description) == ("spark_catalog", "shop", "one row for each")
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_NOT_FOUND"):
        catalog.getTable("shop.nothing")


def test_columns_say_whether_they_partition_or_bucket(catalog):
    columns = catalog.listColumns("shop.orders")
    assert [(one.name, one.dataType, one.description, one.isPartition, one.isBucket) for one in columns] == [
        ("id", "int", "the key", False, True),
        ("day", "date", None, True, False),
    ]


def test_create_table_without_a_path_makes_an_empty_managed_table(spark, catalog):
    made = catalog.createTable(
        "made", schema=StructType().add("a", "integer"), source="csv", description="new", sep="|"
    )
    assert (made.dtypes, made.count()) == ([("a", "int")], 0)
    assert (catalog.getTable("made").tableType, catalog.getTable("made").description) == ("MANAGED", "new")
    spark.sql("DROP TABLE made")


def test_create_table_with_a_path_infers_the_schema_of_its_files(spark, catalog, tmp_path):
    spark.range(4).write.parquet(str(tmp_path / "rows"))
    assert catalog.createTable("outside", path=str(tmp_path / "rows")).count() == 4
    assert catalog.getTable("outside").tableType == "EXTERNAL"
    spark.sql("DROP TABLE outside")
    assert spark.read.parquet(str(tmp_path / "rows")).count() == 4


def test_recover_partitions_finds_the_folders_that_were_written_beside_the_catalog(spark, catalog, tmp_path):
    spark.sql(f"CREATE TABLE parts (v BIGINT, p BIGINT) USING parquet PARTITIONED BY (p) LOCATION '{tmp_path}'")
    spark.range(3).selectExpr("id AS v").write.parquet(str(tmp_path / "p=7"))
    assert spark.table("parts").count() == 0
    catalog.recoverPartitions("parts")
    assert spark.sql("SELECT count(*), max(p) FROM parts").first() == (3, 7)
    spark.sql("DROP TABLE parts")


def test_a_table_is_cached_at_the_given_level_until_it_is_uncached(spark, catalog):
    catalog.cacheTable("scratch", StorageLevel.DISK_ONLY)
    assert catalog.isCached("scratch")
    assert spark.table("scratch").storageLevel == StorageLevel.DISK_ONLY
    catalog.uncacheTable("scratch")
    assert not catalog.isCached("scratch")


def test_clear_cache_uncaches_every_table(catalog):
    catalog.cacheTable("scratch")
    catalog.clearCache()
    assert not catalog.isCached("scratch")


def test_dropping_a_temporary_view_says_whether_it_existed(spark, catalog):
    spark.range(1).createTempView("brief")
    spark.range(1).createGlobalTempView("shared")
    assert [catalog.dropTempView("brief"), catalog.dropTempView("brief")] == [True, False]
    assert [catalog.dropGlobalTempView("shared"), catalog.dropGlobalTempView("shared")] == [True, False]


def test_functions_are_listed_by_pattern_and_described_by_name(catalog):
    assert [found.name for found in catalog.listFunctions(pattern="array_m*")] == ["array_max", "array_min"]
    assert (catalog.getFunction("abs").name, catalog.getFunction("abs").isTemporary) == ("abs", True)
    assert (catalog.functionExists("abs"), catalog.functionExists("nothing")) == (True, False)
