# The entry points. Each target installs what it lacks: Debian packages with apt, Python packages into .venv.
PYTHON := .venv/bin/python
RESULTS := build/results
PYTEST = $(PYTHON) -m pytest -q -n auto --junitxml=$(RESULTS)/$@.xml
C_FILES = $(shell find src tests include bench examples -name '*.[ch]')

.PHONY: all demo test test-harsh test-bytes test-spilled test-unoptimized test-sanitized test-threads test-faults \
	test-fuzz test-random test-browser test-spark test-differential test-cluster soak fuzz bench lint format library \
	test-library test-package test-doctests test-golden coverage record install clean

all:
	@tools/install-packages build
	@test -f build/build.ninja || cmake -S . -B build -G Ninja $(CMAKE_FLAGS)
	@ninja -C build

demo: all
	@examples/nightly/run build/firesteel build/demo

test: all .venv/test
	@ninja -C build unit_tests
	$(PYTEST) tests

# The tests of what queries give. Those of formats, commits and servers do not depend on how a query runs.
HARSH_TESTS = $(addprefix tests/,sql cache incremental/test_division.py dataframe exec function optimize rdd worker)

test-harsh: test-bytes test-spilled test-unoptimized

# Every stage and block passes through bytes, and the portable kernels run. The spilled run takes those for AVX2.
test-bytes: SETTINGS = spark.firesteel.executor=bytes spark.firesteel.simd=false
test-spilled: SETTINGS = spark.firesteel.spill=always spark.firesteel.simd=avx2
test-unoptimized: SETTINGS = spark.firesteel.optimizer=false
test-bytes test-spilled test-unoptimized: all .venv/test
	FIRESTEEL_CONF='$(SETTINGS)' $(PYTEST) $(HARSH_TESTS)

test-browser: all .venv/test .venv/browser
	@tools/install-packages browser
	$(PYTHON) -m pytest -q --junitxml=$(RESULTS)/$@.xml tests/browser

# These would take a third of its time, and other tests of joins, reruns and transactions run the same code.
UNSANITIZED_TESTS = exec/joins/test_random_joins.py exec/joins/test_join_errors.py incremental/test_division.py \
	io/test_s3_transactions.py

test-sanitized: .venv/test
	@tools/install-packages build
	@cmake -S . -B build/sanitized -G Ninja -DCMAKE_BUILD_TYPE=Debug -DFIRESTEEL_SANITIZE=ON > /dev/null
	@ninja -C build/sanitized firesteel unit_tests
	FIRESTEEL=$(CURDIR)/build/sanitized/firesteel $(PYTEST) tests $(addprefix --ignore tests/,$(UNSANITIZED_TESTS))

# A short round: queries on several threads, overlapping jobs, and concurrent clients and writers. The faults of
# commits are left out, since one thread meets them.
THREAD_TESTS = $(addprefix tests/,sql unit server exec/test_scheduling.py exec/joins/test_join_oracle.py \
	exec/joins/test_dataframe_joins.py table/test_concurrency.py \
	connect/test_connect_server.py connect/test_soak.py)

test-threads: .venv/test
	@tools/install-packages build
	@cmake -S . -B build/threads -G Ninja -DCMAKE_BUILD_TYPE=Debug -DFIRESTEEL_SANITIZE_THREADS=ON > /dev/null
	@ninja -C build/threads firesteel unit_tests
	FIRESTEEL=$(CURDIR)/build/threads/firesteel TSAN_OPTIONS=halt_on_error=1 $(PYTEST) $(THREAD_TESTS) -k 'not commit_faults'

# The counters are atomic, because gcov derives most counts from a few, and a lost update would corrupt them.
# Each process adds its counts when it exits, so a process that a test kills adds nothing.
coverage: .venv/test
	@tools/install-packages build
	@cmake -S . -B build/coverage -G Ninja -DCMAKE_BUILD_TYPE=Coverage \
		-DCMAKE_C_FLAGS_COVERAGE='-O0 --coverage -fprofile-update=atomic -DFIRESTEEL_ASSERTS' > /dev/null
	@ninja -C build/coverage firesteel unit_tests
	@find build/coverage -name '*.gcda' -delete
	FIRESTEEL=$(CURDIR)/build/coverage/firesteel $(PYTEST) tests
	@$(PYTHON) tools/check_coverage.py build/coverage

# Every allocation and file-system call of each kind of write fails in turn, where `make test` takes a sample.
test-faults: all .venv/test
	@ninja -C build commit_faults_test
	FIRESTEEL_EVERY_FAULT=1 $(PYTEST) tests/unit/test_units.py -k commit_faults

# Real Spark has its own environment, because the Spark Connect client installs the same package. It has its own
# process too, because a Firesteel session takes over PySpark's classes.
test-spark: all .venv-spark/installed
	.venv-spark/bin/python -m pytest -q tests/spark/test_exchange.py
	.venv-spark/bin/python -m pytest -q tests/spark/test_rdd_examples.py
	.venv-spark/bin/python -m pytest -q tests/spark/test_settings_list.py

