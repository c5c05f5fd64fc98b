"""Random writes, other programs' changes and kills, under random queries. After each step every rerun, materialized
view and cache must hold what a full computation gives, and much of the work must have been reused.

FIRESTEEL_MODEL_SEEDS gives the number of seeds. A failure prints all that was done."""

import os
import random
import re
import subprocess
import time
from collections import Counter, defaultdict

import model_files as files
import model_jobs as jobs
import model_queries as queries
import pytest
from s3_fixtures import client, s3  # noqa: F401
from s3_servers import MemoryStore
from sql_script import HARSH_SETTINGS

SEEDS = int(os.environ.get("FIRESTEEL_MODEL_SEEDS", "3"))
# Files are plain enough for another program to change a word in them.
SETTINGS = [
    "spark.sql.session.timeZone=UTC",
    "spark.sql.parquet.compression.codec=none",
    "spark.sql.orc.compression.codec=none",
    "parquet.page.write-checksum.enabled=false",
    *HARSH_SETTINGS,
]
REUSED = re.compile(r"^(Write to|Cache) .*: reused [1-9]", re.M)


@pytest.fixture
def store():
    return MemoryStore()


def select(label, relation):
    return f"SELECT '{label}', {queries.COLUMNS} FROM {relation}"


def in_full(statement):
    return ["SET spark.firesteel.incremental=false", statement, "SET spark.firesteel.incremental=true"]


def rows_by_label(output):
    rows = defaultdict(list)
    for label, *cells in sorted(line.split("\t") for line in output.splitlines()):
        rows[label].append(tuple(cells))
    return rows


