// Writes words of the Random123 library's own engines: random123 ENGINE ROUNDS KEY OFFSET COUNT.

#include <Random123/philox.h>
#include <Random123/threefry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc != 6) return 2;
    unsigned rounds = atoi(argv[2]);
    uint64_t key = strtoull(argv[3], NULL, 10), offset = strtoull(argv[4], NULL, 10), count = strtoull(argv[5], NULL, 10);
    for (uint64_t i = offset; i < offset + count; i++) {
        uint32_t word;
        if (strcmp(argv[1], "philox") == 0) {
            word = philox4x32_R(rounds, (philox4x32_ctr_t){{i / 4, i / 4 >> 32}}, (philox4x32_key_t){{key, key >> 32}}).v[i % 4];
        } else {
            word = threefry2x32_R(rounds, (threefry2x32_ctr_t){{i / 2, i / 2 >> 32}}, (threefry2x32_key_t){{key, key >> 32}}).v[i % 2];
        }
        fwrite(&word, sizeof word, 1, stdout);
    }
}
