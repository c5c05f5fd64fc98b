"""The work that is done for a year of sales, and again after one day has changed."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Output:
    """A table, cache or view. Its query reads alike in Firesteel and DuckDB."""

    name: str
    query: str
    is_daily: bool = False  # partitioned by `day`, its last column
    compared: str = "*"  # a summary, where there are too many rows to compare


@dataclass(frozen=True)
class Shape:
    name: str
    kind: Literal["script", "cache", "view"]
    outputs: list[Output]


REVENUE = "sum(quantity * price * (1 - discount))"

CATEGORY_DAILY = Output(
    "category_daily",
    f"""SELECT region, category, count(DISTINCT customer_id) AS customers, sum(quantity) AS units,
               {REVENUE} AS revenue, day
        FROM sales JOIN stores USING (store_id) JOIN products USING (product_id)
        GROUP BY day, region, category""",
    is_daily=True,
)
TOP_PRODUCTS = Output(
    "top_products",
    f"""SELECT place, product_id, revenue, day
        FROM (SELECT day, product_id, {REVENUE} AS revenue,
                     row_number() OVER (PARTITION BY day ORDER BY {REVENUE} DESC, product_id) AS place
              FROM sales GROUP BY day, product_id)
        WHERE place <= 100""",
    is_daily=True,
)
# Its window crosses days, so no day of it can be computed alone.
CATEGORY_TREND = Output(
    "category_trend",
    """SELECT region, category, day,
              sum(revenue) OVER (PARTITION BY region, category ORDER BY day ROWS 6 PRECEDING) AS last_week
       FROM category_daily""",
)
BY_STORE = Output(
    "by_store",
    f"""SELECT store_id, channel, count(*) AS orders, sum(quantity) AS units, {REVENUE} AS revenue,
               avg(discount) AS mean_discount, max(price) AS highest_price
        FROM sales GROUP BY store_id, channel""",
)
BY_PRODUCT = Output(
    "by_product",
    f"SELECT product_id, count(*) AS orders, {REVENUE} AS revenue FROM sales GROUP BY product_id",
)
TOTALS = Output("totals", "SELECT count(*) AS orders, sum(price) AS listed FROM sales")
NET_PRICES = Output(
    "net_prices",
    "SELECT day, store_id, price * (1 - discount) AS net, upper(payment) AS payment FROM sales WHERE store_id > 0",
    compared="count(*), sum(net), sum(store_id), max(payment)",
)

SHAPES = [
    Shape("script", "script", [CATEGORY_DAILY, TOP_PRODUCTS]),
    Shape("cache", "cache", [BY_STORE]),
    Shape("view", "view", [BY_STORE]),
    Shape("script_across_days", "script", [CATEGORY_DAILY, CATEGORY_TREND]),
    Shape("cache_of_rows", "cache", [NET_PRICES]),
    Shape("view_of_many_keys", "view", [BY_PRODUCT]),
    Shape("view_of_totals", "view", [TOTALS]),
]
