"""A Hive Metastore over dictionaries, for the tests that need no Java. tests/cluster checks against the real one.

Records are kept as they arrive, as dicts from the field numbers of Hive's Thrift interface to values.
"""

import contextlib
import operator
import re
import socketserver
import threading
from pathlib import Path
from urllib.parse import unquote

from hive_thrift import REPLY, Map, message, read_message

NAME, DATABASE, STORAGE, PARTITION_KEYS, PARAMETERS, TABLE_TYPE = 1, 2, 7, 8, 9, 12
VALUES, PARTITION_STORAGE, PARTITION_PARAMETERS = 1, 6, 7
DATABASE_LOCATION, STORAGE_LOCATION = 3, 2
COMPARISONS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Refusal(Exception):
    """An exception that a method declares. `field` is its number in the method's result."""

    def __init__(self, field, text):
        self.field, self.text = field, text


def found(records, key, field):
    if key not in records:
        raise Refusal(field, f"{key} does not exist")
    return records[key]


def add(records, key, record):
    if key in records:
        raise Refusal(1, f"{key} already exists")
    records[key] = record


def values_of(name):
    return tuple(unquote(part.split("=", 1)[1]) for part in name.split("/"))


def escape(value):
    return re.sub(r"""[\x00-\x1f"#%'*/:=?\\{\[\]^]""", lambda match: f"%{ord(match[0]):02X}", value)


def folder_of(storage):
    return Path(storage[STORAGE_LOCATION].removeprefix("file:"))


def move(storage, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        folder_of(storage).rename(target)
    storage[STORAGE_LOCATION] = f"file:{target}"


class MemoryMetastore:
    """Each public method is the call of that name. `calls` lists those that were made, with their arguments."""

    def __init__(self, warehouse):
        self.databases = {"default": {NAME: "default", DATABASE_LOCATION: f"file:{warehouse}", 4: Map()}}
        self.tables, self.partitions, self.functions = {}, {}, {}
        self.calls = []
        self.refused = set()  # the methods that fail

    def set_ugi(self, user, groups):
        return [user]

    def get_all_databases(self):
        return list(self.databases)

    def get_database(self, name):
        return found(self.databases, name, 1)

    def create_database(self, record):
        add(self.databases, record[NAME], record)

    def alter_database(self, name, record):
        self.databases[name] = record

    def drop_database(self, name, deletes_data, cascades):
        assert not deletes_data
        del self.databases[name]

    def get_table_meta(self, database, pattern, kinds):
        return [{1: key[0], 2: key[1], 3: table[TABLE_TYPE]} for key, table in self.tables.items()]

    def get_table(self, database, name):
        return found(self.tables, (database, name), 2)

    def create_table(self, record):
        add(self.tables, (record[DATABASE], record[NAME]), record)
        self.partitions[record[DATABASE], record[NAME]] = {}

    def drop_table(self, database, name, deletes_data):
        assert not deletes_data
        found(self.tables, (database, name), 1)
        del self.tables[database, name], self.partitions[database, name]

    def alter_table_with_environment_context(self, database, name, record, context):
        old, key = found(self.tables, (database, name), 1), (database, record[NAME])
        if record[NAME] != name:
            add(self.tables, key, record)
            del self.tables[database, name]
            self.partitions[key] = self.partitions.pop((database, name))
            if old[TABLE_TYPE] == "MANAGED_TABLE":
                self._move_table(key)
        self.tables[key] = record

    def _move_table(self, key):
        storage = self.tables[key][STORAGE]
        before = storage[STORAGE_LOCATION]
        move(storage, folder_of(storage).with_name(key[1]))
        for partition in self.partitions[key].values():
            own = partition[PARTITION_STORAGE]
            own[STORAGE_LOCATION] = own[STORAGE_LOCATION].replace(f"{before}/", f"{storage[STORAGE_LOCATION]}/")

    def _columns(self, database, table):
        return [column[NAME] for column in self.tables[database, table][PARTITION_KEYS]]

    def _partition_name(self, database, table, values):
        pairs = zip(self._columns(database, table), values, strict=True)
        return "/".join(f"{column}={escape(value)}" for column, value in pairs)

    def get_partition_names(self, database, table, most):
        return sorted(self._partition_name(database, table, values) for values in self.partitions[database, table])

    def get_partitions_by_names(self, database, table, names):
        records = self.partitions[database, table]
        return [records[values] for values in map(values_of, names) if values in records]

    def get_partitions_by_filter(self, database, table, text, most):
        """Takes `(a = 1 or a = 2) and (b < "x")`. Like Hive, it compares integers as numbers and the rest as text."""

        def holds(comparison, row):
            column, sign, constant = comparison.split(" ")
            if not re.fullmatch(r"-?\d+", constant):
                return COMPARISONS[sign](row[column], constant.strip('"'))
            return row[column] != "__HIVE_DEFAULT_PARTITION__" and COMPARISONS[sign](int(row[column]), int(constant))

        def matches(values):
            row = dict(zip(self._columns(database, table), values, strict=True))
            return all(any(holds(one, row) for one in group.split(" or ")) for group in text[1:-1].split(") and ("))

        return [record for values, record in self.partitions[database, table].items() if matches(values)][:most]

    def add_partitions_req(self, request):
        for record in request[3]:
            self.partitions[request[1], request[2]].setdefault(tuple(record[VALUES]), record)
        return {}

    def drop_partitions_req(self, request):
        assert not request[4], "the metastore is never asked to delete files"
        for name in request[3][1]:
            self.partitions[request[1], request[2]].pop(values_of(name), None)
        return {}

    def alter_partitions_with_environment_context(self, database, table, records, context):
        self.partitions[database, table] |= {tuple(record[VALUES]): record for record in records}

    def rename_partition(self, database, table, values, record):
        add(self.partitions[database, table], tuple(record[VALUES]), record)
        del self.partitions[database, table][tuple(values)]
        if self.tables[database, table][TABLE_TYPE] == "MANAGED_TABLE":
            root = folder_of(self.tables[database, table][STORAGE])
            move(record[PARTITION_STORAGE], root / self._partition_name(database, table, record[VALUES]))

    def get_functions(self, database, pattern):
        return [name for home, name in self.functions if home == database]

    def get_function(self, database, name):
        return found(self.functions, (database, name), 2)

    def create_function(self, record):
        add(self.functions, (record[DATABASE], record[NAME]), record)

    def drop_function(self, database, name):
        found(self.functions, (database, name), 1)
        del self.functions[database, name]

    def _answer(self, method, arguments):
        self.calls.append((method, *arguments))
        try:
            if method in self.refused:
                raise Refusal(3, "not today")
            result = getattr(self, method)(*arguments)
        except Refusal as refusal:
            return {refusal.field: {1: refusal.text}}
        return {} if result is None else {0: result}


@contextlib.contextmanager
def serving(metastore):
    """Gives its URI, on loopback."""
    lock = threading.Lock()

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with contextlib.suppress(EOFError, ConnectionError):
                while True:
                    method, sequence, arguments, _ = read_message(self.rfile)
                    with lock:
                        reply = message(REPLY, method, sequence, metastore._answer(method, arguments.values()))
                    self.wfile.write(reply)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,)).start()
        try:
            yield f"thrift://127.0.0.1:{listener.server_address[1]}"
        finally:
            listener.shutdown()
