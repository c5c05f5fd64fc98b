/* json_options.c: reading and checking the options. */
#include "record/json_options.h"

JsonOptions *json_options_parse(Arena *arena, Options options, Semantics semantics, PatternUse use, Error *err) {
    JsonOptions *json = ARENA_NEW(arena, JsonOptions);
    *json = (JsonOptions){.syntax = {.single_quotes = true, .non_numbers = true}, .omits_nulls = true};
    const struct {
        const char *name;
        bool *value;
    } flags[] = {
        {"allowSingleQuotes", &json->syntax.single_quotes},
        {"allowComments", &json->syntax.comments},
        {"allowUnquotedFieldNames", &json->syntax.bare_names},
        {"allowNumericLeadingZeros", &json->syntax.leading_zeroes},
        {"allowBackslashEscapingAnyCharacter", &json->syntax.any_escape},
        {"allowUnquotedControlChars", &json->syntax.raw_controls},
        {"allowNonNumericNumbers", &json->syntax.non_numbers},
        {"primitivesAsString", &json->scalars_are_strings},
        {"prefersDecimal", &json->prefers_decimals},
        {"inferTimestamp", &json->infers_timestamps},
        {"dropFieldIfAllNull", &json->drops_null_columns},
        {"ignoreNullFields", &json->omits_nulls},
        {"pretty", &json->is_pretty},
        {"writeNonAsciiCharacterAsCodePoint", &json->writes_ascii},
    };
    bool ok = !options_get(options, "singleVariantColumn").data || error_unsupported(err, "the type VARIANT");
    for (size_t at = 0; ok && at < COUNT_OF(flags); at++) {
        ok = option_flag(options, flags[at].name, flags[at].value, err);
    }
    return ok && record_options_parse(arena, options, semantics, use, &json->record, err) ? json : NULL;
}
