"""A year of sales in daily partitions, with its stores and products. Every value is a hash of its row's number."""

from pathlib import Path

from bench.job import Settings
from bench.scripts import warehouse_folder

DAYS = 365
ROWS_A_DAY = 100_000
CORRECTED_DAY = 200
STORE_COUNT, PRODUCT_COUNT, CUSTOMER_COUNT = 500, 20_000, 2_000_000

STORES = f"""
    SELECT int(id) AS store_id, concat('Store ', id) AS name, concat('City ', id % 120) AS city,
           concat('Region ', id % 8) AS region
    FROM range(0, {STORE_COUNT}, 1, 1)"""
PRODUCTS = f"""
    SELECT int(id) AS product_id, concat('Product ', hex(xxhash64(id))) AS name,
           concat('Category ', pmod(xxhash64(id, 1), 30)) AS category,
           concat('Brand ', pmod(xxhash64(id, 2), 400)) AS brand
    FROM range(0, {PRODUCT_COUNT}, 1, 1)"""


def sales(settings: Settings, days: range, revision: int) -> str:
    """The query of these days' rows. Each revision has other rows."""
    rows = int(ROWS_A_DAY * settings.scale)

    def draw(column: str, count: int) -> str:
        return f"int(pmod(xxhash64(id, '{column}', {revision}), {count}))"

    # The lesser of two draws, so that some products and customers are far more common than others.
    product = f"least({draw('product', PRODUCT_COUNT)}, {draw('rival', PRODUCT_COUNT)})"
    customer = f"least({draw('customer', CUSTOMER_COUNT)}, {draw('neighbour', CUSTOMER_COUNT)})"
    return f"""
        SELECT id AS sale_id,
               timestamp_seconds(unix_date(day) * 86400L + id % {rows} * 86400 DIV {rows}) AS sold_at,
               {draw("store", STORE_COUNT)} AS store_id,
               product_id,
               bigint({customer}) AS customer_id,
               elt(1 + {draw("channel", 4)}, 'store', 'store', 'web', 'app') AS channel,
               elt(1 + {draw("payment", 4)}, 'card', 'cash', 'voucher', 'wallet') AS payment,
               1 + {draw("quantity", 5)} AS quantity,
               CAST(0.99 + pmod(xxhash64(product_id), 20000) * 0.01 AS DECIMAL(9, 2)) AS price,
               CAST(greatest({draw("discount", 12)} - 6, 0) * 0.05 AS DECIMAL(3, 2)) AS discount,
               day
        FROM (SELECT id, {product} AS product_id, date_add(DATE '2025-01-01', int(id DIV {rows})) AS day
              FROM range({days.start * rows}, {days.stop * rows}, 1, {len(days)}))"""


def year_of_sales(settings: Settings) -> Path:
    """The folder whose warehouse holds `sales`, `stores` and `products`."""
    return warehouse_folder(
        settings,
        f"sales{settings.scale:g}",
        f"CREATE TABLE stores USING parquet AS {STORES}",
        f"CREATE TABLE products USING parquet AS {PRODUCTS}",
        f"CREATE TABLE sales USING parquet PARTITIONED BY (day) AS {sales(settings, range(DAYS), revision=0)}",
    )


def correction(settings: Settings, revision: int) -> list[str]:
    """The statements that overwrite one day."""
    rows = sales(settings, range(CORRECTED_DAY, CORRECTED_DAY + 1), revision)
    return ["SET spark.sql.sources.partitionOverwriteMode = dynamic", f"INSERT OVERWRITE sales PARTITION (day) {rows}"]
