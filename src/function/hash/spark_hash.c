/* spark_hash.c: Murmur3 and xxHash64 of values, laid out as Spark lays them out. */
#include "function/hash/spark_hash.h"

#include "base/os/simd.h"
#include "function/registry.h"
#include "value/number/lanes.h"
#include "value/number/wide_integer.h"

#include <math.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

static ALWAYS_INLINE uint32_t rotate(uint32_t value, int bits) { return value << bits | value >> (32 - bits); }
static ALWAYS_INLINE uint64_t rotate_64(uint64_t value, int bits) { return value << bits | value >> (64 - bits); }
static ALWAYS_INLINE uint32_t scramble(uint32_t word) { return rotate(word * 0xcc9e2d51, 15) * 0x1b873593; }
static ALWAYS_INLINE uint32_t absorb(uint32_t hash, uint32_t word) {
    return rotate(hash ^ scramble(word), 13) * 5 + 0xe6546b64;
}

static ALWAYS_INLINE uint32_t avalanche(uint32_t hash) {
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return hash ^ hash >> 16;
}

static ALWAYS_INLINE uint32_t murmur3(Str bytes, uint32_t hash, bool standard) {
    size_t at = 0;
    for (uint32_t word; at + sizeof(word) <= bytes.size; at += sizeof(word)) {
        memcpy(&word, bytes.data + at, sizeof(word));
        hash = absorb(hash, word);
    }
    uint32_t tail = 0;
    for (; at < bytes.size; at++) {
        tail |= (uint32_t)(uint8_t)bytes.data[at] << (at % 4 * 8);
        hash = standard ? hash : absorb(hash, (uint32_t)(int32_t)(int8_t)bytes.data[at]);
    }
    return avalanche(hash ^ (standard ? scramble(tail) : 0) ^ (uint32_t)bytes.size);
}

uint32_t murmur3_standard(Str bytes, uint32_t seed) { return murmur3(bytes, seed, true); }

static ALWAYS_INLINE uint64_t hash_of(SparkHash kind, const void *data, size_t size, uint64_t seed) {
    return kind == SPARK_MURMUR3 ? murmur3((Str){.data = data, .size = size}, (uint32_t)seed, false)
                                 : XXH64(data, size, seed);
}

uint64_t spark_hash_bytes(SparkHash kind, Str bytes, uint64_t seed) {
    return hash_of(kind, bytes.data, bytes.size, seed);
}

/* As the shortest two's complement, highest byte first. */
static uint64_t hash_wide_decimal(SparkHash kind, Int128 value, uint64_t seed) {
    uint64_t words[] = {__builtin_bswap64((uint64_t)(value >> 64)), __builtin_bswap64((uint64_t)value)};
    size_t spare = (size_t)(wide_leading_zeroes((UInt128)(value ^ value >> 127) | 1) - 1) / 8;
    return hash_of(kind, (const char *)words + spare, sizeof(words) - spare, seed);
}

static uint64_t hash_nested(SparkHash kind, const Vector *vector, size_t row, uint64_t seed) {
    const Vector *base = vector_base(vector);
    ListEntry entry = vector->type->id == TYPE_STRUCT
                          ? (ListEntry){.offset = (uint32_t)vector_slot(vector, row), .size = 1}
                          : VECTOR_AT(ListEntry, vector, row);
    for (uint32_t at = entry.offset; at < entry.offset + entry.size; at++) {
        for (size_t part = 0; part < vector->type->fields.count; part++) {
            seed = spark_hash_row(kind, base->children[part], at, seed);
        }
    }
    return seed;
}

