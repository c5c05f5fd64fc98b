"""PySpark's RDDs. The engine schedules, shuffles and stores them; workers run their functions.

Driver:  lineage (the graph), transformations, actions, pairs and api (the class RDD, a layer in each),
         context (the sources), frames (to and from DataFrames), link (the messages), jobs (their record).
Worker:  tasks (one partition), steps, combining, files, sequence_files.
Both:    shared (broadcasts and accumulators).
"""
