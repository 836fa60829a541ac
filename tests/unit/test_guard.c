/* SPDX-License-Identifier: MIT */
/* The guard of the free space acts only on figures that the target gave. */
#include "unit.h"

#include "trial/area.h"

extern const struct target_ops null_target;

/* The first answer is a refusal, which fills nothing in. */
static enum status refuse_then_answer(struct session *session, struct space *space)
{
	if (!session->round_trips++)
		return STATUS_ACCESS_DENIED;
	*space = (struct space){ .total_bytes = GIB, .free_bytes = 5 * MIB };
	return STATUS_OK;
}

/* So that a figure which nobody has set looks like a disk with too little room. */
__attribute__((noinline)) static void soil_the_stack(void)
{
	volatile uint8_t bytes[64 * 1024];

	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = 1;
}

TEST(a_refusal_is_not_taken_for_a_full_disk)
{
	struct target_ops ops = null_target;
	struct target target = { .ops = &ops };
	struct trial trial = { .target = &target, .floor = UINT64_C(1) << 60 };
	struct process guard = { 0 };
	struct error err;
	struct meter *meter = meter_new(1, 1, &err);

	ops.statfs = refuse_then_answer;
	soil_the_stack();
	assert_true(area_start_guard(&guard, &trial, meter->control, &err));
	while (atomic_load(&meter->control->failed) < 2)
		assert_false(message_wait(guard.channel, 10 * NS_PER_MS)); /* input would be its end */
	process_end(&guard, 1, NS_PER_S);
	assert_contains(meter->control->failure.message, "fell to 5 MiB");
	meter_free(meter);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_refusal_is_not_taken_for_a_full_disk) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
