"""Functions of the session, the task and the file, and random values."""

from bench.functions.calls.call import Call, Calls

CONSTANTS = """curdate current_catalog current_database current_date current_schema current_timestamp current_timezone
    current_user localtimestamp now session_user typeof unwrap_udt user version"""
OF_THE_TASK = "input_file_block_length input_file_block_start monotonically_increasing_id spark_partition_id"

CALLS: Calls = {
    **{name: [] for name in CONSTANTS.split()},
    **{name: [Call(f"{name}()", has_peer=False)] for name in OF_THE_TASK.split()},
    "input_file_name": [Call("input_file_name()", has_peer=False)],
    **{name: [Call(f"{name}(7)", "random()", is_compared=False)] for name in ("rand", "random")},
    "randn": [Call("randn(7)", has_peer=False)],
    "randstr": [Call("randstr(12, 7)", has_peer=False)],
    "shuffle": [Call("shuffle(numbers, 7)", has_peer=False)],
    "uniform": [Call("uniform(1, 100, 7)", "(1 + floor(random() * 99))::INT", is_compared=False)],
    "uuid": [Call("uuid(7)", "uuid()::VARCHAR", is_compared=False)],
}
