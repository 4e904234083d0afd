/*
 * The fingerprints by which dedupe compares a record. Work folders store them, so they are fixed.
 *
 * A record without a signature has one: the hash, with the seed 0, of a piece for each value. A
 * piece is a letter, a size in 8 little-endian bytes, and that many bytes. The letter is s for a
 * string's label, w for its words and signs, and j for any other value's canonical JSON, which
 * --words cuts around each string that is not a key. A string with a signature gives an empty m.
 *
 * Band b of a signature is hashed as values of 4 little-endian bytes, with the seed b + 1. That of
 * a record's first signature is joined with that of each later one, and last, if there is more than
 * one piece, with the hash of the pieces. Under --lines, a line is a string without its line end.
 */
#ifndef FM_DEEPMAP_DEDUPE_IDENTITY_H
#define FM_DEEPMAP_DEDUPE_IDENTITY_H

#include "deepmap/dedupe/minhash.h"
#include "deepmap/engine/job.h"

/* dedupe's own options. */
typedef struct {
    fm_texts by;
    bool words;
    bool near;
    bool fold_digits;
    uint64_t ngram; /* 0 if it is not used */
    uint64_t bands;
    uint64_t band_size;
    bool lines;
    uint64_t min_length;
} fm_identity_settings;

/* Gives --near its defaults, which are FineWeb's. */
void fm_identity_settle(fm_identity_settings *settings);

/* One for each thread. A zeroed one is ready to be opened. */
typedef struct {
    const fm_identity_settings *settings;
    fm_field *fields;
    size_t field_count;
    fm_field_value *values; /* under --by or --at; those under --at have no label */
    size_t value_count;
    size_t value_capacity;
    fm_word_list words;
    fm_minhash minhash;
    fm_buffer text;
    fm_buffer folded;
    fm_scanner scanner;
    fm_fingerprint *prints; /* under --near, with room for as many bands again */
} fm_identity;

/* It may have been opened before. Close it after a failure too. */
bool fm_identity_open(fm_identity *identity, const fm_identity_settings *options, fm_error *error);

/* Fills `prints` for the job's record. It has none if nothing is picked but null or "". */
bool fm_identify(fm_identity *identity, fm_job *job, size_t *count, fm_error *error);

/* The same, as if this node were all that --at picks. */
bool fm_identify_alone(fm_identity *identity, fm_job *job, const fm_json *node, size_t *count,
                       fm_error *error);

/* The fingerprint of a string that is compared whole. */
bool fm_identify_text(fm_identity *identity, fm_span text, fm_fingerprint *print, fm_error *error);

/* Refuses --near for a record in which nothing is named, if it has several values. */
bool fm_check_one_text(const fm_json *record, const char *advice, fm_error *error);

/* Leaves in `text` what dedupe would hash if this node were all that --at picks. */
bool fm_identify_node(fm_identity *identity, fm_job *job, const fm_json *node, bool by_words,
                      fm_error *error);

void fm_identity_close(fm_identity *identity);

#endif
