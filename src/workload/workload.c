/* SPDX-License-Identifier: MIT */
/* The list of workloads, and the making of a plan. */
#include "workload/workload.h"

#include <stdlib.h>
#include <string.h>

extern const struct workload office_workload, stream_workload, smallfiles_workload, bonnie_workload,
	capture_workload, replay_workload;

const struct workload *const workload_kinds[] = {
	&office_workload,
	&stream_workload,
	&smallfiles_workload,
	&bonnie_workload,
	&capture_workload,
	&replay_workload,
	NULL,
};
const char workload_choices[] = "office, stream, smallfiles, bonnie, capture, or a load file";

_Static_assert(COUNT_OF(workload_kinds) <= WORKLOAD_KINDS_MOST, "the commands have no room for its options");

const struct workload *workload_named(const char *name)
{
	size_t i = 0;

	while (workload_kinds[i + 1] && strcmp(workload_kinds[i]->name, name) != 0)
		i++;
	return workload_kinds[i];
}

bool workload_is_built_in(const char *name)
{
	return workload_named(name) != &replay_workload;
}

static bool check_calls(const struct plan *plan, const struct workload_request *request, struct error *err)
{
	for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
		if (plan->calls & 1U << kind && !target_can(request->target->ops, kind))
			return error_usage(
				err, "%s uses %s, which %s cannot do; choose another workload or target",
				request->name, op_name(kind), request->target->url.shown);
	return true;
}

struct plan *plan_new(const struct workload_request *request, struct error *err)
{
	const struct workload *workload = workload_named(request->name);
	struct plan *plan = xmalloc(sizeof(*plan));
	void *config = xcalloc(1, workload->config_size);

	*plan = (struct plan){
		.workload = workload, .config = config, .lanes = 1, .depth = 1, .facts = json_object()
	};
	if (option_apply(workload->options, request->settings, config, err) &&
	    workload->plan(plan, request, err) && check_calls(plan, request, err))
		return plan;
	plan_free(plan);
	return NULL;
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	if (plan->workload->release)
		plan->workload->release(plan);
	json_decref(plan->facts);
	free((void *)plan->config);
	free(plan);
}
