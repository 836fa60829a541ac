/* SPDX-License-Identifier: MIT */
/* Summaries of made-up results: cells, curves and notes. */
#include "analyze/curve.h"
#include "analyze/notes.h"
#include "noise.h"
#include "result/result.h"

#include <stdlib.h>

static json_t *new_result(void)
{
	json_t *result = result_new("run", "");

	json_set_text(result, "status", "ok");
	json_object_set_new(result, "targets", json_pack("[{ss} {ss}]", "scheme", "smb", "scheme", "smb"));
	return result;
}

/* Adds ten seconds at `rate` operations a second, and returns the phase. */
static json_t *add_trial(json_t *result, int target, int clients, int round, double rate)
{
	json_t *phase = json_pack("{ss sf sf}", "name", "replay", "seconds", 10.0, "ops", 10 * rate);

	json_array_append_new(json_object_get(result, "trials"),
			      json_pack("{si ss s{si} si sb s[o]}", "target", target, "workload", "office",
					"params", "clients", clients, "round", round, "valid", true, "phases",
					phase));
	return phase;
}

static json_t *last_trial(const json_t *result)
{
	const json_t *trials = json_object_get(result, "trials");

	return json_array_get(trials, json_array_size(trials) - 1);
}

static size_t count_notes(const json_t *result, enum note_kind kind)
{
	struct summary *summary = summary_new(result);
	size_t count = 0;

	for (size_t i = 0; i < summary->note_count; i++)
		count += summary->notes[i].kind == kind;
	summary_free(summary);
	return count;
}

TEST(cells_follow_the_users_order_whatever_the_order_of_running)
{
	static const char *const ran[] = { "aes", "off", "on" }, *const listed[] = { "on", "aes", "off" };
	json_t *result = new_result();

	json_object_set_new(result, "command",
			    json_pack("[ssss]", "sharebench", "run", "--sign", "on,aes,off"));
	for (size_t i = 0; i < 6; i++) {
		add_trial(result, 0, i < 3 ? 10 : 2, 1, 100);
		json_set_text(json_object_get(last_trial(result), "params"), "sign", ran[i % 3]);
	}

	struct summary *summary = summary_new(result);

	for (size_t i = 0; i < 6; i++) {
		assert_string_equal(json_get_text(summary->cells[i].params, "sign"), listed[i / 2]);
		assert_int_equal(json_get_count(summary->cells[i].params, "clients"), i % 2 ? 10 : 2);
	}
	assert_string_equal(summary->cells[0].label, "smb 1, 2 clients, sign=on");
	assert_int_equal(summary->curve_count, 3 + 2);
	summary_free(summary);
	json_decref(result);
}

TEST(pairing_by_round_cancels_what_a_round_does_to_both)
{
	static const double speeds[] = { 100, 60, 140, 80, 120 };
	json_t *result = new_result();

	for (int round = 0; round < 5; round++) {
		add_trial(result, 1, 1, round + 1, 1.1 * speeds[round]);
		add_trial(result, 0, 1, round + 1, round == 2 ? 1e6 : speeds[round]);
		json_set_flag(last_trial(result), "valid", round != 2);
	}

	struct summary *summary = summary_new(result);
	const struct measure *second = summary->cells[1].measures;

	assert_near(summary->cells[0].measures->means[METRIC_OPS].value, 90, 1e-9);
	assert_ptr_equal(second->peer, summary->cells[0].measures);
	assert_near(second->to_first.low, 1.1, 1e-9);
	assert_int_equal(second->to_first.verdict, VERDICT_BETTER);
	summary_free(summary);
	json_decref(result);
}

static void check_curve(const int *clients, const double *rates, int rounds, double noise,
			const char *expected)
{
	json_t *result = new_result();
	struct random random = { 1 };

	for (int round = 1; round <= rounds; round++)
		for (size_t i = 0; clients[i]; i++)
			add_trial(result, 0, clients[i], round, noisy(&random, rates[i], noise));

	struct summary *summary = summary_new(result);
	char *text = curve_describe(summary->curves);

	assert_string_equal(text, expected);
	assert_int_equal(curve_saturation_found(summary_cell(summary, last_trial(result))),
			 !strstr(expected, "not reached"));
	free(text);
	summary_free(summary);
	json_decref(result);
}

TEST(a_curve_is_told_by_its_shape_and_by_how_sure_that_is)
{
	const int doubling[] = { 1, 2, 4, 8, 0 }, counting[] = { 1, 2, 3, 4, 5, 0 };

	check_curve(doubling, (double[]){ 100, 200, 400, 800 }, 5, 0.01,
		    "saturation not reached by 8 clients");
	check_curve(doubling, (double[]){ 100, 195, 200, 201 }, 5, 0.01, "saturated at 2 clients");
	check_curve(counting, (double[]){ 100, 200, 300, 300, 300 }, 5, 0.01, "saturated at 3 clients");
	check_curve(doubling, (double[]){ 100, 200, 180, 100 }, 5, 0,
		    "saturated at 2 clients, and collapses to 50% by 8 clients");
	check_curve(doubling, (double[]){ 100, 200, 200, 175 }, 1, 0,
		    "saturated at 2 clients (one round: unconfirmed)");
	check_curve(doubling, (double[]){ 100, 200, 400, 400 }, 2, 0.04,
		    "saturated at 4 clients (too noisy to confirm)");
	/* One more client among twenty adds little even when nothing is saturated. */
	check_curve((int[]){ 20, 21, 0 }, (double[]){ 2000, 2100 }, 5, 0.001,
		    "saturation not reached by 21 clients");
}

