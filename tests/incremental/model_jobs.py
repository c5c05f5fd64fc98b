"""The tables of the model test, random writes to them, and the statements that it runs again and again."""

from dataclasses import dataclass, field

from model_queries import COLUMNS

TYPES = {"k": "INT", "g": "STRING", "v": "BIGINT", "day": "INT"}
FORMATS = ["USING parquet", "USING parquet", "USING orc", "USING csv", "USING json"]
# The partition columns of each input. `raw` is a view of a path.
INPUTS = {"sales": ["day"], "visits": ["day"], "events": ["day", "k"], "flat": [], "shops": [], "raw": ["day"]}
# Their numbers of rows. `sales` gets enough files for its states to be combined in several steps.
FIRST_WRITES = {"sales": [6] * 6, "visits": [10, 10], "events": [10, 10], "flat": [7] * 3, "shops": [2, 2]}


def stored_order(partitions):
    return [*(name for name in TYPES if name not in partitions), *partitions]


def declaration(partitions):
    return ", ".join(f"{name} {TYPES[name]}" for name in stored_order(partitions))


def partitioned_by(partitions):
    return f"PARTITIONED BY ({', '.join(partitions)})" if partitions else ""


def random_day(choices):
    return choices.choice([0, 1, 2, 3, 4, 5, 0, 1, 2, 3, "NULL"])


def random_rows(choices, count, day=None):
    """In the order of COLUMNS. Without `day` they are of any days."""
    rows = [
        f"(int({choices.choice([0, 1, 2, 3, 0, 1, 2, 3, 'NULL'])}), "
        f"""string({choices.choice(["'ash'", "'oak'", "'zulu'", "'zulu'", "NULL"])}), {choices.randrange(40)}L, """
        f"int({random_day(choices) if day is None else day}))"
        for _ in range(count)
    ]
    return f"(SELECT * FROM VALUES {', '.join(rows)} AS t({COLUMNS}))"


def insert(verb, table, partitions, rows, day=None):
    """With `day`, which is the first partition column, the statement fixes its value."""
    columns = [name for name in stored_order(partitions) if day is None or name != "day"]
    fixed = "" if day is None else f"PARTITION ({', '.join([f'day = {day}', *partitions[1:]])})"
    return f"INSERT {verb} {table} {fixed} SELECT {', '.join(columns)} FROM {rows}"


def path_view(name, url, partitions, options=""):
    source = f"USING parquet OPTIONS (path '{url}/{name}'{options})"
    return f"CREATE TEMPORARY VIEW {name} ({declaration(partitions)}) {source}"


def create_path(name, url, partitions, rows):
    columns = ", ".join(stored_order(partitions))
    place = f"{partitioned_by(partitions)} LOCATION '{url}/{name}'"
    return [f"CREATE TABLE passing USING parquet {place} AS SELECT {columns} FROM {rows}", "DROP TABLE passing"]


def create_inputs(choices, url):
    statements = create_path("raw", url, INPUTS["raw"], random_rows(choices, 16))
    for name, partitions in INPUTS.items():
        if name != "raw":
            layout = f"{choices.choice(FORMATS)} {partitioned_by(partitions)}"
            statements.append(f"CREATE TABLE {name} ({declaration(partitions)}) {layout}")
            statements += [insert("INTO", name, partitions, random_rows(choices, rows)) for rows in FIRST_WRITES[name]]
    return statements