class Model:
    def __init__(self, firesteel, place, seed):
        self.choices, self.place, self.folder = random.Random(seed), place, firesteel.folder
        settings = [word for setting in SETTINGS for word in ("--conf", setting)]
        self.command = [firesteel.program, "sql", "--master", "local[2]", *settings, *place.flags]
        self.opening = []  # the statements that give a session its views of paths
        self.jobs, self.caches = [], {}
        self.old_notes = []
        self.seconds = 0.0  # that the jobs took when they last ran
        self.counts = Counter()
        self.session = None

    # ---- Processes. ----

    def start(self, *arguments, **pipes):
        return subprocess.Popen([*self.command, *arguments], cwd=self.folder, text=True, **pipes)

    def run(self, statements, kill_after=None, may_fail=False):
        """In a new process. Gives what it prints on its two streams."""
        script = ";\n".join([*self.opening, *statements])
        with self.start("-e", script, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                output, errors = process.communicate(timeout=600 if kill_after is None else kill_after)
            except subprocess.TimeoutExpired:
                process.kill()
                output, errors = process.communicate()
        allowed = {0, 1 if may_fail else 0, 0 if kill_after is None else -9}
        assert process.returncode in allowed and "Sanitizer" not in errors, f"{script}\n{errors}"
        return output, errors

    def ask(self, statements):
        """In the process that has the caches. Gives what it prints."""
        self.session.stdin.write("".join(f"{statement};\n" for statement in [*statements, "SELECT 'done'"]))
        self.session.stdin.flush()
        lines = []
        while (line := self.session.stdout.readline()) != "done\n":
            assert line, "".join(lines)
            lines.append(line)
        return "".join(lines)

    # ---- The start. ----

    def set_up(self):
        choices, url = self.choices, self.place.url
        creation = jobs.create_inputs(choices, url)
        views = [jobs.path_view("raw", url, jobs.INPUTS["raw"])]
        tables = ["sales", "sales", "sales", "visits", "visits", "events", "flat"]
        for number in range(6):
            kind = "table" if number == 0 else None
            query = queries.random_query(choices, tables) if number else queries.query_by_day(choices, "sales")
            job = jobs.random_job(choices, f"out{number}", query, url, kind)
            # A materialized view cannot read a temporary one.
            if job.kind != "view" and number and choices.random() < 0.3:
                job = jobs.random_job(
                    choices, job.name, queries.random_query(choices, [*tables, "raw"] * 2), url, "table"
                )
            self.jobs.append(job)
            creation += job.creation
            views += job.opening
            if job.kind != "path" and choices.random() < 0.5:
                tables.append(job.name)
        self.caches = {"kept0": queries.query_by_day(choices, "sales"), "kept1": choices.choice(self.jobs).query}
        for number in range(2, 6):
            self.caches[f"kept{number}"] = queries.random_query(choices, [*tables, "raw", *self.caches])
        self.read_tables = {*tables, *jobs.INPUTS}
        caching = [f"CACHE TABLE {name} AS {query}" for name, query in self.caches.items()]
        caching += choices.choice([[], [], ["CACHE TABLE visits"], ["CACHE LAZY TABLE sales"]])
        print(*creation, *views, *(job.statement for job in self.jobs), *caching, sep=";\n")
        self.run(creation)
        self.opening = views
        self.session = self.start(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.ask([*views, *caching])

    def close(self):
        if self.session:
            self.session.communicate()

    # ---- Changes. ----

    def choose_table(self):
        """The name, partition columns and folder of an input, or of a table that a job writes."""
        targets = [job for job in self.jobs if job.kind == "table"]
        if self.choices.random() < 0.25:
            job = self.choices.choice(targets)
            return job.name, job.partitions, job.folder
        name = self.choices.choice(["sales", "sales", *jobs.INPUTS])
        return name, jobs.INPUTS[name], name if name == "raw" else f"wh/{name}"

    def change_files(self):
        name, _, folder = self.choose_table()
        if self.choices.random() < 0.4:
            job = self.choices.choice(self.jobs)
            name, folder = job.name, job.folder
        may_lose_folders = name not in self.read_tables
        print("-- another program:", files.change_data(self.choices, self.place, folder, may_lose_folders))
        # The session's caches are now out of date, and so is what it writes from them. Later runs must not keep that.
        if folder.startswith("wh/") and self.choices.random() < 0.3:
            self.run_jobs_in_session()
        self.ask([f"REFRESH TABLE {name}"])

    def change_notes(self):
        folder = self.choices.choice(self.jobs).folder
        if self.old_notes and self.choices.random() < 0.3:
            print("-- old notes come back")
            self.old_notes.pop().put_back(self.choices)
        else:
            self.old_notes.append(files.OldNotes(self.place, folder))
            print("-- notes:", files.damage_notes(self.choices, self.place, folder))

    def random_write(self):
        name, partitions, _ = self.choose_table()
        return jobs.random_write(self.choices, name, partitions, is_path=name == "raw")

    def submit(self, statements):
        way = self.choices.choice(["by the session", "by a new process", "by a new process", "killed"])
        print(f"-- {way}", *statements, sep="\n")
        if way == "by the session":
            self.ask(statements)
        else:
            self.run(statements, self.choices.uniform(0, self.seconds / 4) if way == "killed" else None)

    def write(self):
        self.submit([self.random_write()])

    def write_in_transaction(self):
        writes = [self.random_write() for _ in range(3)]
        end = self.choices.choice(["COMMIT", "COMMIT", "ROLLBACK"])
        self.submit(["BEGIN TRANSACTION", *(write for write in writes if not write.startswith(("ALTER", "MSCK"))), end])

    def restore(self):
        name, _, _ = self.choose_table()
        if name != "raw":
            versions = [line.split("\t")[0] for line in self.run([f"DESCRIBE HISTORY {name}"])[0].splitlines()]
            statement = f"RESTORE TABLE {name} TO VERSION AS OF {self.choices.choice(versions[:3])}"
            # A version cannot be restored once another program has changed its files.
            print(statement, "--", self.run([statement], may_fail=True)[1].strip())

    def write_sales(self):
        self.submit([jobs.random_write(self.choices, "sales", jobs.INPUTS["sales"])])

    def run_jobs_in_session(self):
        print("-- the session runs the jobs")
        self.ask([job.statement for job in self.jobs])

    def kill_jobs(self):
        pause = self.choices.uniform(0, self.seconds / 2)
        print(f"-- the jobs are killed after {pause:.4f} seconds")
        self.run([job.statement for job in self.jobs], pause)

    # ---- Checks. ----

    def check_layout(self, job, rows, listed):
        """A static overwrite leaves no partition and no file but those of its rows."""
        if job.is_dynamic or job.day is not None or not job.partitions:
            return
        names = {
            "/".join(f"{name}={value}" for name, value in zip(job.partitions, job.partition_of(row), strict=True))
            for row in rows
        }
        names = {name.replace("NULL", "__HIVE_DEFAULT_PARTITION__") for name in names}
        paths = files.data_files(self.place, job.folder)
        assert {os.path.relpath(os.path.dirname(path), job.folder) for path in paths} == names, job.statement
        assert job.kind == "path" or set(listed) == names, job.statement

    def check_jobs(self):
        """Runs most of the jobs. Gives what the caches must hold afterwards."""
        chosen = [job for job in self.jobs if self.choices.random() < 0.85]
        ending = self.choices.choice([None] * 8 + ["COMMIT", "ROLLBACK"]) if self.place.has_history else None
        print("-- run", *(job.name for job in chosen), f"in a transaction, {ending}" if ending else "")
        script = [select(f"{job.name} at first", job.name) for job in chosen]
        script += ["BEGIN TRANSACTION"] if ending else []
        for job in chosen:
            script += [
                select(f"{job.name} before", job.name),
                job.statement,
                *(job.opening and [f"REFRESH TABLE {job.name}"]),
            ]
            script += [select(f"{job.name} after", job.name), *in_full(select(f"{job.name} query", f"({job.query})"))]
        script += [ending] if ending else []
        for job in chosen:
            script += [select(f"{job.name} at last", job.name)]
            if job.partitions and job.kind != "path":
                script += [f"SELECT 'partitions of {job.name}'", f"SHOW PARTITIONS {job.name}", "SELECT 'end'"]
        for name, query in self.caches.items():
            script += [f"CREATE TEMPORARY VIEW {name} AS {query}", *in_full(select(name, name))]

        old_files = {job.name: set(files.data_files(self.place, job.folder)) for job in chosen}
        start = time.monotonic()
        output, errors = self.run(script)
        self.seconds = time.monotonic() - start
        print(*(line for line in errors.splitlines() if line.startswith("Write to")), sep="\n")
        rows = rows_by_label(output)
        for job in chosen:
            first, before, query, after, last = (
                rows[f"{job.name} {when}"] for when in ("at first", "before", "query", "after", "at last")
            )
            assert after == job.expected(before, query), job.statement
            assert last == (first if ending == "ROLLBACK" else after), job.statement
            if ending != "ROLLBACK":
                listed = re.search(rf"^partitions of {job.name}\n(.*?)^end$", output, re.M | re.S)
                self.check_layout(job, after, listed[1].split() if listed else [])
            if not ending and not job.is_dynamic and job.day is None and after:
                self.counts["overwrites"] += 1
                self.counts["kept files"] += bool(old_files[job.name] & set(files.data_files(self.place, job.folder)))
        self.counts["steps that reused writes"] += bool(REUSED.search(errors))
        return rows

    def check_caches(self, wanted):
        output = self.ask([select(name, name) for name in self.caches])
        print(*(line for line in output.splitlines() if line.startswith("Cache")), sep="\n")
        rows = rows_by_label(output)
        for name, query in self.caches.items():
            assert rows[name] == wanted[name], query
        self.counts["steps that reused caches"] += bool(REUSED.search(output))

    def step(self):
        """Other programs come first, so that they never meet a killed writer's files."""
        outside = [self.change_files] * 3 + [self.change_notes] * 2 + [None] * 5
        inside = [self.write] * 6 + [None] * 2
        if self.place.has_history:
            inside += [self.write_in_transaction, self.restore]
        runs = [self.kill_jobs, self.kill_jobs, self.run_jobs_in_session] + [None] * 5
        for action in map(self.choices.choice, (outside, inside, [self.write_sales, self.write_sales, None], runs)):
            if action:
                action()
        self.check_caches(self.check_jobs())


def run_model(firesteel, place, seed, steps):
    model = Model(firesteel, place, seed)
    try:
        model.set_up()
        model.check_caches(model.check_jobs())
        for number in range(steps):
            print(f"\n-- step {number}")
            model.step()
    finally:
        model.close()
    counts = model.counts
    print(dict(counts))
    assert counts["steps that reused writes"] >= steps / 2
    assert counts["kept files"] >= counts["overwrites"] / 4
    return counts


@pytest.mark.parametrize("seed", range(SEEDS))
def test_all_that_is_kept_equals_a_full_computation(firesteel, seed):
    counts = run_model(firesteel, files.Disk(firesteel.folder), seed, steps=20)
    assert counts["steps that reused caches"] >= 4


@pytest.mark.parametrize("seed", range(-1, -1 - max(SEEDS // 8, 1), -1))
def test_the_same_holds_on_s3(firesteel, client, seed):  # noqa: F811
    run_model(firesteel, files.Bucket(client), seed, steps=4)