TEST(one_point_has_not_found_saturation)
{
	json_t *result = new_result();

	add_trial(result, 0, 1, 1, 100);
	add_trial(result, 0, 2, 1, 100);
	add_trial(result, 1, 1, 1, 100);

	struct summary *summary = summary_new(result);

	assert_false(curve_saturation_found(summary_cell(summary, last_trial(result))));
	summary_free(summary);
	json_decref(result);
}

/* Counts the studies of two identical targets, five rounds each, that claim a difference, and that note
 * drift. */
static void simulate_slowing(double loss, int *claims, int *drifts)
{
	struct random random = { 5 };

	*claims = *drifts = 0;
	for (int study = 0; study < 200; study++) {
		json_t *result = new_result();

		for (int i = 0, first = 0; i < 10; i++) {
			first = i % 2 ? first : (int)random_below(&random, 2);
			add_trial(result, (first + i) % 2, 1, i / 2 + 1,
				  noisy(&random, 100 * (1 - loss * i / 9), 0.02));
		}

		struct summary *summary = summary_new(result);

		*claims += summary->cells[1].measures->to_first.verdict >= VERDICT_BETTER;
		*drifts += (int)count_notes(result, NOTE_DRIFT);
		summary_free(summary);
		json_decref(result);
	}
}

TEST(a_machine_that_slows_by_20_percent_gives_a_note_and_no_difference)
{
	int claims, drifts;

	simulate_slowing(0.2, &claims, &drifts);
	assert_in_range(claims, 0, 10);
	assert_in_range(drifts, 195, 200);
	simulate_slowing(0, &claims, &drifts);
	assert_in_range(drifts, 0, 10);
}

static bool noted(enum note_kind kind, const char *members)
{
	json_t *result = new_result(), *more = json_loads(members, 0, NULL);

	assert_int_equal(json_object_update(add_trial(result, 0, 2, 1, 100), more), 0);

	size_t count = count_notes(result, kind);

	json_decref(more);
	json_decref(result);
	return count;
}

TEST(a_trial_is_unsteady_if_its_rate_swings_or_slopes)
{
#define SERIES(ops) "{\"series\": {\"seconds\": [1, 1, 1, 1, 1, 0.01], \"ops\": [" ops ", 0]}}"
	assert_false(noted(NOTE_UNSTEADY, SERIES("95, 108, 92, 105, 100")));
	assert_true(noted(NOTE_UNSTEADY, SERIES("100, 100, 75, 100, 100")));
	assert_true(noted(NOTE_UNSTEADY, SERIES("106, 103, 100, 97, 94")));
}

TEST(time_that_is_neither_in_calls_nor_our_own_is_noted)
{
#define SPENT(busy) \
	"{\"client_seconds\": [10, 10], \"cpu\": {\"generator_seconds\": 2}, \"busy_seconds\": " busy "}"
	assert_false(noted(NOTE_LOST_TIME, SPENT("17.5")));
	assert_true(noted(NOTE_LOST_TIME, SPENT("16.5")));
	assert_true(noted(NOTE_LOST_TIME, SPENT("22")));
}

TEST(a_client_that_others_fill_or_a_quota_holds_is_noted)
{
#define HOST(own, more) \
	"{\"cpu\": {\"generator_seconds\": " own ", \"host\": {\"cores\": [{}, {}], " more "}}}"
	assert_true(noted(NOTE_BUSY_CLIENT, HOST("4", "\"mean\": {\"busy\": 0.95}")));
	assert_false(noted(NOTE_BUSY_CLIENT, HOST("18", "\"mean\": {\"busy\": 0.95}")));
	assert_false(noted(NOTE_BUSY_CLIENT, HOST("4", "\"mean\": {\"busy\": 0.5}")));
	assert_true(noted(NOTE_BUSY_CLIENT, HOST("4", "\"quota\": {\"throttled\": 0.4}")));
}

TEST(an_outlier_is_noted_and_stays_in_the_mean)
{
	json_t *result = new_result();

	for (int round = 1; round <= 5; round++)
		add_trial(result, 0, 1, round, round == 3 ? 50 : 100);

	struct summary *summary = summary_new(result);

	assert_near(summary->cells->measures->means[METRIC_OPS].value, 90, 1e-9);
	assert_true(summary->cells->measures->runs[2].outlier);
	assert_int_equal(count_notes(result, NOTE_OUTLIER), 1);
	assert_int_equal(count_notes(result, NOTE_IMPRECISE), 1);
	summary_free(summary);
	json_decref(result);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cells_follow_the_users_order_whatever_the_order_of_running),
		cmocka_unit_test(pairing_by_round_cancels_what_a_round_does_to_both),
		cmocka_unit_test(a_curve_is_told_by_its_shape_and_by_how_sure_that_is),
		cmocka_unit_test(one_point_has_not_found_saturation),
		cmocka_unit_test(a_machine_that_slows_by_20_percent_gives_a_note_and_no_difference),
		cmocka_unit_test(a_trial_is_unsteady_if_its_rate_swings_or_slopes),
		cmocka_unit_test(time_that_is_neither_in_calls_nor_our_own_is_noted),
		cmocka_unit_test(a_client_that_others_fill_or_a_quota_holds_is_noted),
		cmocka_unit_test(an_outlier_is_noted_and_stays_in_the_mean),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