def random_write(choices, table, partitions, is_path=False):
    day, number = random_day(choices), choices.randrange(4)
    writes = [insert("INTO", table, partitions, random_rows(choices, choices.randint(1, 3), day))] * 2
    if partitions[:1] == ["day"] and not is_path:
        writes += [
            insert("OVERWRITE", table, partitions, random_rows(choices, 4), day),
            insert("OVERWRITE", table, partitions, f"{random_rows(choices, 2)} WHERE v > 30", day),
            f"ALTER TABLE {table} DROP IF EXISTS PARTITION (day = {number})",
            f"MSCK REPAIR TABLE {table} SYNC PARTITIONS",
        ]
    if choices.random() < 0.3:
        writes.append(insert("OVERWRITE", table, partitions, random_rows(choices, 20)))
    if not is_path:
        writes += [
            f"UPDATE {table} SET v = v + 1 WHERE day <=> {day}",
            f"UPDATE {table} SET day = {number} WHERE day <=> {day} AND k = {number}",
            f"DELETE FROM {table} WHERE day <=> {day} AND (k = {number} OR {number} = 0)",
            f"MERGE INTO {table} t USING {random_rows(choices, 1, day)} s ON t.k = s.k AND t.day = s.day "
            "WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT *",
        ]
    return choices.choice(writes)


@dataclass
class Job:
    """A statement that overwrites `name` with the rows of `query`."""

    name: str
    query: str
    kind: str
    partitions: list
    is_dynamic: bool = False
    day: int | None = None  # that the statement fixes
    creation: list = field(default_factory=list)  # once
    opening: list = field(default_factory=list)  # in each session
    statement: str = ""

    @property
    def folder(self):
        return f"wh/{self.name}" if self.kind in ("table", "view") else self.name

    def partition_of(self, row):
        return tuple(row[list(TYPES).index(name)] for name in self.partitions)

    def expected(self, before, rows):
        """What the target must hold afterwards, from what it held and from the query's rows."""
        if self.day is not None:
            rows = [(*row[:3], str(self.day)) for row in rows]
        if self.is_dynamic and len(self.partitions) > (self.day is not None):
            written = {self.partition_of(row) for row in rows}
            return sorted(rows + [row for row in before if self.partition_of(row) not in written])
        return sorted(rows + [row for row in before if self.day is not None and row[3] != str(self.day)])


def table_job(choices, job):
    storage = choices.choice([*FORMATS, "STORED AS PARQUET"])
    job.is_dynamic = storage.startswith("STORED") or choices.random() < 0.3
    if job.partitions[:1] == ["day"] and choices.random() < 0.2:
        job.day = choices.randrange(4)
    options = "OPTIONS (partitionOverwriteMode 'dynamic')" if job.is_dynamic and storage in FORMATS else ""
    columns = declaration(job.partitions)
    job.creation = [f"CREATE TABLE {job.name} ({columns}) {storage} {options} {partitioned_by(job.partitions)}"]
    job.statement = insert("OVERWRITE", job.name, job.partitions, f"({job.query})", job.day)


def random_job(choices, name, query, url, kind=None):
    partitions = choices.choice([["day"]] * 5 + [["day", "g"], ["day", "k"], ["g", "day"], ["k"], [], []])
    job = Job(name, query, kind or choices.choice(["table"] * 4 + ["view"] * 3 + ["path"] * 2), partitions)
    columns = ", ".join(stored_order(partitions))
    if job.kind == "table":
        table_job(choices, job)
    elif job.kind == "view":
        layout = f"{choices.choice(FORMATS)} {partitioned_by(partitions)}"
        job.creation = [f"CREATE MATERIALIZED VIEW {name} {layout} AS SELECT {columns} FROM ({query})"]
        job.statement = f"REFRESH MATERIALIZED VIEW {name}"
    else:
        job.is_dynamic = bool(partitions) and choices.random() < 0.4
        job.creation = create_path(name, url, partitions, "(SELECT 0 k, 'ash' g, 0L v, 0 day)")
        job.opening = [path_view(name, url, partitions, ", partitionOverwriteMode 'dynamic'" if job.is_dynamic else "")]
        # A path that is left with no row would have lost its partition columns.
        job.query = query if not partitions else f"{query} UNION ALL SELECT 0, 'ash', 0L, 0"
        job.statement = (
            insert("OVERWRITE", name, partitions, f"({job.query})")
            if partitions
            else f"INSERT OVERWRITE DIRECTORY '{url}/{name}' USING parquet {query}"
        )
    return job
