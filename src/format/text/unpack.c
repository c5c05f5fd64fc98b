/* unpack.c: choosing the codec. */
#include "format/text/unpack.h"

#include "io/compression/file_codec.h"

typedef struct Unpacked {
    Stream stream;
    Stream *source;
    File *file;
} Unpacked;

static bool read_unpacked(Stream *stream, char *into, size_t room, size_t *size, Error *err) {
    const Unpacked *own = (Unpacked *)stream;
    if (own->source->read(own->source, into, room, size, err)) {
        return true;
    }
    return err->condition == ERR_CORRUPT_COMPRESSED_DATA &&
           error_corrupt(err, own->file, "its compressed data is damaged or cut short");
}

static Stream *decompress(Arena *arena, const FileCodec *codec, File *file, Stream *source) {
    Unpacked *own = ARENA_NEW(arena, Unpacked);
    *own = (Unpacked){.stream = {.read = read_unpacked}, .source = file_codec_open(arena, codec, source), .file = file};
    return &own->stream;
}

static bool check_is_text(const Reporter *reporter, Str start, Error *err) {
    const struct {
        Str magic;
        const char *kind;
        const char *fix;
    } kinds[] = {
        {.magic = STR("PK\x03\x04"),
         .kind = "a zip archive or an Excel workbook",
         .fix = "Unpack it, or save it as text"},
        {.magic = STR("\xd0\xcf\x11\xe0\xa1\xb1"),
         .kind = "an Excel workbook or another Office document",
         .fix = "Save it as text"},
        {.magic = STR("\xfd\x37\x7a\x58\x5a\0"),
         .kind = "compressed with xz",
         .fix = "Unpack it, or compress it with gzip"},
        {.magic = STR("\x37\x7a\xbc\xaf\x27\x1c"),
         .kind = "a 7z archive",
         .fix = "Unpack it, or compress it with gzip"},
        {.magic = STR("\x04\x22\x4d\x18"),
         .kind = "compressed with the lz4 command",
         .fix = "Unpack it, or compress it with gzip"},
        {.magic = STR("\x89LZO\0"), .kind = "compressed with lzop", .fix = "Unpack it, or compress it with gzip"},
        {.magic = STR("PAR1\x15"), .kind = "a Parquet file", .fix = "Read it with the format parquet"},
        {.magic = STR("SEQ\x06"), .kind = "a Hadoop sequence file", .fix = "Convert it to text"},
    };
    for (size_t at = 0; at < COUNT_OF(kinds); at++) {
        if (str_starts_with(start, kinds[at].magic)) {
            return reporter_doubt(reporter, 0, kinds[at].fix, err, "it is %s, not text", kinds[at].kind);
        }
    }
    return true;
}

Stream *unpack_open(Arena *arena, const Reporter *reporter, uint64_t size, bool *is_disguised, Error *err) {
    File *file = reporter->file;
    Stream *stream = stream_of_file(arena, file, reporter->offset, size);
    const FileCodec *named = file_codec_of_path(str_from(file_path(file)));
    *is_disguised = false;
    if (named) {
        stream = decompress(arena, named, file, stream);
    }
    if (reporter->offset) {
        return stream;
    }
    Str start;
    if (!stream_peek(arena, &stream, STREAM_PEEK_SIZE, &start, err) || !check_is_text(reporter, start, err)) {
        return NULL;
    }
    const FileCodec *marked = file_codec_of_start(start);
    if (marked && !reporter->is_strict) {
        reporter_line(reporter, 0, "it is compressed, but is read as plain text. End its name in %s",
                      file_codec_suffix(marked));
    }
    *is_disguised = marked && reporter->is_strict;
    return *is_disguised ? decompress(arena, marked, file, stream) : stream;
}

bool unpack_may_apply(const File *file, Str start) {
    return file_codec_of_path(str_from(file_path(file))) || file_codec_of_start(start);
}
