"""The comparison of expressions with Spark calls every function, and accepts only what the manual says."""

import re
from pathlib import Path

from differential.expression_differences import LISTED
from differential.expression_generator import AGGREGATE_FORMS, FORMS

DOCS = Path(__file__).parents[2] / "docs"

# These are no function of one row's values, or are not in Spark 4.1's package, as those of Avro and vectors.
# Other tests have them.
NOT_COMPARED = """
    curdate current_catalog current_database current_date current_schema current_timestamp current_user localtimestamp
    now session_user user version rand randn random randstr shuffle uniform uuid monotonically_increasing_id
    spark_partition_id input_file_block_length input_file_block_start input_file_name
    cume_dist dense_rank lag lead nth_value ntile percent_rank rank row_number grouping grouping_id window window_time
    explode explode_outer inline inline_outer json_tuple posexplode posexplode_outer range stack unwrap_udt
    from_avro schema_of_avro to_avro
    vector_avg vector_cosine_similarity vector_inner_product vector_l2_distance vector_norm vector_normalize vector_sum
"""


def test_every_function_is_compared():
    functions = set(re.findall(r"^\| `(\w+)\(", (DOCS / "functions.md").read_text(), re.MULTILINE))
    forms = [form for forms in FORMS.values() for form in forms] + AGGREGATE_FORMS
    named = set(re.findall(r"(?<![$@\w])\w+", " ".join(forms).lower()))
    assert functions - named == set(NOT_COMPARED.split())


def test_every_accepted_difference_is_in_the_manual():
    manual = (DOCS / "expressions.md").read_text()
    assert [words for words in LISTED if words not in manual] == []
