"""PySpark's RDDs. The engine schedules, shuffles, stores, lists and commits; workers run the functions.

Driver:  link (the messages), jobs (their record), job_context (what a job needs of SparkContext),
         lineage (the graph), transformations, actions, pairs and api (the class RDD, a layer in each),
         context (the sources), frames (to and from DataFrames), object_files (text on S3).
Worker:  tasks (one partition), steps, combining, sequence_files.
Both:    files (local ones), shared (broadcasts and accumulators).
"""
