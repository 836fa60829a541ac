/* SPDX-License-Identifier: MIT */
/* The short cut through JSON gives what Jansson gives, for good text and bad. */
#include "unit.h"

#include "base/random.h"
#include "result/parse.h"

#include <stdlib.h>

static const char sample[] =
	"{\"counts\": [0,1,1,1023,1024,999999999999999999,9223372036854775807,-4, 7 ,10],\r\n"
	" \"reals\": [0.5,1e3,12.25E-2,-0.0], \"empty\": [{}, [], \"\"],\n"
	"\t\"caf\xc3\xa9 \\u00e9\": \"a\\\"b\\\\\", \"twice\": 1, \"twice\": {\"flags\": [true,false,null]},"
	" \"last\": 12\n}\n";

/* Returns whether the text is JSON. */
static bool agrees_with_jansson(const char *text, size_t size)
{
	json_error_t our_problem, their_problem;
	json_t *ours = result_parse(text, size, &our_problem),
	       *theirs = json_loadb(text, size, 0, &their_problem);
	bool valid = theirs;

	if (valid ? !json_equal(ours, theirs) : ours != NULL)
		fail_msg("the two read this differently: %s", text);
	if (!valid) {
		assert_string_equal(our_problem.text, their_problem.text);
		assert_int_equal(our_problem.line, their_problem.line);
	}
	json_decref(ours);
	json_decref(theirs);
	return valid;
}

TEST(every_kind_of_value_takes_the_short_cut)
{
	json_error_t problem;
	json_t *document = result_parse(sample, strlen(sample), &problem);
	json_t *counts = json_object_get(document, "counts");

	assert_true(agrees_with_jansson(sample, strlen(sample)));
	assert_ptr_equal(json_array_get(counts, 1), json_array_get(counts, 2)); /* Jansson would make two */
	json_decref(document);
}

TEST(damaged_text_is_judged_as_jansson_judges_it)
{
	static const char bytes[] = "{}[]\",:\\ \n0019.e-+ut\x01\x7f\xc3\xff";
	struct random random = { 1 };
	unsigned valid = 0, rounds = 20000;

	for (unsigned round = 0; round < rounds; round++) {
		size_t size = round % 8 ? sizeof(sample) - 1 : (size_t)random_below(&random, sizeof(sample));
		char *text = xstrndup(sample, size);

		for (unsigned i = 0; size && i <= round % 3; i++)
			text[random_below(&random, size)] = bytes[random_below(&random, sizeof(bytes))];
		valid += agrees_with_jansson(text, size);
		free(text);
	}
	assert_in_range(valid, rounds / 100, rounds / 2);
}

TEST(deep_nesting_is_left_to_jansson)
{
	for (size_t depth = 50; depth <= 500000; depth *= 10) {
		char *text = xcalloc(1, 2 * depth + 8);

		memset(stpcpy(text, "{\"a\":"), '[', depth);
		memset(text + 5 + depth, ']', depth);
		text[5 + 2 * depth] = '}';
		assert_int_equal(agrees_with_jansson(text, strlen(text)), depth < JSON_PARSER_MAX_DEPTH);
		free(text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kind_of_value_takes_the_short_cut),
		cmocka_unit_test(damaged_text_is_judged_as_jansson_judges_it),
		cmocka_unit_test(deep_nesting_is_left_to_jansson),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
