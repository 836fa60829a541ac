/* SPDX-License-Identifier: MIT */
/* --clients auto: doubles the clients of each curve until it saturates. */
#include "analyze/curve.h"
#include "study/study.h"

static bool double_clients(struct study *study, const struct summary *summary, size_t index)
{
	const struct cell *measured = summary_cell(summary, study->cells[index].identity);
	uint64_t clients = measured ? 2 * json_get_count(measured->params, "clients") : 0;
	struct error err;

	if (!measured || !measured->valid_count || clients > study->config.max_clients ||
	    curve_saturation_found(measured))
		return false;
	study->cells[index].searching = false;
	if (cells_add_scaled(study, index, clients, &err))
		return true;
	json_add_once(json_member_array(study->result, "warnings"), "--clients auto stopped early: %s",
		      err.message);
	return false;
}

bool study_search(struct study *study)
{
	struct summary *summary = NULL;
	bool grew = false;

	for (size_t i = 0, count = study->cell_count; i < count; i++) {
		if (!study->cells[i].searching)
			continue;
		summary = summary ? summary : summary_new(study->result);
		grew |= double_clients(study, summary, i);
	}
	summary_free(summary);
	return grew;
}