# SCRIPTS='tests/sql/query/joins.sql' chooses the scripts whose answers are replaced with real Spark's.
record: .venv-spark/installed
	PYTHONPATH=tests .venv-spark/bin/python tests/spark/record_answers.py $(SCRIPTS)

# DIFFERENTIAL='--seed 7 patterns=500' chooses the seed, the suites and their sizes.
test-differential: all .venv/test .venv-spark/installed
	cd tests && ../$(PYTHON) -m differential $(DIFFERENTIAL)

# Real services, which are installed first and then run where they can reach nothing but each other.
test-cluster: all .venv/test .venv/ray .venv-spark/installed .venv-seaweedfs/bin/weed
	@tools/install-packages cluster
	tools/loopback-only $(PYTHON) -m pytest -q --junitxml=$(RESULTS)/$@.xml $(or $(TESTS),tests/cluster)

# The pass rates of docs/compatibility.md. ONLY='-v *.array_*' chooses by name, and shows the differences.
test-doctests: all .venv/test
	set -f; PYTHONPATH=tests:python $(PYTHON) -m conformance.doctests $(ONLY)

test-golden: all .venv/test
	$(if $(SUITE),,$(error SUITE must name a folder of Spark's golden files))
	set -f; PYTHONPATH=tests:python $(PYTHON) -m conformance.golden '$(SUITE)' $(ONLY)

test-random: all .venv/test
	cd tests && ../$(PYTHON) -m random_queries.compare 0 1050

soak: all .venv/test
	cd tests && ../$(PYTHON) soak.py 10000

# A fuzzed plan can name an object store, so the targets run where there is none.
fuzz: all .venv/test
	@tools/install-packages fuzz
	@tools/install-packages cluster
	@cmake -S . -B build/fuzzing -G Ninja -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DFIRESTEEL_FUZZ=ON > /dev/null
	@ninja -C build/fuzzing fuzzers
	tools/loopback-only $(PYTHON) tests/fuzz/run.py build/fuzzing $(FUZZ)

# A short round from the seeds alone.
test-fuzz:
	@rm -rf build/fuzzing/short
	@$(MAKE) --no-print-directory fuzz FUZZ='--seed 1 --runs 5000 --corpus build/fuzzing/short'

# Ray calls outside addresses, so its suite runs where there are none.
bench: all .venv-spark/bench $(if $(filter cluster,$(SUITES)),.venv-spark/ray)
	@ninja -C build bench_pairs bench_library bench_lock_counter
	$(if $(filter cluster,$(SUITES)),tools/loopback-only) .venv-spark/bin/python -m bench $(SUITES)

lint: all .venv/lint .venv/test
	@tools/install-packages lint
	@clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) tools/check_layout.py
	@$(PYTHON) tools/check_style.py $(filter %.c,$(C_FILES))
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(PYTHON) -m mypy
	@mkdir -p build/lint && sed 's/ -fvect-cost-model=dynamic//' build/compile_commands.json > build/lint/compile_commands.json
	@printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -n 8 -P $(shell nproc) clang-tidy -p build/lint --quiet \
		--extra-arg=-fno-caret-diagnostics --extra-arg=-I$(CURDIR)/include --extra-arg=-isystem$(CURDIR)/build/wire \
		--extra-arg='-DFUZZED_FORMAT="csv"'

format: .venv/lint
	@tools/install-packages lint
	@clang-format -i $(C_FILES)
	$(PYTHON) -m ruff format .

# The libraries need position-independent objects, so they have a build of their own.
library:
	@tools/install-packages build
	@cmake -S . -B build/library -G Ninja -DFIRESTEEL_LIBRARY=ON -DFIRESTEEL_TESTS=OFF $(CMAKE_FLAGS) > /dev/null
	@ninja -C build/library shared_library static_library

test-library: library .venv/test
	@cmake --install build/library --prefix build/installed > /dev/null
	FIRESTEEL_PREFIX=$(CURDIR)/build/installed $(PYTEST) tests/library/test_installed.py

# Two whole builds, by pip: a wheel of this checkout, and its last commit.
test-package: .venv/test
	@tools/install-packages build
	$(PYTHON) -m pytest -q tests/package/test_installation.py

install: library
	@ninja -C build/library
	cmake --install build/library $(if $(PREFIX),--prefix $(PREFIX))

clean:
	rm -rf build

$(PYTHON):
	@tools/install-packages python
	python3 -m venv .venv

.venv/%: tools/requirements/%.txt | $(PYTHON)
	$(PYTHON) -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

.venv-spark/installed: tools/requirements/spark.txt
	@tools/install-packages python
	@command -v java > /dev/null || tools/install-packages java
	python3 -m venv .venv-spark
	.venv-spark/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

.venv-spark/bench .venv-spark/ray: .venv-spark/%: tools/requirements/%.txt .venv-spark/installed
	.venv-spark/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@

.venv-seaweedfs/bin/weed:
	micromamba create --yes --quiet --prefix $(CURDIR)/.venv-seaweedfs --channel conda-forge seaweedfs=4.18
