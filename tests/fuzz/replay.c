/* Stands in for libFuzzer: gives a target each file named, and each of its shorter starts. */
#include "fuzz.h"

enum {
    LARGEST_INPUT = 8192,
};

/* The copy is of the exact size, so that a sanitizer sees a read past its end. */
static void replay(const uint8_t *bytes, size_t size)
{
    uint8_t *copy = malloc(FM_MAX(size, (size_t)1));
    expect(copy != NULL);
    memcpy(copy, bytes, size);
    LLVMFuzzerTestOneInput(copy, size);
    free(copy);
}

int main(int argc, char **argv)
{
    expect(argc > 1);
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        uint8_t bytes[LARGEST_INPUT];
        FILE *file = fopen(argv[i], "rb");
        expect(file != NULL);
        const size_t size = fread(bytes, 1, sizeof bytes, file);
        expect(feof(file) && fclose(file) == 0);
        for (size_t cut = 0; cut <= size; cut++) {
            replay(bytes, cut);
        }
    }
    return 0;
}
