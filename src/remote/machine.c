/* SPDX-License-Identifier: MIT */
/* What the agent says of its machine beyond the conditions: which one it is, and where processes may run. */
#include "probe/tree.h"
#include "remote/agent.h"

#include <stdlib.h>
#include <string.h>

json_t *agent_machine(void)
{
	struct tree tree = { "" };
	const char *boot = tree_text(&tree, "/proc/sys/kernel/random/boot_id");
	json_t *machine = json_text(boot ? boot : system_host_name().text);

	tree_close(&tree);
	return machine;
}

void agent_add_affinity(json_t *sample)
{
	struct tree tree = { "" };
	json_t *process;
	size_t i;

	json_array_foreach(json_object_get(sample, "processes"), i, process) {
		const char *status = tree_text(&tree, "/proc/%.0f/status", json_get_number(process, "pid"));
		const char *mask = status ? strstr(status, "Cpus_allowed:") : NULL;
		uint64_t cores = 0;

		for (mask = mask ? strchr(mask, ':') : ""; *mask && *mask != '\n'; mask++)
			cores += (uint64_t)__builtin_popcountl(strtoul((char[]){ *mask, 0 }, NULL, 16));
		if (cores)
			json_set_count(process, "allowed_cores", cores);
	}
	tree_close(&tree);
}