uint64_t spark_hash_row(SparkHash kind, const Vector *vector, size_t row, uint64_t seed) {
    if (!vector_is_valid(vector, row)) {
        return seed;
    }
    if (vector->type->storage == STORAGE_INT64) {
        return hash_of(kind, &VECTOR_AT(int64_t, vector, row), sizeof(int64_t), seed);
    }
    double number = type_is_floating(vector->type) ? vector_double_at(vector, row) + 0.0 : 0;
    number = isnan(number) ? NAN : number;
    if (vector->type->id == TYPE_CALENDAR) {
        const CalendarInterval *interval = &VECTOR_AT(CalendarInterval, vector, row);
        seed = hash_of(kind, &interval->micros, sizeof(int64_t), seed);
        return hash_of(kind, &interval->months, sizeof(int32_t), hash_of(kind, &interval->days, sizeof(int32_t), seed));
    }
    switch (vector->type->storage) {

    case STORAGE_INT128: return hash_wide_decimal(kind, VECTOR_AT(Int128, vector, row), seed);
    case STORAGE_FLOAT: return hash_of(kind, &(float){(float)number}, sizeof(float), seed);
    case STORAGE_DOUBLE: return hash_of(kind, &number, sizeof(number), seed);
    case STORAGE_STRING: return spark_hash_bytes(kind, vector_str_at(vector, row), seed);
    case STORAGE_LIST:
    case STORAGE_STRUCT: return hash_nested(kind, vector, row, seed);
    default: return hash_of(kind, &(int32_t){(int32_t)vector_integer_at(vector, row)}, sizeof(int32_t), seed);
    }
}

/* As hash_of for 4 or 8 bytes, in a form that vectorises. */
static ALWAYS_INLINE uint64_t hash_word(SparkHash kind, uint64_t word, size_t size, uint64_t seed) {
    if (kind == SPARK_MURMUR3) {
        uint32_t hash = absorb((uint32_t)seed, (uint32_t)word);
        return avalanche((size == 8 ? absorb(hash, (uint32_t)(word >> 32)) : hash) ^ (uint32_t)size);
    }
    uint64_t hash = seed + XXH_PRIME64_5 + size;
    if (size == 8) {
        hash =
            rotate_64(hash ^ rotate_64(word * XXH_PRIME64_2, 31) * XXH_PRIME64_1, 27) * XXH_PRIME64_1 + XXH_PRIME64_4;
    } else {
        hash = rotate_64(hash ^ (uint32_t)word * XXH_PRIME64_1, 23) * XXH_PRIME64_2 + XXH_PRIME64_3;
    }
    hash = (hash ^ hash >> 33) * XXH_PRIME64_2;
    hash = (hash ^ hash >> 29) * XXH_PRIME64_3;
    return hash ^ hash >> 32;
}

/* Spark takes the last bytes one at a time. How many there are is too hard to predict for a branch. */
static ALWAYS_INLINE uint32_t murmur3_of_view(const StringView *view, uint32_t hash) {
    Str bytes = view_str(view);
    size_t whole = bytes.size / 4 * 4, rest = bytes.size % 4;
    uint32_t word;
    for (size_t at = 0; at < whole; at += sizeof(word)) {
        memcpy(&word, bytes.data + at, sizeof(word));
        hash = absorb(hash, word);
    }
    /* The view's own size comes before a short text, so these four bytes exist. */
    memcpy(&word, bytes.data + bytes.size - sizeof(word), sizeof(word));
    for (size_t at = 1; at < sizeof(word); at++) {
        uint32_t taken = -(uint32_t)(at + rest >= sizeof(word));
        hash ^= (hash ^ absorb(hash, (uint32_t)(int32_t)(int8_t)(word >> 8 * at))) & taken;
    }
    return avalanche(hash ^ (uint32_t)bytes.size);
}

static ALWAYS_INLINE uint64_t hash_slot(SparkHash kind, const void *values, size_t row, Storage storage,
                                        uint64_t seed) {
    switch (storage) {
    case STORAGE_INT32: return hash_word(kind, ((const uint32_t *)values)[row], 4, seed);
    case STORAGE_INT64: return hash_word(kind, ((const uint64_t *)values)[row], 8, seed);
    case STORAGE_DOUBLE: {
        double number = ((const double *)values)[row];
        return hash_word(kind, lane_bits(lane_choose(isnan(number), NAN, number + 0.0)), 8, seed);
    }
    default: {
        const StringView *view = (const StringView *)values + row;
        return kind == SPARK_MURMUR3 ? murmur3_of_view(view, (uint32_t)seed)
                                     : XXH64(view_str(view).data, view->size, seed);
    }
    }
}

