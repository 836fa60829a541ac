/* SPDX-License-Identifier: MIT */
/* The counts of each second: what they hold, and that keeping them takes no new memory. */
#include "unit.h"

#include "trial/series.h"

/* Second number n has n calls that read 10 bytes and write 3, and its slowest takes n microseconds. */
static void add_seconds(struct series *series, struct meter *meter, uint64_t count)
{
	gauge *counts = meter->clients->counts[PERIOD_WINDOW];

	for (uint64_t n = 1; n <= count; n++) {
		uint64_t ops = n * (n + 1) / 2;

		gauge_set(&counts[COUNT_OPS], ops);
		gauge_set(&counts[COUNT_BYTES_READ], 10 * ops);
		gauge_set(&counts[COUNT_BYTES_WRITTEN], 3 * ops);
		gauge_set(&meter->clients->slowest_ns, n * NS_PER_US);
		series_add(series, meter, series->next_ns);
	}
}

static void assert_holds_every_second(const struct series *series, size_t count)
{
	static const char *const keys[] = { "seconds", "ops", "bytes_read", "bytes_written", "max_us" };
	json_t *lists = series_to_json(series);

	for (size_t k = 0; k < COUNT_OF(keys); k++) {
		const json_t *list = json_object_get(lists, keys[k]);

		assert_int_equal(json_array_size(list), count);
		for (size_t n = 1; n <= count; n++) {
			const size_t expected[] = { 1, n, 10 * n, 3 * n, n };

			assert_true(json_number_value(json_array_get(list, n - 1)) == (double)expected[k]);
		}
	}
	json_decref(lists);
}

/* Whether a series that expects to last `expected_s` had to grow in `actual_s`. */
static bool grows(uint64_t expected_s, uint64_t actual_s)
{
	struct error err;
	struct meter *meter = meter_new(1, 1, &err);
	struct series series;

	series_init(&series, PERIOD_WINDOW, expected_s * NS_PER_S);

	size_t capacity = series.capacity;

	series_start(&series, 5);
	add_seconds(&series, meter, actual_s);
	assert_holds_every_second(&series, actual_s);

	bool grew = series.capacity != capacity;

	series_free(&series);
	meter_free(meter);
	return grew;
}

TEST(a_series_has_room_for_its_time_or_else_an_hour)
{
	assert_false(grows(20000, 20001));
	assert_false(grows(0, 3600));
}

TEST(a_series_that_outlasts_its_room_loses_nothing)
{
	assert_true(grows(0, 10000));
}

TEST(a_time_of_years_takes_the_room_of_a_week)
{
	struct series series;

	series_init(&series, PERIOD_WINDOW, NS_PER_S * 3600 * 24 * 365 * 36);
	assert_in_range(series.capacity * sizeof(struct interval), 24000000, 25000000);
	series_free(&series);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_series_has_room_for_its_time_or_else_an_hour),
		cmocka_unit_test(a_series_that_outlasts_its_room_loses_nothing),
		cmocka_unit_test(a_time_of_years_takes_the_room_of_a_week),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
