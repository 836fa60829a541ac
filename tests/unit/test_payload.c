/* SPDX-License-Identifier: MIT */
#include "base/map.h"
#include "base/random.h"
#include "unit.h"
#include "workload/payload.h"

#include <stdlib.h>
#include <zlib.h>

enum { SIZE = 3 << 20 };

/* Two streams, one after the other. */
static uint8_t *make_data(struct payload_config config)
{
	struct payload *payload = payload_new(&config, 7);
	uint8_t *data = xmalloc(SIZE);

	payload_fill(payload, 0, 0, data, SIZE / 2);
	payload_fill(payload, 1, 0, data + SIZE / 2, SIZE / 2);
	payload_free(payload);
	return data;
}

static double compression_of(struct payload_config config)
{
	uLongf size = compressBound(SIZE);
	uint8_t *data = make_data(config), *packed = xmalloc(size);

	assert_int_equal(compress2(packed, &size, data, SIZE, 1), Z_OK);
	free(packed);
	free(data);
	return (double)SIZE / (double)size;
}

static size_t distinct_blocks_of(struct payload_config config)
{
	uint8_t *data = make_data(config);
	struct map seen = { 0 };

	for (size_t at = 0; at < SIZE; at += PAYLOAD_BLOCK)
		map_put(&seen, data + at, PAYLOAD_BLOCK);

	size_t count = seen.count;

	map_free(&seen, NULL);
	free(data);
	return count;
}

TEST(plain_data_neither_compresses_nor_repeats)
{
	assert_true(compression_of((struct payload_config){ 0 }) < 1.001);
	assert_int_equal(distinct_blocks_of((struct payload_config){ 0 }), SIZE / PAYLOAD_BLOCK);
}

TEST(compression_and_deduplication_are_independent)
{
	for (unsigned factor = 2; factor <= 3; factor++) {
		struct payload_config packs = { .compress = factor }, repeats = { .dedup = factor };

		assert_in_range(100 * compression_of(packs), 92 * factor, 102 * factor);
		assert_int_equal(distinct_blocks_of(packs), SIZE / PAYLOAD_BLOCK);
		assert_true(compression_of(repeats) < 1.001);
		assert_int_equal(distinct_blocks_of(repeats), SIZE / PAYLOAD_BLOCK / factor);
	}
	assert_int_equal(distinct_blocks_of((struct payload_config){ .zeros = true }), 1);
}

TEST(any_piece_equals_that_part_of_the_whole)
{
	struct payload_config config = { .compress = 1.3, .dedup = 1.5 };
	struct payload *payload = payload_new(&config, 7);
	uint8_t *whole = make_data(config), piece[10000];
	struct random random = { 1 };

	for (int round = 0; round < 2000; round++) {
		size_t size = 1 + (size_t)random_below(&random, round % 2 ? 70 : sizeof(piece));
		size_t offset = (size_t)random_below(&random, SIZE / 2 - size);

		payload_fill(payload, 0, offset, piece, size);
		assert_memory_equal(piece, whole + offset, size);
	}
	free(whole);
	payload_free(payload);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_data_neither_compresses_nor_repeats),
		cmocka_unit_test(compression_and_deduplication_are_independent),
		cmocka_unit_test(any_piece_equals_that_part_of_the_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