static ALWAYS_INLINE void hash_loop(SparkHash kind, const Vector *vector, Storage storage, uint64_t *restrict hashes) {
    const void *values = vector->values;
    for (size_t first = 0, count = vector->count; first < count; first += 64) {
        uint64_t valid = vector->validity ? vector->validity[first / 64] : UINT64_MAX;
        for (size_t at = 0, rows = MIN(64, count - first); at < rows; at++) {
            uint64_t seed = hashes[first + at], hash = hash_slot(kind, values, first + at, storage, seed);
            hashes[first + at] = seed ^ ((seed ^ hash) & -(valid >> at & 1));
        }
    }
}

static ALWAYS_INLINE bool hash_by_storage(SparkHash kind, const Vector *vector, uint64_t *hashes) {
    switch (vector->type->storage) {
    case STORAGE_INT32: hash_loop(kind, vector, STORAGE_INT32, hashes); return true;
    case STORAGE_INT64: hash_loop(kind, vector, STORAGE_INT64, hashes); return true;
    case STORAGE_DOUBLE: hash_loop(kind, vector, STORAGE_DOUBLE, hashes); return true;
    case STORAGE_STRING: hash_loop(kind, vector, STORAGE_STRING, hashes); return true;
    default: return false;
    }
}

/* False for a type that has no loop of its own. */
static ALWAYS_INLINE bool hash_column_body(SparkHash kind, const Vector *vector, uint64_t *hashes) {
    return kind == SPARK_MURMUR3 ? hash_by_storage(SPARK_MURMUR3, vector, hashes)
                                 : hash_by_storage(SPARK_XXHASH64, vector, hashes);
}
SIMD_WIDE_FUNCTION(bool, hash_column, (SparkHash kind, const Vector *vector, uint64_t *hashes), (kind, vector, hashes))

void spark_hash_rows(SparkHash kind, const Vector *vector, uint64_t *hashes) {
    if (simd_level != SIMD_PORTABLE && hash_column(kind, vector, hashes)) {
        return;
    }
    for (size_t row = 0; row < vector->count; row++) {
        hashes[row] = spark_hash_row(kind, vector, row, hashes[row]);
    }
}

static bool hash_values(Call *call, const Vector *const *args, Vector *out, UNUSED Error *err) {
    SparkHash kind = (SparkHash)call->function->variant;
    size_t count = out->count;
    uint64_t *hashes = kind == SPARK_MURMUR3 ? arena_allocate(call->scratch, count * sizeof(uint64_t)) : out->values;
    for (size_t row = 0; row < count; row++) {
        hashes[row] = SPARK_HASH_SEED;
    }
    for (size_t at = 0; at < call->count; at++) {
        spark_hash_rows(kind, args[at], hashes);
    }
    uint32_t *narrow = out->values;
    for (size_t row = 0; kind == SPARK_MURMUR3 && row < count; row++) {
        narrow[row] = (uint32_t)hashes[row];
    }
    return true;
}

static bool bind_hash(Binding *binding, Error *err) {
    for (size_t at = 0; at < binding->count; at++) {
        if (type_contains(binding->types[at], TYPE_MAP) && !semantics_has(binding->semantics, WITH_HASH_OF_MAPS)) {
            return error_set(err, ERR_HASH_MAP_TYPE, param_call(binding));
        }
    }
    return true;
}

#define FLAGS (FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL | FUNCTION_NEVER_FAILS)

static const Function functions[] = {
    {.name = "hash",
     .signature = "any, any... -> int",
     .summary = "The Murmur3 hash of some values.",
     .flags = FLAGS,
     .variant = SPARK_MURMUR3,
     .bind = bind_hash,
     .kernel = hash_values},
    {.name = "xxhash64",
     .signature = "any, any... -> bigint",
     .summary = "The 64-bit xxHash of some values.",
     .flags = FLAGS,
     .variant = SPARK_XXHASH64,
     .bind = bind_hash,
     .kernel = hash_values},
};
FUNCTION_FAMILY(spark_hash, functions);
