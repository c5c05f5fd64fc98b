/* file_estimates.c: what the summaries of a few files say about all of a scan's, and those of a few blocks about
 * all of a cache's. */
#include "optimize/cost/estimates.h"

#include "base/hash.h"
#include "format/bad_files.h"
#include "table/scan.h"

#include <math.h>

enum {
    MAX_SAMPLED_FILES = 8,
    MAX_SAMPLED_SPLITS = 16,
    SATURATION = 32, /* a split with this many rows for each value has probably seen all the values in its range */
};

static TableScan scan_of(const Optimizer *optimizer, const Source *source, const Listing *listing) {
    return (TableScan){
        .source = source, .listing = listing, .warnings = optimizer->request->warnings, .wants_estimates = true};
}

/* The `at`-th of `samples` positions, spread from the first of `count` to the last. */
static size_t spread(size_t at, size_t samples, size_t count) {
    return samples > 1 ? at * (count - 1) / (samples - 1) : 0;
}

typedef struct SampledFile {
    const Source *source;
    DataFile file;
} SampledFile;

static const FileSummary *known_summary(const Optimizer *optimizer, const Source *source, const DataFile *file) {
    const SampledFile *known =
        node_map_get_by_number(&optimizer->estimates->sampled_files, hash_bytes(file->path.data, file->path.size) | 1);
    bool is_same = known && str_equal(known->file.path, file->path) && known->file.status.size == file->status.size &&
                   known->file.status.modified == file->status.modified && !known->file.own_source &&
                   !file->own_source && source_equal(known->source, source);
    return is_same ? known->file.summary : NULL;
}

static void remember_summary(Optimizer *optimizer, const Source *source, const DataFile *file) {
    SampledFile sampled = {.source = source, .file = *file};
    node_map_put_by_number(&optimizer->estimates->sampled_files, hash_bytes(file->path.data, file->path.size) | 1,
                           arena_copy(optimizer->arena, &sampled, sizeof(sampled)));
}

bool estimates_sample_files(Optimizer *optimizer, const Source *source, Listing *listing, Error *err) {
    size_t samples = MIN(listing->files.count, MAX_SAMPLED_FILES);
    TableScan scan = scan_of(optimizer, source, listing);
    for (size_t at = 0; at < samples; at++) {
        ScannedFile file = {.scan = &scan, .index = spread(at, samples, listing->files.count)};
        DataFile *listed = &listing->files.items[file.index];
        listed->summary = listed->summary ? listed->summary : known_summary(optimizer, source, listed);
        if (listed->summary) {
            continue;
        }
        FormatContext context = scanned_file_context(&file);
        /* The scan meets a bad file again, and warns of it. */
        if (!scanned_file_summarize(optimizer->arena, &file, err) && !bad_file_is_ignored(&context, err)) {
            return false;
        }
        listed->summary = file.summary;
        remember_summary(optimizer, source, listed);
    }
    return true;
}

static void widen_range(ColumnEstimate *estimate, const Vector *low, const Vector *high, size_t row) {
    double from, to;
    if (estimate_number(low, row, &from) && estimate_number(high, row, &to)) {
        estimate->low = estimate->has_range ? MIN(estimate->low, from) : from;
        estimate->high = estimate->has_range ? MAX(estimate->high, to) : to;
        estimate->has_range = true;
    }
}

/* The statistics of one column in some splits. */
typedef struct ColumnSample {
    ColumnEstimate estimate;
    double most_distinct;
    double densest;
    bool saturated;
} ColumnSample;

static ColumnSample sample_start(double rows) {
    return (ColumnSample){.estimate = {.distinct = rows, .table_rows = rows}, .saturated = true};
}

static void sample_add(ColumnSample *sample, ColumnStatistics found, int64_t split_rows) {
    widen_range(&sample->estimate, found.minimum, found.maximum, 0);
    sample->most_distinct = MAX(sample->most_distinct, (double)found.distinct_count);
    sample->saturated &= found.distinct_count >= 0 && found.distinct_count <= split_rows / SATURATION;
    ColumnEstimate own = {0};
    widen_range(&own, found.minimum, found.maximum, 0);
    sample->densest = fmax(sample->densest, (double)found.distinct_count / (own.high - own.low + 1));
}

