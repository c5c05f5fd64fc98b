"""The report, in headless Chromium. Set SCREENSHOTS to a folder to keep pictures of it."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

EXAMPLES = Path(__file__).parents[2] / "examples"
PRODUCT = "SELECT count(*) FROM range(0, 10, 1, 2) a JOIN range(0, 9, 1, 3) b ON a.id < b.id"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_report(firesteel, browser):
    page = browser.new_page(viewport={"width": 1360, "height": 900})
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))

    def run(statements, *flags):
        firesteel.attempt(statements, "--report", "run.html", *flags)
        page.goto((firesteel.folder / "run.html").as_uri())
        return page

    yield run
    assert not faults


def keep_picture(page, name):
    for scheme in ("light", "dark") if "SCREENSHOTS" in os.environ else ():
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=Path(os.environ["SCREENSHOTS"], f"{name}-{scheme}.png"), full_page=True)


def test_the_cache_example_shows_which_write_cost_what(open_report):
    order = ["-d", "first=stock SELECT * FROM b", "-d", "second=report SELECT * FROM c", "-d", "snapshot=false"]
    page = open_report("", "-i", EXAMPLES / "two_writes" / "job.sql", *order)
    invalidation = page.locator("#caches tr", has_text="invalidation").first
    assert "INSERT OVERWRITE" in invalidation.inner_text()
    page.locator("#caches tr", has_text="refill").first.get_by_role("button").click()
    assert page.locator(".stage").count() > 0 and page.locator(".lane > div").count() > 0
    keep_picture(page, "cache")


def test_reuse_is_listed_with_its_share_and_as_text(firesteel, open_report):
    daily = "INSERT OVERWRITE daily PARTITION (day) SELECT sum(n), day FROM sales GROUP BY day;"
    page = open_report(
        "CREATE TABLE sales USING parquet PARTITIONED BY (day) AS SELECT id AS n, id % 4 AS day FROM range(100);"
        f"CREATE TABLE daily (n BIGINT, day BIGINT) USING parquet PARTITIONED BY (day); {daily}"
        "CACHE TABLE `<img src=x>` AS SELECT n % 3, count(*) FROM sales GROUP BY 1;"
        f"INSERT OVERWRITE sales PARTITION (day = 1) VALUES (5); {daily} TABLE `<img src=x>`"
    )
    rerun = page.locator("#reuse tr", has_text="default.daily").last
    assert "reused 3 of 4 partitions, computed 1" in rerun.inner_text()
    assert rerun.locator(".reuse > div").get_attribute("style") == "width:75.00%"
    assert "<img src=x>" in page.locator("#reuse").inner_text() and page.locator("img").count() == 0
    rerun.get_by_role("button").click()
    assert "reused 3 of 4 partitions" in page.locator("#statement").inner_text()
    keep_picture(page, "reuse")


def test_a_partition_of_a_product_lights_its_two_parents(open_report):
    page = open_report(PRODUCT)
    page.locator(".operator", has_text="Cartesian").get_by_label("Partition 4").click()
    page.keyboard.press("ArrowRight")
    assert page.get_by_role("status").inner_text() == (
        "Partition 5 reads partition 1 (narrow, i / 3) and partition 2 (narrow, i % 3)."
    )
    assert page.locator(".operator", has_text="end=10").locator(".lit").all_inner_texts() == ["1"]
    assert page.locator(".operator", has_text="end=9").locator(".lit").all_inner_texts() == ["2"]
    assert page.locator(".graph path.wide").count() == 1
    keep_picture(page, "product")


def test_text_stays_text_and_secrets_are_hidden_in_a_failed_run(firesteel, open_report):
    markup = "</script><img src=x onerror=alert(1)><!--"
    script = f"""SET fs.secret.key=hunter2; CREATE TABLE t (a INT) USING parquet
                 TBLPROPERTIES ('db.password' = 'hunter2');
                 SELECT raise_error('{markup}')"""
    page = open_report(script, "--conf", "my.token=hunter2")
    assert markup in page.locator("pre.bad").inner_text() and page.locator("img").count() == 0
    assert "hunter2" not in (firesteel.folder / "run.html").read_text()


def test_the_keyboard_moves_through_many_statements(open_report):
    page = open_report(f"{PRODUCT};" * 500)
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    assert page.locator("#statement h2").inner_text().startswith("Statement 2 ")
    assert page.locator("nav button").count() == 500