static ColumnEstimate sample_estimate(const ColumnSample *sample, const Type *type) {
    ColumnEstimate estimate = sample->estimate;
    double width = estimate.high - estimate.low + 1;
    if (estimate.has_range && !type_is_floating(type)) {
        estimate.distinct = MIN(estimate.table_rows, width);
        estimate.counted = true;
    }
    /* Other splits are taken to add values only where they widen the range. */
    if (sample->saturated && sample->most_distinct > 0) {
        estimate.distinct = fmin(estimate.distinct, estimate.counted ? sample->densest * width : sample->most_distinct);
        estimate.counted = true;
    }
    return estimate;
}

static ColumnEstimate data_column_estimate(Optimizer *optimizer, const Plan *scan, size_t column, double rows) {
    TableScan sampled = scan_of(optimizer, scan->scan.source, scan->scan.listing);
    ColumnSample sample = sample_start(rows);
    for (size_t file = 0; file < scan->scan.listing->files.count; file++) {
        const DataFile *listed = &scan->scan.listing->files.items[file];
        const FileSummary *summary = listed->own_source ? NULL : listed->summary;
        size_t samples = summary ? MIN(summary->splits.count, MAX_SAMPLED_SPLITS) : 0;
        for (size_t at = 0; at < samples; at++) {
            size_t split = spread(at, samples, summary->splits.count);
            ColumnStatistics found = scanned_file_statistics(
                optimizer->arena, &(ScannedFile){.scan = &sampled, .index = file, .summary = summary}, split, column);
            sample_add(&sample, found, summary->splits.items[split].rows);
        }
    }
    return sample_estimate(&sample, type_child(scan->scan.source->data_schema, column));
}

double estimate_stored(Optimizer *optimizer, const Plan *leaf) {
    const PlanHandle *handle = leaf->stored.handle;
    size_t samples = MIN(handle->samples.count, MAX_SAMPLED_SPLITS);
    for (size_t column = 0; column < leaf->columns.count; column++) {
        ColumnSample sample = sample_start(handle->row_count);
        for (size_t at = 0; at < samples; at++) {
            SampledBlock block = handle->samples.items[spread(at, samples, handle->samples.count)];
            sample_add(&sample, block.statistics[column], block.rows);
        }
        const Expr *described = leaf->columns.items[column];
        estimate_record(optimizer, described,
                        samples ? sample_estimate(&sample, described->type)
                                : estimate_of(optimizer, described, handle->row_count));
    }
    return handle->row_count;
}

static double listing_rows(const Listing *listing) {
    double size = 0, sampled_size = 0, sampled_rows = 0;
    for (const DataFile *file = listing->files.items; file < listing->files.items + listing->files.count; file++) {
        size += (double)file->status.size;
        sampled_size += file->summary ? (double)file->status.size : 0;
        sampled_rows += file->summary ? file->summary->estimated_rows : 0;
    }
    return sampled_size > 0 ? fmax(sampled_rows * size / sampled_size, 1) : 1;
}

double estimate_scan(Optimizer *optimizer, const Plan *scan) {
    const Listing *listing = scan->scan.listing;
    double rows = listing->files.count ? listing_rows(listing) : 1;
    ColumnMap used = column_map_of(optimizer->arena, scan->output);
    column_map_add_read(&used, expr_and(optimizer->arena, scan->leaf.filters));
    FieldList fields = scan->scan.source->data_schema->fields;
    for (size_t at = 0; at < scan->columns.count; at++) {
        if (!column_map_get(&used, scan->columns.items[at]->id)) {
            continue;
        }
        ColumnEstimate estimate = {.distinct = MAX(listing->partition_count, 1), .table_rows = rows, .counted = true};
        if (at < fields.count) {
            estimate = data_column_estimate(optimizer, scan, at, rows);
        }
        for (size_t row = 0; at >= fields.count && row < listing->partition_count; row++) {
            const Vector *values = listing->partition_values[at - fields.count];
            widen_range(&estimate, values, values, row);
        }
        estimate_record(optimizer, scan->columns.items[at], estimate);
    }
    return rows;
}
